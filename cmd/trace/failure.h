/* The lines around a trace that say how the process ended: a signal, a sanitizer's error, a failed
 * check, an exception. */
#pragma once

#include "cmd/engine/trace_failure.h"
#include "core/base/arena.h"

/* Adds what the line says, behind any logger's prefix. False if that is nothing. Give it in order
 * the few lines before a trace's first frame: it is too slow for every line of a log. */
bool failure_read_line(struct span line, struct arena *arena, struct trace_failure *failure);
/* Whether it names one that programs handle in order to show their stack and go on. */
bool names_harmless_signal(struct span line);
