/* Lines of source code, for the frames that a report points out. */
#pragma once

#include "cmd/report/report.h"

/* Appends a line of the spot's file, safe to print. Returns NULL, or why there is none. */
const char *source_line(const struct spot *spot, uint32_t line, struct buffer *out);
