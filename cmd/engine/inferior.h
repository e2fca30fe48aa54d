/* The inferior is gdb's word for the one process that a debugger started and follows. Any other
 * that it starts is let go. All calls must come from one thread.
 *
 * A program that was opened at its halt must be closed before it goes on or ends. */
#pragma once

#include "core/base/map.h"
#include "core/live/follow.h"
#include "core/live/launch.h"

struct inferior {
    struct follower *follower;
    uint32_t pid;
    uint32_t number;           /* grows when a child is followed in its parent's place */
    struct halt halt;          /* of its last signal */
    struct map thread_numbers; /* by id; they count from 1 in the order of creation */
    uint32_t last_thread_number;
};

/* Runs the command until it has loaded `execs` programs, as a shell and then the program are. NULL
 * with an error if it cannot be run, or else with the `status` of wait(2) if it ended before. */
struct inferior *inferior_start(const struct launch_request *request, int execs, int *status,
                                struct error *error);
/* Lets it go on to its next event, or with `may_switch` to a new child's. False if it has vanished.
 */
bool inferior_next(struct inferior *inferior, bool may_switch, struct follow_event *out);
/* Whether it gets the signal that it stands at. One that would only suspend it is always dropped,
 * since nobody would wake it. */
void inferior_pass_signal(struct inferior *inferior, bool passes);
/* Follows that child from now on, and lets the parent go. */
void inferior_switch(struct inferior *inferior, uint32_t child);
void inferior_kill(struct inferior *inferior);
void inferior_detach(struct inferior *inferior);
/* For one that has ended, was killed or was detached. */
void inferior_free(struct inferior *inferior);

/* A thread that has none yet gets the next. */
uint32_t inferior_thread_number(struct inferior *inferior, uint32_t tid);
/* Of the thread at the halt. It is not yet safe to print. */
const char *inferior_thread_name(const struct inferior *inferior, struct arena *arena);
