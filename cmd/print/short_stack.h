/* One thread's stack in a given number of lines.
 *
 * Recursion and runs of library frames take a line each. If that is still too much, what is kept
 * is what lies nearest to the place, to the innermost frame and to the outermost. */
#pragma once

#include "cmd/print/text.h"

/* With its heading, after a blank line. */
void text_short_stack(const struct text_writer *writer, const struct report_thread *thread,
                      size_t most_lines);
