/* Finds a path from a function's entry to the wanted offset, tracking the stack on the way.
 * Compilers keep the stack the same on every path to an instruction, so any path will do. */
#include "core/arch/x86_code.h"

enum { BP = 5 };

struct path {
    uint64_t offset;
    bool stack_lost;
    uint64_t size_at_frame; /* the stack size when the frame pointer was set */
    struct prologue state;
};

struct search {
    struct span code;
    uint8_t word_size;
    const uint8_t *numbers;
    uint8_t *visited;
    ARRAY(struct path) pending;
    struct path at_switch; /* the last indirect jump, whose targets we cannot see */
};

static void pop(const struct search *search, struct path *path, int reg)
{
    path->state.stack_size -= search->word_size;
    if (reg < 0)
        return;
    path->state.saved_at[search->numbers[reg]] = 0;
    path->state.has_frame_pointer &= reg != BP;
}

static void apply(const struct search *search, struct path *path, struct x86_instruction step)
{
    struct prologue *state = &path->state;
    switch (step.effect) {
    case X86_PUSH:
        state->stack_size += search->word_size;
        if (step.reg >= 0 && !path->stack_lost && !state->saved_at[search->numbers[step.reg]])
            state->saved_at[search->numbers[step.reg]] = (uint32_t)state->stack_size;
        break;
    case X86_POP:
        pop(search, path, step.reg);
        break;
    case X86_GROW_STACK:
        state->stack_size += (uint64_t)step.amount;
        break;
    case X86_SET_FRAME:
        state->has_frame_pointer = state->stack_size == search->word_size &&
                                   state->saved_at[search->numbers[BP]] == search->word_size;
        path->size_at_frame = state->stack_size;
        break;
    case X86_LEAVE:
        path->stack_lost = !path->size_at_frame;
        state->stack_size = path->size_at_frame;
        pop(search, path, BP);
        break;
    case X86_LOSE_STACK:
        path->stack_lost = true;
        break;
    default:
        break;
    }
}

/* Runs one straight path, queueing its branches. True if it arrives at `goal`. */
static bool follow(struct search *search, struct path *path, uint64_t goal)
{
    struct x86_instruction step;
    while (path->offset != goal) {
        if (path->offset >= search->code.size || search->visited[path->offset]++ ||
            !x86_decode(span_slice(search->code, path->offset, UINT64_MAX), search->word_size,
                        &step))
            return false;
        path->offset += step.length;
        apply(search, path, step);
        if (step.effect == X86_BRANCH || step.effect == X86_JUMP) {
            array_push(&search->pending, *path);
            array_last(&search->pending)->offset += (uint64_t)step.amount;
        }
        if (step.effect == X86_JUMP_INDIRECT && path->state.stack_size)
            search->at_switch = *path;
        if (step.effect >= X86_JUMP)
            return false;
    }
    return true;
}

bool x86_read_prologue(struct span code, uint64_t offset, uint8_t word_size, const uint8_t *numbers,
                       struct prologue *out)
{
    AUTO_FREE uint8_t *visited = allocate_zeroed(code.size, 1);
    struct search search = {code, word_size, numbers, visited, .pending = {0}};
    struct path path = {0};
    bool found = follow(&search, &path, offset);
    /* Breadth first, so that a call which never returns rarely leads into unrelated code. */
    for (size_t next = 0; !found && next < search.pending.count; next++) {
        path = search.pending.items[next];
        found = follow(&search, &path, offset);
    }
    array_deinit(&search.pending);
    if (!found)
        path = search.at_switch;
    if ((!found && !path.offset) ||
        (!path.state.has_frame_pointer && (path.stack_lost || (int64_t)path.state.stack_size < 0)))
        return false;
    *out = path.state;
    out->stack_size_is_lost = path.stack_lost;
    return true;
}

bool x86_list_jumps(struct span code, uint64_t address, uint8_t word_size, u64_array *out)
{
    struct x86_instruction step;
    for (uint64_t offset = 0; offset < code.size; offset += step.length) {
        if (!x86_decode(span_slice(code, offset, UINT64_MAX), word_size, &step) ||
            step.effect == X86_JUMP_INDIRECT)
            return false;
        if (step.effect == X86_BRANCH || step.effect == X86_JUMP)
            array_push(out, address + offset + step.length + (uint64_t)step.amount);
    }
    return code.size;
}

/* A stub pushes its number and jumps to the header, which pushes once more. mold's stubs pass the
 * number in a register instead, and its header, twice as long, pushes that first. */
uint64_t x86_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size)
{
    enum { STUB_SIZE = 16 };
    const bool is_mold = span_starts_with(plt, "\xf3\x0f\x1e\xfa\x41\x53") ||
                         span_starts_with(plt, "\xf3\x0f\x1e\xfb\x51");
    const bool has_header =
        is_mold || span_starts_with(plt, "\xff\x35") || span_starts_with(plt, "\xff\xb3");
    const bool in_header = has_header && offset < (is_mold ? 2 * STUB_SIZE : STUB_SIZE);
    uint64_t size = in_header && !is_mold ? word_size : 0;
    struct x86_instruction step;
    for (uint64_t at = in_header ? 0 : offset / STUB_SIZE * STUB_SIZE;
         at < offset && x86_decode(span_slice(plt, at, UINT64_MAX), word_size, &step);
         at += step.length)
        size += step.effect == X86_PUSH ? word_size : 0;
    return size;
}
