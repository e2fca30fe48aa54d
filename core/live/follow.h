/* A follower traces a process, and every thread and process that it starts, through ptrace(2).
 *
 * All calls must come from one thread. When that ends, however it does, the kernel lets everything
 * run on, and delivers the signals that were held. The follower reaps any child of its process.
 *
 *     launch_start(&launch, &request, &error);
 *     follower = follow_start(launch.pid, &error);
 *     launch_open_gate(&launch);
 *     while (follow_next(follower, true, &event))
 *         program_open(session, &(struct program_request){.halt = &event.halt}, &error) ...
 *
 * Opening a halt stops the process's other threads. Close the program before the next event. */
#pragma once

#include "core/base/error.h"
#include "core/live/halt.h"
#include "core/live/procfs.h"

enum follow_event_kind {
    /* At these, the thread stands still until the next call of follow_next. */
    FOLLOW_SIGNAL,  /* it is about to get the halt's signal */
    FOLLOW_PROCESS, /* it is the first of a new process, of `parent` */
    FOLLOW_THREAD,  /* it is new */
    FOLLOW_FORKED,  /* it has started the process `child`; only for a debugger */
    FOLLOW_CLONED,  /* likewise, the thread `child` */
    FOLLOW_EXEC,    /* it has loaded another program */
    /* It ends its process with `status`. Earlier it gave crash signals to a handler, which it may
     * or may not have left. */
    FOLLOW_EXIT_AFTER_SIGNAL,
    /* Its process dies of a crash signal that no tracer is shown, as from a seccomp filter. The
     * halt has only the number, and is of any of its threads. */
    FOLLOW_KILLED,

    FOLLOW_THREAD_ENDED,
    FOLLOW_ENDED,     /* the process is gone, with `status` */
    FOLLOW_CONTINUED, /* after job control had stopped it */
    FOLLOW_EXEMPTED,  /* tracing would break its new `program`, for `reason`, so it was let go */
};

/* The last that came at one address. */
struct handled_signal {
    uint64_t pc;
    siginfo_t signal;
};
typedef ARRAY(struct handled_signal) handled_array;

struct follow_event {
    enum follow_event_kind kind;
    struct halt halt;
    bool is_crash; /* the process's first crash signal that nothing handles or ignores */
    int status;    /* as from wait(2) */
    uint32_t parent, child;
    bool is_vfork;
    const handled_array *handled; /* those signals; valid until the next event */
    const char *program, *reason; /* valid until the next event */
};

struct follower;

/* Whether a death by it is a crash. */
bool is_reported_signal(int number);

/* The process must have one thread, as a launch has. */
struct follower *follow_start(uint32_t pid, struct error *error);
/* As gdb does, it then exempts no program, and tells of new tasks from their parents' side too. */
void follow_as_debugger(struct follower *follower);
/* Lets the last event's thread go on, with its signal, and takes the next. False if there is none:
 * errno is then ECHILD if nothing is left, EINTR, or, unless it `waits`, EAGAIN. SIGCHLD tells of
 * more. */
bool follow_next(struct follower *follower, bool waits, struct follow_event *out);
/* The last event's thread will go on with this signal instead; 0 is none. */
void follow_replace_signal(struct follower *follower, int number);
/* That process will run on untraced, from the next calls of follow_next. */
void follow_let_go(struct follower *follower, uint32_t pid);
/* Appends the ids of the processes that are followed, the oldest first. */
void follow_list(const struct follower *follower, tid_array *out);
/* Only frees it: what is still followed must be killed, or our thread end. NULL is ignored. */
void follow_free(struct follower *follower);
