/* The wait-for graph: which thread waits for which lock or thread, and which thread holds that.
 *
 * A thread waits for one thing at most, so every search is linear. Threads go by their numbers,
 * from 1, and 0 is none. Condition variables, semaphores and barriers have no holder, and are not
 * in the graph. */
#pragma once

#include "cmd/engine/cause/futex.h"

struct wait {
    struct futex_wait on;
    size_t holder;            /* 0 if it is no known thread of the process */
    bool is_orphan;           /* the holder has exited, or stayed in the parent at a fork */
    size_t leader;            /* the first thread that waits for the same object */
    size_t together;          /* in a leader: how many wait for it */
    struct futex_sleep sleep; /* also of a thread that is not in the graph */
};

struct wait_graph {
    struct wait *waits; /* by thread number */
    size_t thread_count, lock_waiter_count;
    size_t
        unconfirmed_count; /* of threads in glibc's waits whose objects are not as we know them */
};

/* `interrupted`, if not NULL, is what thread `signalled` was doing before a handler ran. */
struct wait_graph wait_graph_of(struct program *program, size_t signalled,
                                const struct machine_frame *interrupted);
/* Counts the waiters again, after waits were added. */
void wait_graph_count(struct wait_graph *graph);
void wait_graph_deinit(struct wait_graph *graph);

/* A thread in a cycle of waits without a time limit, or 0. */
size_t wait_graph_cycle(const struct wait_graph *graph);
/* A thread that waits for a lock which nobody is left to release, or 0. */
size_t wait_graph_stranded(const struct wait_graph *graph);
/* Whether no thread can go on unless another does first. */
bool wait_graph_is_at_standstill(const struct wait_graph *graph);

static inline bool waits_for_lock(const struct wait *wait)
{
    return wait->on.kind && wait->on.kind != WAIT_JOIN;
}

/* Whether nothing says who has the lock, or how many. */
static inline bool lacks_holder(const struct wait *wait)
{
    return waits_for_lock(wait) && !wait->holder && !wait->on.owner && !wait->on.readers;
}
