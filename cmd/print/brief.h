/* A report for reading at a glance: like stacks once, and recursion folded. */
#pragma once

#include "cmd/print/text.h"

/* The commonest stacks come first, so that the rare and the crashing ones end up by the prompt.
 * A writer with a width has the threads of a deadlock last. */
void text_brief_threads(const struct text_writer *writer);

/* As "2-5, 9", with "..." after `most_runs`. */
void append_number_runs(const uint64_t *numbers, size_t count, size_t most_runs,
                        struct buffer *out);
