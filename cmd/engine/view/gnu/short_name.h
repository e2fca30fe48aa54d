/* The names of types as libstdc++'s type printers shorten them: "std::string" for its
 * basic_string, and "std::vector<int>" without the default allocator. */
#pragma once

#include "core/base/buffer.h"

/* False, with nothing appended, unless the whole name is of a class that has a short one. */
bool append_known_name(const char *name, struct buffer *out);
/* Any name, with such classes shortened among its template arguments too. */
void append_short_name(const char *name, struct buffer *out);
