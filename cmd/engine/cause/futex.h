/* What a thread that sleeps in the futex system call waits for: one of glibc's locks, or a thread.
 *
 * The call's arguments stay in their registers. They name a word, and the memory around that word
 * must be in a state in which glibc would sleep there. No debug information is needed. */
#pragma once

#include "cmd/engine/stack/frame.h"

enum wait_kind {
    WAIT_NONE,
    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_JOIN,
    /* Only stacks show these; see holders.h. */
    WAIT_GUARD, /* of a function's static */
    WAIT_ONCE,
    WAIT_GLOBAL_LOCK, /* an interpreter's */
    WAIT_SCRIPT_LOCK,
    WAIT_OTHER_LOCK,
};

/* The call alone, whatever the word is part of. */
struct futex_sleep {
    uint64_t word; /* 0 if the thread is in no such call */
    bool is_timed, is_private;
    bool is_asleep;     /* the word still has the value that the thread sleeps on */
    bool is_like_mutex; /* and that is the value of a contended mutex */
};

struct futex_wait {
    enum wait_kind kind;
    uint64_t object;  /* the lock's address; for a join, that of the word that is awaited */
    uint32_t owner;   /* the kernel's id of the holder; for a join, what that word holds */
    uint32_t readers; /* how many hold an rwlock that has no owner; it does not record which */
    bool is_timed;
    bool is_shared;           /* another process may hold it */
    bool lacks_object;        /* `object` only tells this wait from others */
    bool needs_blocked_owner; /* it is believed only if the owner waits for a mutex too */
};

/* Threads count from 0. `interrupted` is the frame beneath a signal handler, to be read instead of
 * the thread's own registers; or NULL. */
struct futex_wait futex_wait_of(struct program *program, size_t thread,
                                const struct machine_frame *interrupted, struct futex_sleep *sleep);
/* Whether a function whose name has this part is among the few that led to the system call. */
bool sleeps_in(struct program *program, size_t thread, const char *part);
