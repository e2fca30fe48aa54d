/* The stacks of a running process, all from one moment.
 *
 * A snapshot copies the stack that each thread is on. A signal handler's or a coroutine's may lead
 * to another, so each snapshot is checked by unwinding it. Where that left the copies, the process
 * is stopped again and unwound before it goes on, which is quick now that the rules are known.
 *
 * What else an answer needs is learnt by making it: the pages that it read late are copied in the
 * next stop, and it is made again. */
#pragma once

#include "cmd/engine/stack/frame.h"

/* Called before the modules are listed again, while answers about the old ones can still be had. */
struct reload_hook {
    void (*run)(void *context);
    void *context;
};

/* Takes the first snapshot of a process that is not held. */
bool program_attach(struct program *program, struct error *error);
/* Replaces the stacks with those of the present moment. */
bool program_sample(struct program *program, struct reload_hook hook, struct error *error);
/* For an answer that read memory later than its snapshot: takes one that copies that memory too.
 * True if the answer must be made again. False for a core, and after a few tries. */
bool program_retake(struct program *program);
/* Leaves of these pages those that can be had from the snapshot's moment. True if any went. */
bool program_drop_later_pages(struct program *program, range_array *pages);
