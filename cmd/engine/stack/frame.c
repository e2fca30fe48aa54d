#include "cmd/engine/stack/frame.h"

#include "cmd/engine/stack/tail_calls.h"

struct call_stack *program_stack(struct program *program, size_t thread)
{
    struct call_stack *stack = &program->stacks[thread];
    if (!stack->program)
        program->source->read_stack(program, thread);
    return stack;
}

static const struct pc_info *info_of(struct program *program, const struct machine_frame *frame)
{
    static const struct pc_info trampoline = {.level_count = 0};
    return frame->is_trampoline ? &trampoline : pc_info_at(program, frame->pc, !frame->was_running);
}

static void add_tail_calls(struct call_stack *stack, const struct machine_frame *caller,
                           const struct pc_info *caller_info)
{
    if (!stack->logical.count || caller->was_running || caller->found_by == FOUND_BY_SCAN)
        return;
    const struct pc_info *callee = array_last(&stack->logical)->info;
    const struct stack_source *source = stack->program->source;
    const size_t physical = (size_t)(caller - stack->physical.frames.items);
    const uint64_t *pcs = source->tail_calls ? source->tail_calls(stack, physical) : NULL;
    if (!pcs)
        pcs = tail_calls_between(stack->program, callee, caller_info);
    for (const uint64_t *pc = pcs; *pc; pc++)
        array_push(&stack->logical, (struct logical_frame){pc_info_at(stack->program, *pc, true),
                                                           *pc, caller, .is_tail_call = true});
}

/* For a tail call gdb shows only the innermost function, even an inlined one. */
static size_t shown_levels(const struct logical_frame *frame)
{
    return frame->is_tail_call ? 1 : MAX(frame->info->level_count, 1);
}

/* Only its caller tells which of several folded functions a frame is in, and so how many levels it
 * has. */
static void settle(struct call_stack *stack)
{
    const size_t end = stack->is_listed ? stack->logical.count : stack->logical.count - 1;
    for (; stack->logical_settled < end; stack->logical_settled++) {
        struct logical_frame *frame = &stack->logical.items[stack->logical_settled];
        const struct logical_frame *caller =
            frame == array_last(&stack->logical) ? NULL : frame + 1;
        if ((frame->info->record.flags & RECORD_IS_FOLDED) && caller &&
            caller->machine->found_by != FOUND_BY_SCAN)
            frame->info = pc_info_as_called(stack->program, frame->info, caller->info,
                                            !frame->machine->was_running);
        frame->first_level = (uint32_t)stack->level_count;
        stack->level_count += shown_levels(frame);
    }
}

/* A Rust main with a closure in it is also a namespace, which is what gdb 13 finds by that name. It
 * then stops neither there nor at the C `main` that rustc adds. */
static bool is_hidden_main(const struct pc_info *info)
{
    return info->is_main && (info->record.flags & RECORD_IS_HIDDEN_MAIN);
}

static void unwind_past_main(struct call_stack *stack)
{
    struct program *program = stack->program;
    stack->outgrown = stack->physical.frames.items;
    program->unwinder.past_main = true;
    const struct registers registers = thread_registers(stack->thread, program->target->arch);
    unwind_stack(&program->unwinder, &registers, &stack->physical);
    stack->end = stack->physical.end;
    program->unwinder.past_main = program->options.past_main;
    stack->physical_listed = stack->logical.count = stack->logical_settled = 0;
    stack->level_count = stack->last_asked = 0;
}

static void list_next_physical_frame(struct call_stack *stack)
{
    const struct machine_frame *machine = &stack->physical.frames.items[stack->physical_listed++];
    const struct pc_info *info = info_of(stack->program, machine);
    add_tail_calls(stack, machine, info);
    array_push(&stack->logical, (struct logical_frame){info, machine->pc, .machine = machine});
    stack->has_hidden_main |= is_hidden_main(info);
    const bool is_last = stack->physical_listed == stack->physical.frames.count;
    if (is_last && stack->has_hidden_main && stack->end == STACK_END_MAIN && !stack->outgrown &&
        program_gives(stack->program, GIVES_UNWINDING)) {
        unwind_past_main(stack);
        return;
    }
    const bool ends = info->is_main && !is_hidden_main(info) && !stack->program->options.past_main;
    if (ends)
        stack->end = STACK_END_MAIN;
    stack->is_listed = ends || is_last;
    settle(stack);
}

size_t stack_depth(struct call_stack *stack, size_t most)
{
    /* Even cancelled work may count on an innermost frame. */
    while (stack->level_count < most && !stack->is_listed &&
           !(stack->level_count && program_is_cancelled(stack->program)))
        list_next_physical_frame(stack);
    return MIN(stack->level_count, most);
}

const struct logical_frame *stack_logical_frame(struct call_stack *stack, size_t number)
{
    while (stack->logical_settled <= number && !stack->is_listed)
        list_next_physical_frame(stack);
    return number < stack->logical_settled ? &stack->logical.items[number] : NULL;
}

/* Frames are nearly always asked for in order, so the search starts at the last one. */
static const struct logical_frame *holder_of(struct call_stack *stack, size_t level)
{
    const struct logical_frame *frame = &stack->logical.items[stack->last_asked];
    while (level < frame->first_level)
        frame--;
    while (level >= frame->first_level + shown_levels(frame))
        frame++;
    stack->last_asked = (size_t)(frame - stack->logical.items);
    return frame;
}

bool stack_frame(struct call_stack *stack, size_t level, struct frame *out)
{
    if (stack_depth(stack, saturating_add(level, 1)) <= level)
        return false;
    const struct logical_frame *logical = holder_of(stack, level);
    const struct pc_info *info = logical->info;
    *out = (struct frame){stack,       level, stack->last_asked,          FRAME_SIGNAL,
                          logical->pc, info,  .machine = logical->machine};
    if (!info->level_count) {
        out->location = trampoline_location(stack->program, logical->pc);
        return true;
    }
    const size_t inlined = level - logical->first_level;
    out->function = &info->levels[inlined];
    out->location = &out->function->location;
    out->kind = logical->is_tail_call             ? FRAME_TAIL_CALL
                : inlined + 1 < info->level_count ? FRAME_INLINE
                                                  : FRAME_NORMAL;
    return true;
}

bool frame_is_current(const struct program *program, struct frame_id id, struct error *error)
{
    return (id.epoch == program->epoch && id.thread < program->target->threads.count) ||
           error_set(error, ERROR_STALE, "The frame is no longer valid.");
}

bool frame_of_id(struct program *program, struct frame_id id, struct frame *out)
{
    return stack_frame(program_stack(program, id.thread), id.level, out);
}

bool frame_was_found(const struct program *program, bool is_found, struct error *error)
{
    if (program_is_cancelled(program))
        return error_cancelled(error);
    return is_found || error_set(error, ERROR_NOT_FOUND, "No stack.");
}
