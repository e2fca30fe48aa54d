/* The tracer of `fastbt run` is a process of its own, in its own group. So job control never stops
 * it, and the command's status does not depend on it. */
#pragma once

#include "cmd/cli/handler.h"
#include "core/live/launch.h"

enum { EXIT_TIMED_OUT = 124 }; /* as from timeout(1) */

struct run {
    struct settings settings;
    struct handler handler;
    double timeout; /* in seconds; 0 is none */
    struct launch launch;
    uint32_t stand_in; /* its process id */
};

/* Opens the launch's gate, and reports until SIGTERM comes. SIGINT cancels one report. All signals
 * must be blocked. Returns 0 or EXIT_TIMED_OUT. */
int trace_command(const struct run *run);
