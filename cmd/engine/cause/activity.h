/* An activity: what one thread is doing, and which of its own frames asked for that.
 *
 * The registers say whether it is in a system call, and the names of the frames on the way there
 * say what for. Threads with the same stack are looked at once. */
#pragma once

#include "cmd/engine/activity.h"
#include "cmd/engine/cause/facts.h"
#include "cmd/engine/stack/script.h"

struct activity {
    enum activity_kind kind;
    enum wait_kind lock; /* of ACTIVITY_LOCK, as far as names tell */
    const char *call;    /* as in struct thread_group, like the next three */
    const char *function, *file;
    uint32_t line;
    bool is_of_program; /* that function is no dependency's */
    bool is_watchdog;   /* it only watches the other threads */
    size_t own_depth;   /* how many frames are the program's own */
    /* For a signature: the functions that stay on the stack while it hangs. "" if none is known. */
    const char *stable_name;
    struct script_wait script; /* the interpreter's lock that it waits for, if any */
};

/* By thread number, from 1. The facts must have their waits. The caller frees the array. */
struct activity *activities_of(const struct crash_facts *facts);

/* A thread's frames from beneath any crash handler. It counts from 1. The caller frees them. */
struct thread_frames frames_at_work(const struct crash_facts *facts, size_t thread);

static inline bool activity_is_blocked(const struct activity *activity)
{
    return activity->kind != ACTIVITY_RUN && activity->kind != ACTIVITY_YIELD;
}
