/* What a thread that sleeps in the futex system call waits for: one of glibc's locks, or a thread.
 *
 * The call's arguments stay in their registers. They name a word, and the memory around that word
 * must be in a state in which glibc would sleep there. No debug information is needed. */
#pragma once

#include "cmd/engine/stack/frame.h"

enum wait_kind { WAIT_NONE, WAIT_MUTEX, WAIT_RWLOCK, WAIT_JOIN };

struct futex_wait {
    enum wait_kind kind;
    uint64_t object;  /* the lock's address; for a join, that of the word that is awaited */
    uint32_t owner;   /* the kernel's id of the holder; for a join, what that word holds */
    uint32_t readers; /* how many hold an rwlock that has no owner; it does not record which */
    bool is_timed;
    bool is_shared;           /* another process may hold it */
    bool needs_blocked_owner; /* it is believed only if the owner waits for a mutex too */
    /* Also without a kind: the word still has the value that the thread sleeps on, and that is the
     * value of a contended mutex. */
    bool is_asleep, is_like_mutex;
};

/* Threads count from 0. `interrupted` is the frame beneath a signal handler, to be read instead of
 * the thread's own registers; or NULL. */
struct futex_wait futex_wait_of(struct program *program, size_t thread,
                                const struct machine_frame *interrupted);
/* Whether a function whose name has this part is among the few that led to the system call. */
bool sleeps_in(struct program *program, size_t thread, const char *part);
