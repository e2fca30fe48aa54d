/* The stacks of a running process, all from one moment.
 *
 * A snapshot copies the stack that each thread is on. A signal handler's or a coroutine's may lead
 * to another, so each snapshot is checked by unwinding it. Where that left the copies, the process
 * is stopped again and unwound before it goes on, which is quick now that the rules are known. */
#pragma once

#include "cmd/engine/stack/frame.h"

struct attachment {
    uint32_t pid;
    const char *executable; /* may be NULL */
    bool holds;             /* the process stays stopped until the program is deinitialised */
    struct stack_options options;
    struct search_paths *paths; /* the session's */
};

/* Called before the modules are listed again, while answers about the old ones can still be had. */
struct reload_hook {
    void (*run)(void *context);
    void *context;
};

/* Both return NULL, or a message for the caller to free. Deinitialise the program either way. */
char *program_attach(struct program *program, struct session *session,
                     const struct attachment *attachment);
/* Replaces the stacks with those of the present moment. */
char *program_sample(struct program *program, struct reload_hook hook);
