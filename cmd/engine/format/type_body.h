/* A type with its members, as `ptype` shows it. */
#pragma once

#include "cmd/engine/format/type_name.h"

/* The text is printable, and has several lines. False if it was cut short: by an interrupt, or at
 * MAX_BODY_TEXT. */
bool append_type_body(struct program *program, const struct type_options *options,
                      const struct type *type, struct buffer *out);

enum { MAX_BODY_TEXT = 16 << 20 };
