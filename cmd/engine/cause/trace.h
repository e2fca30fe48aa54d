/* The summary of a trace: its frames and its text are the facts, for the recognisers of cores. */
#pragma once

#include "cmd/engine/trace.h"

/* For a program whose one thread has the trace's frames. The strings last as its answers do.
 * Zeroed if nothing is seen to have failed. */
struct summary summarize_trace(struct program *program, const struct trace *trace,
                               struct core_signatures *of_core);
