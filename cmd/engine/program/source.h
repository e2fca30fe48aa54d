/* Lines of source code, for the frames that a report points out. */
#pragma once

#include "cmd/engine/report/report.h"

/* Both return NULL, or why they have nothing. */
const char *source_read(const struct spot *spot, struct buffer *source);
/* Appends a line, safe to print. */
const char *source_line(const struct buffer *source, uint32_t line, struct buffer *out);
