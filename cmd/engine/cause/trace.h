/* The summary of a trace: its frames and its text are the facts, for the recognisers of cores. */
#pragma once

#include "cmd/engine/trace.h"

/* What the files' code has shown of a trace. */
struct trace_checks {
    /* If its physical frames are not one stack, the innermost that are; else 0. */
    size_t sound_count;
    bool has_gap;         /* it lacks frames, or one is wrong */
    bool handler_returns; /* its writer is a handler that cannot end the process */
};

/* For a program whose one thread has the trace's frames. The strings last as its answers do.
 * Zeroed if nothing is seen to have failed. */
struct summary summarize_trace(struct program *program, const struct trace *trace,
                               struct trace_checks checks, struct core_signatures *of_core);
