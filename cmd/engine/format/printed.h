/* A value as `print` shows it at the top level, where gdb says more than it does of a member. */
#pragma once

#include "cmd/engine/format/format.h"

void format_printed(struct formatter *formatter, struct value value);
/* "[ ZF IF ]". `names` has one for each of 32 bits, or NULL. */
void append_flags(const char *const *names, uint64_t flags, struct buffer *out);
