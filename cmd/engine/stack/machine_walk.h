/* A walk over all of a stack's physical frames, in bounded memory. It reads no debug information.
 */
#pragma once

#include "cmd/engine/program/program.h"

/* Starts with only `stack` set. */
struct machine_walk {
    const struct call_stack *stack;
    size_t count; /* of the frames that it has given */
    const struct stack
        *part;   /* that has the last of those; in the end, it says how the stack ends */
    size_t next; /* in that part */

    struct stack later;
    struct stack_position position;
    struct map switches;
    struct arena registers;
};

/* NULL after the outermost. The frame lasts until the next call. */
const struct machine_frame *machine_walk_next(struct machine_walk *walk);
void machine_walk_deinit(struct machine_walk *walk);
#define AUTO_MACHINE_WALK CLEANUP(machine_walk_deinit) struct machine_walk

/* Adds what a frame may keep across a call: its callee-saved registers, and the first `most` words
 * of its stack. */
void add_frame_words(struct process *process, const struct machine_frame *frame, size_t most,
                     u64_array *out);

/* What it shares with parts.c. */

/* A stored stack that was cut for room goes on too, but cannot be followed. */
static inline bool part_goes_on(const struct call_stack *stack, const struct stack *part)
{
    return part->end == STACK_GOES_ON && program_gives(stack->program, GIVES_UNWINDING);
}

struct stack_position stack_start(const struct call_stack *stack);
struct stack_position second_part_start(const struct call_stack *stack, struct map *switches);
/* As unwind_part, for the part that starts at `position`. */
void stack_unwind_part(const struct call_stack *stack, struct stack_position *position,
                       struct map *switches, struct arena *registers, struct stack *out);
