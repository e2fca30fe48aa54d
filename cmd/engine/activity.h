/* What a process's threads are doing, told by their own frames rather than by libc's.
 *
 * Threads that do the same thing at the same place are one group. A hang's cause is made of these,
 * and they can be asked for of any crash. */
#pragma once

#include "cmd/engine/program.h"
#include "core/base/arena.h"

/* From the least to the most likely to be why a process hangs. */
enum activity_kind {
    ACTIVITY_EVENT,     /* waits for work or for a signal, as in poll, accept or pause */
    ACTIVITY_JOIN,      /* waits for a thread to end */
    ACTIVITY_SLEEP,     /* waits for time to pass */
    ACTIVITY_CONDITION, /* waits on a condition variable, a semaphore or another futex */
    ACTIVITY_CALL,      /* is in any other system call, such as read */
    ACTIVITY_RESULT,    /* waits for a future, a barrier or a latch */
    ACTIVITY_RUN,
    ACTIVITY_YIELD, /* spins: on sched_yield, or on a spin lock */
    ACTIVITY_LOCK,  /* waits for a lock, or for an initialiser that runs once */
};

/* Its strings are safe to print, and none is a value of the process. */
struct thread_group {
    enum activity_kind kind;
    const char *call; /* what its own code called, such as "future::get"; NULL if unknown */
    /* Its innermost own frame, which may be a script's. All are NULL without one. */
    const char *function; /* without a name, its module and offset */
    const char *file;     /* NULL without a line */
    uint32_t line;
    const uint32_t *threads; /* their numbers, rising */
    size_t thread_count;
};

/* The largest first. */
struct thread_groups {
    const struct thread_group *items;
    size_t count;
};

/* Of all threads but `left_out`, which is a number from 1, or 0 for none. This unwinds every stack.
 * The groups lie in the arena. */
bool program_thread_groups(struct program *program, uint32_t left_out, struct arena *arena,
                           struct thread_groups *out, struct error *error);

/* One line, such as "4 threads wait in future::get at svc.cc:77; 2 run in transfer at bank.cc:31".
 * The threads of the groups past the first `most` are only counted. */
const char *thread_groups_sentence(struct thread_groups groups, size_t most, struct arena *arena);
