/* A thread's frames, numbered as gdb numbers them, and made when they are first asked for.
 *
 * The unwinder gives physical frames. A logical frame is one call in progress: a physical frame, or
 * one that a tail call has replaced. Each makes a frame for every function inlined at its pc.
 *
 * Past a stack's first part, a pointer to a physical or logical frame lasts only until a few other
 * parts have been used. So work that goes far holds numbers instead. */
#pragma once

#include "cmd/engine/frame.h"
#include "cmd/engine/stack/pc_info.h"

struct logical_frame {
    const struct pc_info *info;
    uint64_t pc;
    const struct machine_frame *machine; /* for a tail call, the frame that is returned to */
    uint64_t first_level : 56;
    bool is_tail_call : 1;
};

struct frame {
    struct call_stack *stack;
    size_t level;   /* its number */
    size_t logical; /* the number of its logical frame */
    enum frame_kind kind;
    uint64_t pc;
    const struct pc_info *info;
    const struct inline_level *function; /* NULL for a signal frame */
    const struct source_location *location;
    const struct machine_frame *machine;
    size_t physical; /* the number of that */
};
typedef ARRAY(struct frame) frame_array;

/* For a tail call gdb shows only the innermost function, even an inlined one. */
static inline size_t shown_levels(const struct logical_frame *frame)
{
    return frame->is_tail_call ? 1 : MAX(frame->info->level_count, 1);
}

/* Unwinds the first part of the thread, which counts from 0, on the first call. */
struct call_stack *program_stack(struct program *program, size_t thread);
/* How many frames there are, counting no further than `most`. */
size_t stack_depth(struct call_stack *stack, size_t most);
/* False past the outermost frame. */
bool stack_frame(struct call_stack *stack, size_t level, struct frame *out);
const struct logical_frame *stack_find_logical_frame(struct call_stack *stack, size_t number);

/* NULL past the outermost. The pointer lasts until the stack is next extended. */
static inline const struct logical_frame *stack_logical_frame(struct call_stack *stack,
                                                              size_t number)
{
    return number < stack->list.logical_settled ? &stack->list.logical.items[number]
                                                : stack_find_logical_frame(stack, number);
}

/* Fails with ERROR_STALE. */
bool frame_is_current(const struct program *program, struct frame_id id, struct error *error);
/* The frame of an id that is current. Its part stays until this is called again. */
bool frame_of_id(struct program *program, struct frame_id id, struct frame *out);
/* The outcome of a question about a frame, which fails if there was none or it was cancelled. */
bool frame_was_found(const struct program *program, bool is_found, struct error *error);

/* An address in the instruction that the frame is at: for a caller, inside the call. */
static inline uint64_t frame_code_address(const struct frame *frame)
{
    return frame->info->address + (frame->info->module ? frame->info->module->bias : 0);
}
