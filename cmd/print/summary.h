/* The lines that end a text report. */
#pragma once

#include "cmd/print/text.h"

/* "function at file:line", or as much of that as is known. */
void append_place(const struct spot *spot, struct buffer *out);
void text_summary(const struct text_writer *writer);
