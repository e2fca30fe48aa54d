/* Which pcs of a trace are return addresses, whose line is that of the byte before. The others were
 * running: the innermost, or the one beneath a signal's trampoline. */
#include "cmd/engine/trace/evidence.h"
#include "cmd/engine/trace/reach.h"

bool may_be_running(const struct trace_state *state, const struct placed_frame *frame)
{
    const enum trace_pc role = frame->text->role;
    if (!frame->number)
        return role != PC_RETURNED_TO;
    /* A file that is missing, or has not been placed yet, may have the trampoline. */
    const struct placed_frame *callee = frame - 1;
    if (callee->is_trampoline || !callee->is_placed || state->may_be_mixed)
        return true;
    /* Many handlers write the interrupted pc over the trampoline's. */
    return role == PC_UNTOLD && (is_same_place(callee->text, frame->text) ||
                                 (frame->number + 1 < state->trace->frames.count &&
                                  is_same_place(frame[1].text, frame->text)));
}

/* Where the trampoline's file is not here, as the vdso never is, its symbol may be in the text. */
void mark_named_trampolines(struct trace_state *state)
{
    for (size_t i = 0; i < state->trace->frames.count; i++) {
        const struct trace_frame *text = state->frames[i].text;
        if (text->role != PC_INTERRUPTED && names_trampoline(text->symbol ?: text->function))
            state->frames[i].is_trampoline = true;
    }
}

/* For a frame without a file or a name. A handler lies above it, and is not the C library's. */
static bool may_be_trampoline(const struct placed_frame *frame, const struct arch *arch)
{
    enum { X86_ALIGNMENT = 16 }; /* of glibc's trampoline, and the vdso's */
    const struct trace_frame *text = frame->text;
    if (frame->is_placed || text->symbol || text->function ||
        (calls_push_return_address(arch) && (text->pc ?: text->offset) % X86_ALIGNMENT))
        return false;
    if (!frame->module->name)
        return true;
    static const char *const holders[] = {"libc.so", "libc-", "libpthread", "linux-", "["};
    const struct span name = span_of_string(path_basename(frame->module->name));
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        if (span_starts_with(name, holders[i]))
            return !frame->number || frame[-1].module != frame->module;
    return false;
}

static void settle_by_code(struct trace_resolver *resolver, const struct trace_state *state,
                           struct placed_frame *frame)
{
    struct binary *binary = frame->module->binary;
    const unsigned site = code_site_at(resolver, binary, frame->address + frame->step);
    const bool may_return = site & (SITE_FOLLOWS_CALL | SITE_STARTS_STACK);
    if (!may_return && may_be_running(state, frame)) {
        frame->was_running = true;
        if (code_site_at(resolver, binary, frame->address) & SITE_STARTS_INSTRUCTION)
            frame->step = 0;
    }
    if (frame->was_running && !(site & SITE_STARTS_INSTRUCTION))
        frame->step = 0;
}

/* A fault just after a call looks like a return address. It is none if the call cannot have led to
 * the frame above. */
static void settle_beneath_unknown(struct trace_resolver *resolver, struct placed_frame *frame)
{
    struct binary *binary = frame->module->binary;
    if (frame->was_running || !may_be_trampoline(frame - 1, arch_of_binary(binary)))
        return;
    frame->was_running = call_stays_in_file(resolver, binary, frame->address);
    frame->is_ambiguous = !frame->was_running;
}

/* Its pc and its offset must agree, since files are loaded at whole pages. And whoever steps back
 * from its innermost pc was running code of its own, not a trampoline. */
static void drop_impossible_top(struct trace_resolver *resolver, struct trace_state *state)
{
    struct placed_frame *top = state->frames;
    if (!state->trace->frames.count || !top->is_placed)
        return;
    state->is_damaged = top->text->pc && (top->text->pc - top->address) % ELF_PAGE_SIZE;
    if (top->text->role == PC_IN_CALL) {
        const unsigned site = code_site_at(resolver, top->module->binary, top->address + top->step);
        state->is_damaged |= !(site & SITE_IN_CODE) || site & SITE_IS_TRAMPOLINE;
    }
    if (state->is_damaged)
        top->is_placed = top->is_trampoline = false;
}

void settle_roles(struct trace_resolver *resolver, struct trace_state *state)
{
    const size_t count = state->trace->frames.count;
    drop_impossible_top(resolver, state);
    mark_named_trampolines(state);
    bool has_passed_signal = false;
    for (size_t i = 0; i < count; i++) {
        struct placed_frame *frame = &state->frames[i];
        const enum trace_pc role = frame->text->role;
        frame->was_running = role == PC_INTERRUPTED || (i && frame[-1].is_trampoline);
        if (frame->is_placed && !frame->is_trampoline) {
            if (!frame->module->binary->elf->is_debug_only)
                settle_by_code(resolver, state, frame);
            if (i && role == PC_UNTOLD && !has_passed_signal)
                settle_beneath_unknown(resolver, frame);
        }
        has_passed_signal |= frame->was_running;
    }
}

uint64_t key_of_returning_handler(struct trace_resolver *resolver, const struct trace_state *state)
{
    const struct trace *trace = state->trace;
    if (!trace->is_of_failure || trace_failure_is_told(&trace->failure) || state->sound_count)
        return 0;
    for (size_t i = 1; i + 1 < trace->frames.count && !state->frames[i - 1].was_running; i++) {
        const struct placed_frame *trampoline = &state->frames[i], *handler = trampoline - 1;
        if (!trampoline->is_trampoline)
            continue;
        if (!handler->is_placed || !trampoline->text->pc ||
            !function_only_returns(resolver, handler->module->binary, handler->address - 1))
            return 0;
        /* The trampoline lies elsewhere in each run, even of a program with fixed addresses. */
        return hash_mix(hash_mix(hash_mix(0, trace->pid), trampoline->text->pc), handler->text->pc);
    }
    return 0;
}
