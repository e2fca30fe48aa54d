/* The lines that end a text report. */
#pragma once

#include "cmd/print/text.h"

/* "function at file:line", or as much of that as is known, with any doubt about it. NULL without a
 * place; else for the caller to free. */
char *summary_place_text(const struct summary *summary);
void text_summary(const struct text_writer *writer);
