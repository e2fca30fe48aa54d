/* A value: a type, and bytes gathered from wherever its location says. Each bit is known or not,
 * and what is not known is never guessed.
 *
 * Values are passed by copy. Their bytes lie in the context's arena. One in memory is not read
 * until it is fetched, so a part of a huge object costs only that part. A failure is a value with
 * an `error`, and every function here passes such a value on unchanged. */
#pragma once

#include "cmd/engine/value/frame_context.h"
#include "cmd/engine/value/type.h"

struct value {
    const struct type *type;
    const struct error *error;
    struct program *origin; /* that a held value, or the whole of this part, was read from */
    struct span bytes;
    const uint8_t *known; /* a mask for each byte; NULL if all are known */
    const uint8_t
        *synthetic;   /* for each byte, whether it is of a pointer without an address; or NULL */
    uint64_t address; /* if `in_memory` */
    struct span referent; /* the location of what such a pointer points at */
    uint64_t referent_offset;
    uint64_t register_number; /* if `in_register`; DWARF's */
    bool in_memory, in_register;
    bool is_packed;      /* a bit field, in the word at `address` */
    bool is_lazy;        /* in memory, and not read yet */
    bool is_located;     /* tells a value of no size from an absent one */
    bool is_unsaved;     /* a register that the frame's callees did not save */
    bool is_unavailable; /* what is not known of it is in a register that the core lacks */
};

struct values {
    const struct value *items;
    size_t count;
};

/* fetch.c */
struct value value_failure(struct frame_context *context, enum error_code code, const char *format,
                           ...) PRINTF_LIKE(3, 4);
#define value_error(context, ...) value_failure(context, ERROR_EXPRESSION, __VA_ARGS__)
struct value value_cancelled(void);
/* The error for a value that is needed and not known. */
struct value value_not_known(const struct value *value);
/* The error for the context's last read. */
struct value value_unreadable(struct frame_context *context);
struct value value_at(const struct type *type, uint64_t address);
/* A variable of the context's function or module. Arrays of variable length get theirs. */
struct value value_located(struct frame_context *context, struct span location,
                           const struct type *type);
/* The same, but of an array with a shape it gives the descriptor, for value_settle. */
struct value value_unsettled(struct frame_context *context, struct span location,
                             const struct type *type);
/* What a type's bound is the location of. */
struct value value_of_bound(struct frame_context *context, struct span location,
                            const struct type *type);
struct value value_of_number(struct frame_context *context, const struct type *type,
                             unsigned __int128 number);
/* The bytes are not copied. */
struct value value_of_bytes(const struct type *type, struct span bytes);
/* The same with a copy of them. */
struct value value_of_copy(struct frame_context *context, const struct type *type,
                           struct span bytes);
/* Reads it, if it is lazy. */
struct value value_fetch(struct frame_context *context, struct value value);

/* The type with the lengths that its arrays have in this call. */
const struct type *type_in_context(struct frame_context *context, const struct type *type);

/* Of a fetched value. */
bool value_is_known(const struct value *value);
bool value_is_absent(const struct value *value);
bool value_is_synthetic(const struct value *value);
unsigned __int128 value_bits(const struct value *value);
/* Fetches a scalar, and extends its sign if it has one. False unless every bit is known. */
bool value_number(struct frame_context *context, struct value value, __int128 *out);

/* encoding.c: numbers whose type is encoded. */
/* Between the bits as they lie in memory, lowest address first, and the number's own. */
unsigned __int128 decode_bits(const struct type *type, unsigned __int128 stored);
unsigned __int128 encode_bits(const struct type *type, unsigned __int128 number);
/* A fetched value as one of a type that is not encoded. Any other value is returned as it is. */
struct value value_decoded(struct frame_context *context, struct value value);

/* variable_size.c. A structure of variable size, with the size and offsets that it has here. */
const struct type *structure_in_context(struct frame_context *context, const struct type *type);

/* members.c */
/* What lies `offset` bytes into it. */
struct value value_part(struct value whole, const struct type *type, uint64_t offset);
/* One of type_members(object.type): a field, a bit field, a base, a static member or a variant. */
struct value value_member(struct frame_context *context, struct value object,
                          const struct member *member);
/* The variant that a Rust enum holds; NULL if it is none, or if its discriminant is not known. */
const struct member *value_variant(struct frame_context *context, struct value object);
/* A data member by name, in bases and nameless members too. False if there is none. */
bool value_find_member(struct frame_context *context, struct value object, const char *name,
                       struct value *out);
/* What a pointer or a reference points at. */
struct value value_dereference(struct frame_context *context, struct value pointer);

/* shape.c */
/* Follows the descriptor of an array that has a shape, and gives it the bounds that it has now. Any
 * other value is passed on. */
struct value value_settle(struct frame_context *context, struct value object);
/* The same for a member of that type. */
struct value value_shaped_member(struct frame_context *context, struct value object,
                                 const struct type *type, uint64_t offset);
/* Of an array's outermost dimension, counted from 0. */
struct value value_element(struct value array, uint64_t index);
/* Reads an object of any type that has a size, and packs elements that lie apart. */
bool read_elements(struct frame_context *context, const struct type *type, uint64_t address,
                   uint8_t *into);

/* dynamic.c */
/* The complete object that this one is part of. False if it has no virtual table, or if the class
 * that the table names is not found. */
bool value_dynamic(struct frame_context *context, struct value object, struct value *out);
/* The same for a pointer or a reference: one to the complete object. */
bool value_dynamic_pointer(struct frame_context *context, struct value pointer, struct value *out);
