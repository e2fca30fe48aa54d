/* The lines that end a text report. */
#pragma once

#include "cmd/print/text.h"

/* "function at file:line", or as much of that as is known, with any doubt about it. NULL without a
 * place; else for the caller to free. */
char *summary_place_text(const struct summary *summary);
/* " [likely]", unless the place is proved or its text already has a mark. */
const char *summary_place_mark(const struct summary *summary);
/* Appends the marks of doubt that follow the `Place:` line, be that a script's line or not. */
void summary_append_marks(const struct summary *summary, struct buffer *out);
/* What the `Failed in:` line shows, or NULL. */
const struct source_location *summary_failed_in(const struct summary *summary);
/* A location in the same form, without marks. NULL stays NULL. The caller frees it. */
char *summary_location_text(const struct source_location *location);
void text_summary(const struct text_writer *writer);
/* The same in at most so many lines, for a writer with a width. */
void text_short_summary(const struct text_writer *writer, size_t most_lines);
