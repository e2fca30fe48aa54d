/* From one held value to another, without the text of an expression: parts, operators and casts.
 *
 * Only the program and the language of a scope count here. A value goes on reading the core that it
 * came from, and what lies in memory is not read until it is needed. No operator of a class is
 * applied. Each function that returns a value gives the caller one hold, or NULL with an error. */
#pragma once

#include "cmd/engine/type.h"
#include "cmd/engine/value.h"

/* A `long long`, or an unsigned one. */
struct held_value *value_of_long(const struct expression_scope *scope, uint64_t bits,
                                 bool is_signed);
/* Of the type that the language's comparisons give. */
struct held_value *value_of_truth(const struct expression_scope *scope, bool truth);
struct held_value *value_of_double(double number);
/* An array of `char`, with no null added. */
struct held_value *value_of_characters(const struct expression_scope *scope, struct span text);
/* The bytes are copied. There are as many as the type has. */
struct held_value *value_of_contents(const struct expression_scope *scope, const struct type *type,
                                     struct span bytes);
/* One that is optimized out. */
struct held_value *value_of_absent(const struct expression_scope *scope, const struct type *type);
/* The object at an address in the core that `near` came from. */
struct held_value *value_beside(const struct expression_scope *scope, const struct held_value *near,
                                const struct type *type, uint64_t address);

bool value_is_lazy(const struct held_value *value);
/* Whether any bit of it is. Nothing is read. */
bool value_is_optimized_out(const struct held_value *value);

/* These three go through any pointers and references to an object. */
/* A data member, which may be of a base or of a nameless member; or a Rust enum's variant. */
struct held_value *value_get_member(const struct expression_scope *scope, struct held_value *object,
                                    const char *name, struct error *error);
/* By its index among the fields of the object's own type; see type_parts.h. */
struct held_value *value_get_field(const struct expression_scope *scope, struct held_value *object,
                                   size_t index, struct error *error);
/* The index of the field that a Rust enum holds. False for any other value, or if it is not known.
 */
bool value_held_variant(const struct expression_scope *scope, struct held_value *object,
                        size_t *index);

/* Of an array or a pointer. */
struct held_value *value_get_element(const struct expression_scope *scope, struct held_value *array,
                                     struct held_value *index, struct error *error);
/* What a pointer or a reference leads to, or an array's first element. */
struct held_value *value_get_target(const struct expression_scope *scope,
                                    struct held_value *pointer, struct error *error);
/* A pointer to it, or to what a reference refers to. */
struct held_value *value_get_address(const struct expression_scope *scope, struct held_value *value,
                                     struct error *error);

enum conversion {
    CONVERT_AS_IN_C,
    CONVERT_REINTERPRETING,
    CONVERT_DYNAMICALLY,
    CONVERT_TYPE_ONLY, /* the same object, as a type of the same size */
};

struct held_value *value_convert(const struct expression_scope *scope, struct held_value *value,
                                 enum conversion conversion, const struct type *type,
                                 struct error *error);

enum value_operator {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_POWER,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    /* These have no right operand. */
    OPERATOR_NEGATE,
    OPERATOR_COMPLEMENT,
    /* These are for value_compare. */
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
};

/* As gdb computes for scripts: nothing is promoted to `int`, and the wider operand gives its type.
 */
struct held_value *value_compute(const struct expression_scope *scope,
                                 enum value_operator operation, struct held_value *left,
                                 struct held_value *right, struct error *error);
bool value_compare(const struct expression_scope *scope, enum value_operator operation,
                   struct held_value *left, struct held_value *right, bool *out,
                   struct error *error);

/* All the bits of a number or a pointer, extended by its sign if `*is_negative`. A fraction is cut
 * off. */
bool value_to_bits(const struct expression_scope *scope, struct held_value *value,
                   unsigned __int128 *bits, bool *is_negative, struct error *error);

#define UNTIL_NULL UINT64_MAX

/* Appends the bytes of `length` characters of an array, or of those that a pointer leads to. Each
 * has `*width` bytes. */
bool value_read_characters(const struct expression_scope *scope, struct held_value *value,
                           uint64_t length, struct buffer *out, uint64_t *width,
                           struct error *error);

struct bare_text {
    bool follows_references;
    bool is_summary; /* aggregates are "..." */
};

/* As value_append with STYLE_BARE. This takes a whole scope. */
bool value_append_bare(const struct expression_scope *scope, struct held_value *value,
                       const struct format_options *options, struct bare_text manner,
                       struct buffer *out, struct error *error);
