/* The stacks of a running process, all from one moment.
 *
 * A snapshot copies the stack that each thread is on. A signal handler's or a coroutine's may lead
 * to another, so each snapshot is checked by unwinding it. Where that left the copies, the process
 * is stopped again and unwound before it goes on, which is quick now that the rules are known. */
#pragma once

#include "cmd/engine/stack/frame.h"

/* Called before the modules are listed again, while answers about the old ones can still be had. */
struct reload_hook {
    void (*run)(void *context);
    void *context;
};

/* Unwinds the first snapshot of a process that is not held, and takes another if it must. */
bool program_check_snapshot(struct program *program, struct error *error);
/* Replaces the stacks with those of the present moment. */
bool program_sample(struct program *program, struct reload_hook hook, struct error *error);
