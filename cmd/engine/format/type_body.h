/* A type with its members, as `ptype` shows it. */
#pragma once

#include "cmd/engine/format/type_name.h"

struct body_options {
    uint16_t language; /* DWARF's number */
    bool is_raw;       /* a class's typedefs and template parameters do not stand for their types */
    bool shortens_names; /* as libstdc++'s type printers do */
    bool hides_methods, hides_typedefs;
    bool shows_offsets, in_hex;
};

/* The text is printable, and has several lines. False if it was cut short: by an interrupt, or at
 * MAX_BODY_TEXT. */
bool append_type_body(struct program *program, const struct body_options *options,
                      const struct type *type, struct buffer *out);

enum { MAX_BODY_TEXT = 16 << 20 };
