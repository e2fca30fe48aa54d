/* The lines that are added beneath a frame of a log. */
#pragma once

#include "cmd/engine/trace.h"
#include "cmd/print/text.h"

/* For the trace's frame at `index`. Writes nothing if its line says all that is known. */
void text_completed_frame(const struct text_writer *writer, const struct trace *trace,
                          const struct resolved_trace *resolved, size_t index);
