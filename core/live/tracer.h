/* The tracer stops the threads of a process at once, through ptrace(2), and lets them go on.
 *
 * It is a thread of ours, and it lets go by ending. The kernel then does what it would if we were
 * killed: it detaches from every tracee, even one that never stopped, and gives each back its
 * signal and its job-control state. So there is one way out, and every run tests it. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "core/base/map.h"
#include "core/live/procfs.h"

struct tracee {
    uint32_t tid;
    enum { TRACEE_SEIZED, TRACEE_STOPPED, TRACEE_STUCK, TRACEE_SPARED, TRACEE_GONE } state;
};

struct tracer {
    uint32_t pid;
    bool holds; /* the threads stay stopped until tracer_release */
    /* Runs on the tracer's thread, which alone may use ptrace, once all have stopped. */
    void (*on_stop)(void *context);
    /* Runs there just before a thread would be stopped. True leaves that one alone. */
    bool (*spares)(void *context, uint32_t tid);
    void *context;
    /* The calling thread traces the process already (follow.h). It then does the work itself, and
     * the threads stay stopped until it takes their events. Both functions may be NULL. */
    bool is_following;

    ARRAY(struct tracee) tracees;
    int refusal; /* an errno value, if a thread could not be seized */
    uint32_t refused_tid;
    bool lacks_threads;             /* they were started faster than they could be stopped */
    double stopped_at, released_at; /* by clock_milliseconds */

    bool is_running;
    pthread_t thread;
    pid_t own_tid;
    sem_t has_stopped, may_end;
    struct map seen;
};

/* Set the first six members beforehand. False if the process was not stopped. */
bool tracer_stop(struct tracer *tracer);
/* Returns once the process is no longer traced. Does nothing if it is not. */
void tracer_release(struct tracer *tracer);
void tracer_deinit(struct tracer *tracer);
