/* A value as text, as gdb prints it. What cannot be known is shown as such. */
#pragma once

#include "cmd/engine/value/value.h"

/* gdb's defaults for `set print elements`, `max-depth` and `repeats`. */
enum { DEFAULT_ELEMENTS = 200, MAX_VALUE_DEPTH = 20, MAX_REPEATS = 10 };

struct format_options {
    uint64_t elements; /* of a string or an array; 0 for all */
    bool hide_strings;
};

/* A static member that is being printed, and those around it. */
struct open_static {
    uint64_t address;
    pool_id type_name;
    const struct open_static *outer;
};

struct formatter {
    struct frame_context *context;
    const struct format_options *options;
    struct buffer *out;
    bool is_summary; /* aggregates are "..." */
    bool is_rust;
    int depth;
    const struct open_static *statics;
};

void format_value(struct formatter *formatter, const struct value *value);
/* "Cannot access memory at address 0x...", or whatever else made a fetch fail. */
void format_failure(struct formatter *formatter, enum fetch_status status, uint64_t size);
void format_scalar(struct formatter *formatter, const struct value *value);
void format_float(const struct value *value, struct buffer *out);
void format_pointer(struct formatter *formatter, const struct value *value);
void format_member_pointer(struct formatter *formatter, const struct value *value);
void format_aggregate(struct formatter *formatter, const struct value *value);
void format_rust_structure(struct formatter *formatter, const struct value *value);
void format_character(uint32_t code, const struct type *type, struct buffer *out);
void format_string(const struct formatter *formatter, struct span units, const struct type *unit);
/* `length` is UINT64_MAX for a string that ends in a NUL. */
void format_string_at(struct formatter *formatter, uint64_t address, uint64_t length,
                      const struct type *unit);
