/* Finds a path from a function's entry to the wanted offset, tracking the stack on the way.
 * Compilers keep the stack the same on every path to an instruction, so any path will do. */
#include "core/arch/code.h"

struct path {
    uint64_t offset;
    struct prologue state;
};

struct search {
    const struct arch *arch;
    struct span code;
    bool *visited;
    ARRAY(struct path) pending;
    struct path at_switch; /* the last indirect jump, whose targets we cannot see */
    uint64_t needed_frame; /* size_at_frame + 1, where a path first needed its frame pointer */
    bool lost_a_path;      /* at an indirect jump or an unknown instruction */
    bool varies_frame;     /* a path made a call, or met another, with sp at an unknown distance */
};

/* Runs one straight path, queueing its branches. True if it arrives at `goal`. */
static bool follow(struct search *search, struct path *path, uint64_t goal)
{
    while (path->offset != goal) {
        if (path->offset >= search->code.size)
            return false;
        if (search->visited[path->offset]) {
            search->varies_frame |= path->state.stack_size_is_lost;
            return false;
        }
        search->visited[path->offset] = true;
        const struct flow flow = search->arch->run_instruction(
            span_slice(search->code, path->offset, UINT64_MAX), &path->state);
        if (flow.kind == FLOW_BRANCH || flow.kind == FLOW_JUMP)
            array_push(&search->pending,
                       (struct path){path->offset + (uint64_t)flow.distance, path->state});
        path->offset += flow.length;
        if (path->state.has_frame_pointer && !search->needed_frame)
            search->needed_frame = path->state.size_at_frame + 1;
        search->varies_frame |= flow.is_call && path->state.stack_size_is_lost;
        if (flow.kind == FLOW_JUMP_INDIRECT && path->state.stack_size)
            search->at_switch = *path;
        search->lost_a_path |= flow.kind == FLOW_JUMP_INDIRECT || flow.kind == FLOW_UNKNOWN;
        if (flow.kind != FLOW_ON && flow.kind != FLOW_BRANCH)
            return false;
    }
    return true;
}

static bool find_path(struct search *search, struct path *path, uint64_t goal)
{
    search->visited = allocate_zeroed(search->code.size, sizeof *search->visited);
    bool found = follow(search, path, goal);
    /* Breadth first, so that a call which never returns rarely leads into unrelated code. */
    for (size_t next = 0; !found && next < search->pending.count; next++) {
        *path = search->pending.items[next];
        found = follow(search, path, goal);
    }
    array_deinit(&search->pending);
    free(search->visited);
    return found;
}

bool code_may_reach(const struct arch *arch, struct span code, uint64_t offset)
{
    struct search search = {arch, code, .pending = {0}};
    return find_path(&search, &(struct path){0}, offset) || search.lost_a_path;
}

bool code_varies_frame(const struct arch *arch, struct span code)
{
    struct search search = {arch, code, .pending = {0}};
    find_path(&search, &(struct path){0}, UINT64_MAX);
    return search.varies_frame;
}

/* An alloca on another path leaves sp elsewhere, and only then is ARM's frame register one. */
static bool needs_frame(const struct arch *arch, struct span code, uint64_t entry,
                        const struct prologue *state)
{
    struct search search = {arch, code, .pending = {0}};
    find_path(&search, &(struct path){.offset = entry}, UINT64_MAX);
    return search.needed_frame == state->size_at_frame + 1;
}

bool code_read_prologue(const struct arch *arch, struct span code, uint64_t offset,
                        struct prologue *out)
{
    return code_read_prologue_from(arch, code, 0, offset, out);
}

bool code_read_prologue_from(const struct arch *arch, struct span code, uint64_t entry,
                             uint64_t offset, struct prologue *out)
{
    struct search search = {arch, code, .pending = {0}};
    struct path path = {.offset = entry};
    const bool found = find_path(&search, &path, offset);
    if (!found)
        path = search.at_switch;
    if ((!found && !path.offset) ||
        (!path.state.has_frame_pointer &&
         (path.state.stack_size_is_lost || (int64_t)path.state.stack_size < 0)))
        return false;
    *out = path.state;
    if (out->frame_register && !out->has_frame_pointer)
        out->has_frame_pointer = needs_frame(arch, code, entry, out);
    return true;
}

bool code_list_jumps(const struct arch *arch, struct span code, uint64_t address, u64_array *out)
{
    struct prologue unused = {0};
    for (uint64_t offset = 0; offset < code.size;) {
        const struct flow flow =
            arch->run_instruction(span_slice(code, offset, UINT64_MAX), &unused);
        if (flow.kind == FLOW_UNKNOWN || flow.kind == FLOW_JUMP_INDIRECT)
            return false;
        if (flow.kind == FLOW_BRANCH || flow.kind == FLOW_JUMP)
            array_push(out, address + offset + (uint64_t)flow.distance);
        offset += flow.length;
    }
    return code.size;
}

bool code_list_instructions(const struct arch *arch, struct span code, uint64_t address,
                            instruction_array *out)
{
    struct prologue unused = {0};
    bool falls_in = false;
    for (uint64_t offset = 0; offset < code.size;) {
        const struct flow flow =
            arch->run_instruction(span_slice(code, offset, UINT64_MAX), &unused);
        if (flow.kind == FLOW_UNKNOWN)
            return false;
        struct instruction next = {address + offset, address + offset + flow.length,
                                   .is_call = flow.is_call, .starts_block = !falls_in};
        if (flow.kind == FLOW_BRANCH || flow.kind == FLOW_JUMP)
            next.target = next.address + (uint64_t)flow.distance;
        else if (flow.is_call)
            arch->ends_in_call(span_slice(code, offset, flow.length), next.end, &next.target);
        next.may_leave = flow.kind == FLOW_STOP || flow.kind == FLOW_JUMP_INDIRECT ||
                         (next.target && !flow.is_call && next.target - address >= code.size);
        next.may_go_on = flow.kind == FLOW_ON || flow.kind == FLOW_BRANCH;
        array_push(out, next);
        falls_in = flow.kind == FLOW_ON;
        offset += flow.length;
    }
    array_each (jump, out) {
        const size_t below =
            jump->is_call || !jump->target ? 0 : array_count_up_to(out, jump->target);
        if (below && out->items[below - 1].address == jump->target)
            out->items[below - 1].starts_block = true;
    }
    return true;
}
