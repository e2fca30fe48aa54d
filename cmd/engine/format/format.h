/* A value as text, as gdb prints it. What cannot be known is shown as such. */
#pragma once

#include "cmd/engine/value.h"
#include "cmd/engine/value/value.h"
#include "dwarf/info/names.h"

/* A static member that is being printed, and those around it. */
struct open_static {
    uint64_t address;
    const char *type_name;
    const struct open_static *outer;
};

struct formatter {
    struct frame_context *context;
    const struct format_options *options;
    struct buffer *out;
    uint16_t language; /* whose syntax to use; DWARF's number */
    bool is_summary;   /* aggregates are "..." */
    uint32_t depth;
    uint32_t inner_depth; /* of views that stand for another value */
    const struct open_static *statics;
    uint64_t whole_size; /* of the bytes that the outermost value came with */
};

/* Writes an outermost value by `format`, within the limit on its text. */
void format_whole(struct formatter *formatter, struct value value,
                  void (*format)(struct formatter *formatter, struct value value));
/* Fetches it if need be. */
void format_value(struct formatter *formatter, struct value value);
/* The same for a part of another value: a reference is only an address there. */
void format_part(struct formatter *formatter, struct value value);
/* Starts a line, indented for a depth. */
void format_new_line(const struct formatter *formatter, uint32_t depth);
/* "0x1234 <symbol+4>" */
void format_address(const struct formatter *formatter, uint64_t address);

/* False if it has no view. In a part, children that are references are only addresses. */
bool format_view(struct formatter *formatter, struct value value, bool is_part);

/* These take fetched values with resolved types. */
void format_scalar(struct formatter *formatter, const struct value *value);
/* False if the options have no letter that applies to it. */
bool format_with_letter(struct formatter *formatter, const struct value *value);
void format_float(const struct value *value, struct buffer *out);
void format_pointer(struct formatter *formatter, const struct value *value);
void format_member_pointer(struct formatter *formatter, const struct value *value);
void format_aggregate(struct formatter *formatter, const struct value *value);
void format_array(struct formatter *formatter, const struct value *array);
void format_rust_structure(struct formatter *formatter, const struct value *value);
/* A string that an expression has written out, which is an array with a name. */
void format_rust_literal(struct formatter *formatter, const struct value *text);
/* Follows a pointer's address with b"...", if its target is an array of bytes. */
void format_rust_pointed_bytes(struct formatter *formatter, uint64_t address,
                               const struct type *target);
void format_rust_character(uint32_t code, struct buffer *out);

void format_fortran_aggregate(struct formatter *formatter, const struct value *value);
/* False if Fortran shows it as C does. */
bool format_fortran_scalar(struct formatter *formatter, const struct value *value);
bool values_have_same_contents(const struct value *a, const struct value *b);
/* These take stripped types. */
void format_character(const struct formatter *formatter, uint32_t code, const struct type *type);
void format_string(const struct formatter *formatter, struct span units, const struct type *unit);
/* `length` is UINT64_MAX for a string that ends in a NUL. */
void format_string_at(struct formatter *formatter, uint64_t address, uint64_t length,
                      const struct type *unit);

static inline bool formats_rust(const struct formatter *formatter)
{
    return formatter->language == DW_LANG_Rust;
}

static inline bool formats_fortran(const struct formatter *formatter)
{
    return language_is_fortran(formatter->language);
}

/* /s changes nothing. */
static inline bool has_letter(const struct formatter *formatter)
{
    return formatter->options->letter && formatter->options->letter != 's';
}

/* Whether to write no more parts: the text has outgrown its memory, or the user has interrupted. */
bool formatter_is_full(const struct formatter *formatter);
/* Whether a part at this depth is past our own limit. */
bool formatter_is_too_deep(const struct formatter *formatter, uint32_t depth);
