/* A walk is libdwfl's unwinding of a thread, on our memory and registers.
 *
 * libdwfl ends a stack in the same way whether it is whole or lost, and guesses in silence where
 * there is no CFI. So each of its steps is judged here. */
#pragma once

#include "cmd/engine/libdw/dwfl.h"
#include "dwarf/unwind/unwind.h"

struct walked_frame {
    struct machine_frame machine; /* without registers */
    uint64_t sp;                  /* 0 if unknown */
};

struct walker {
    struct process *process;
    Dwfl *dwfl;
    /* Takes each frame, and returns STACK_GOES_ON or the end that it sees there. */
    enum stack_end (*take)(void *context, const struct walked_frame *frame);
    void *context;

    const struct thread *thread;
    enum stack_end end;
    uint64_t unreadable_address;

    struct walked_frame last, restart; /* the latter's pc is 0 unless libdwfl starts afresh there */
    size_t count, count_at_start;
    bool has_failed_read, has_read_zero, is_guessing;
    struct map seen;
};

void walker_attach(struct walker *walker);
/* Leaves the reason for stopping in `end`. False, after the innermost frame, if the installed libdw
 * cannot unwind for the processor. */
bool walk_thread(struct walker *walker, const struct thread *thread);
/* The frame that needs no unwinding. */
struct walked_frame innermost_frame(const struct target *target, const struct thread *thread);
