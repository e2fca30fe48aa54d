/* Listing a stack's logical frames, a part at a time. See program/call_stack.h. */
#pragma once

#include "cmd/engine/stack/frame.h"

static inline struct frame_counts stack_listed(const struct call_stack *stack)
{
    const struct frame_list *list = &stack->list;
    return stack->deep ? stack->deep->listed
                       : (struct frame_counts){list->physical_listed, list->logical_settled,
                                               list->level_count};
}

/* Lists one more frame of the first part, or the whole of a later one. The stack must go on. */
void stack_extend(struct call_stack *stack);
/* The frame must have been listed, and lie past the first part. The part has it again unless that
 * work is cancelled, or the memory has become unreadable; it has at least one frame. */
struct stack_part *later_part_of_logical(struct call_stack *stack, size_t number);
struct stack_part *later_part_of_level(struct call_stack *stack, size_t level);
