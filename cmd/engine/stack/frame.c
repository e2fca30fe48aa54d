#include "cmd/engine/stack/frame.h"

#include "cmd/engine/stack/context.h"
#include "cmd/engine/stack/parts.h"

struct call_stack *program_stack(struct program *program, size_t thread)
{
    struct call_stack *stack = &program->stacks[thread];
    if (!stack->program)
        program->source->read_stack(program, thread);
    return stack;
}

size_t stack_depth(struct call_stack *stack, size_t most)
{
    /* Even cancelled work may count on an innermost frame. */
    while (stack_listed(stack).levels < most && !stack->is_listed &&
           !(stack->list.level_count && program_is_cancelled(stack->program)))
        stack_extend(stack);
    return MIN(stack_listed(stack).levels, most);
}

const struct logical_frame *stack_find_logical_frame(struct call_stack *stack, size_t number)
{
    while (stack_listed(stack).logical <= number && !stack->is_listed)
        stack_extend(stack);
    if (number >= stack_listed(stack).logical)
        return NULL;
    const struct frame_list *list = number < stack->list.logical_settled
                                        ? &stack->list
                                        : &later_part_of_logical(stack, number)->list;
    return &list->logical.items[MIN(number - list->first.logical, list->logical.count - 1)];
}

/* Frames are nearly always asked for in order, so the search starts at the last one. */
static const struct logical_frame *holder_of(struct frame_list *list, size_t level)
{
    const struct logical_frame *frame = &list->logical.items[list->last_asked];
    while (level < frame->first_level)
        frame--;
    while (level >= frame->first_level + shown_levels(frame))
        frame++;
    list->last_asked = (size_t)(frame - list->logical.items);
    return frame;
}

bool stack_frame(struct call_stack *stack, size_t level, struct frame *out)
{
    struct frame_list *list = &stack->list;
    const struct stack *physical = &stack->physical;
    if (level >= list->level_count && stack_depth(stack, saturating_add(level, 1)) <= level)
        return false;
    if (level >= list->level_count) {
        struct stack_part *part = later_part_of_level(stack, level);
        list = &part->list;
        physical = &part->physical;
        if (level - list->first.levels >= list->level_count)
            return false;
    }
    const struct logical_frame *logical = holder_of(list, level);
    const struct pc_info *info = logical->info;
    *out = (struct frame){stack,
                          level,
                          list->first.logical + list->last_asked,
                          FRAME_SIGNAL,
                          logical->pc,
                          info,
                          .machine = logical->machine,
                          .physical = list->first.physical +
                                      (size_t)(logical->machine - physical->frames.items)};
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
    const bool is_found = stack_frame(program_shown_stack(program, id.thread), id.level, out);
    program->parts.pinned = program->parts.latest;
    return is_found;
}

bool frame_was_found(const struct program *program, bool is_found, struct error *error)
{
    if (program_is_cancelled(program))
        return error_cancelled(error);
    return is_found || error_set(error, ERROR_NOT_FOUND, "No stack.");
}
