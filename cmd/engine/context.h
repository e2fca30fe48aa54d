/* A context is a set of saved registers, from which a stack that no thread is running is unwound:
 * that of a fiber, a goroutine or a coroutine.
 *
 * A thread can be switched to one. Its frames' ids, and reports of only stacks, then mean that
 * stack. The target never changes, and causes, the heap and slim cores keep to the real threads. */
#pragma once

#include "cmd/engine/program.h"

struct saved_context {
    struct registers registers;
    bool was_running; /* the pc is the next instruction, not a return address */
    bool is_assigned; /* the thread's own registers, of which the user has changed some */
    /* Nothing vouches for it, so the stack ends as corrupt before any frame that would be a guess.
     */
    bool may_be_stale;
    uint32_t most_frames; /* the stack ends as outermost after so many physical ones; 0 for all */
    /* If there are any, these are the stack, and the rest is unused. They lie in the program. */
    struct {
        const struct suspended_frame *items;
        size_t count;
    } coroutines;
};

/* NULL goes back to the thread's own stack. Either makes frames' ids stale. A new snapshot of a
 * running process ends every switch. Fails if the program's stacks cannot be unwound again. */
bool program_switch_context(struct program *program, size_t thread,
                            const struct saved_context *context, struct error *error);
/* NULL unless the thread has been switched. It lasts until the next switch. */
const struct saved_context *program_context(const struct program *program, size_t thread);
