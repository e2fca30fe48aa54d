/* A launch is a child that waits at a gate, so that a tracer can seize it before it runs a command.
 */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "core/base/error.h"

/* What fastbt was started with and then changes for itself. A command gets it back. */
struct inheritance {
    sigset_t ignored, blocked;
    struct rlimit files;
};

struct inheritance inheritance_now(void);

struct launch_request {
    const char *const *words;              /* end in NULL; the first is looked for in PATH */
    const struct inheritance *inheritance; /* may be NULL */
    void (*prepare)(void *context);        /* runs in the child, just before execve; may be NULL */
    void *context;
};

struct launch {
    uint32_t pid;
    int gate;
};

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 }; /* as in the shell */

bool launch_start(struct launch *launch, const struct launch_request *request, struct error *error);
/* Yama lets only an ancestor trace a process. Returns once that other process may too. */
void launch_allow_tracer(const struct launch *launch, uint32_t tracer);
void launch_open_gate(const struct launch *launch);
/* For when the child has ended: the errno value with which execve failed, or 0. */
int launch_finish(struct launch *launch);
