/* The margin of `ptype/o`: offsets, sizes, holes and padding. */
#pragma once

#include "cmd/engine/format/type_body.h"

/* How far the fields of one structure have come. Both are in bits. */
struct layout {
    uint64_t start; /* of the structure, in the outermost one */
    uint64_t end;   /* of the last field */
};

/* Indents a line that has no offset. */
void layout_indent(const struct type_options *options, int columns, struct buffer *out);
/* Starts a field's line, after any hole before it. Returns where a structure in it would begin. */
struct layout layout_field(const struct type_options *options, struct layout *layout,
                           const struct type *owner, const struct member *field, int columns,
                           struct buffer *out);
/* The padding and the total size. */
void layout_finish(const struct type_options *options, const struct layout *layout,
                   const struct type *type, int columns, struct buffer *out);
/* Indents the closing bracket. */
void layout_close(const struct type_options *options, int columns, struct buffer *out);

/* rust_type.c */
void append_rust_body(const struct type_options *options, const struct type *type,
                      struct buffer *out);
