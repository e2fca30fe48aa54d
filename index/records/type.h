/* A type, reduced to what printing a value of it takes. Typedefs and qualifiers are gone.
 *
 * In an ordinary record an aggregate is only a size, and a pointer has a target only if that is
 * text or a function. A detailed record has the members too. */
#pragma once

#include "index/records/pool.h"

enum type_kind {
    TYPE_UNKNOWN,
    TYPE_INTEGER,
    TYPE_BOOLEAN,
    TYPE_CHARACTER, /* `number` is the letter before its quotes, or 0 */
    TYPE_FLOAT,
    TYPE_COMPLEX,
    TYPE_ENUMERATION, /* `name` is what goes before each member's name */
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_MEMBER_POINTER, /* the members are those that it can point at */
    TYPE_METHOD_POINTER, /* `name` is the type in C++; the members are the virtual methods */
    TYPE_FUNCTION,
    TYPE_STRUCTURE,
    TYPE_UNION,
    TYPE_ARRAY,    /* of `number` elements, plus the value at `bound` if that is not empty */
    TYPE_VARIANTS, /* a Rust enum: the member marked as the discriminant selects one of the rest */
};

enum type_flags {
    TYPE_IS_SIGNED = 1,
    TYPE_IS_INCOMPLETE = 2,
    TYPE_IS_VECTOR = 4,
    TYPE_IS_BRAIN_FLOAT = 16, /* 2 bytes with a float's exponent, rather than IEEE's half */
    TYPE_IS_QUAD = 8,         /* a 16-byte float in IEEE's format rather than the x87's */
};

struct type {
    enum type_kind kind;
    uint32_t flags;
    uint64_t size, number;
    pool_id name, target;
    struct span bound; /* a location */
    struct span members;
};

enum member_kind {
    MEMBER_FIELD,
    MEMBER_BASE,
    MEMBER_VIRTUAL_BASE, /* `location` computes its address from the object's */
    MEMBER_STATIC,       /* at `location`; or if that is empty, at the ELF symbol `number` names */
    MEMBER_DISCRIMINANT,
    MEMBER_DEFAULT_VARIANT,
};

struct member {
    enum member_kind kind;
    pool_id name, type;
    int64_t number; /* a field's offset in bits, an enumerator's value, a variant's discriminant */
    uint64_t bit_size;
    struct span location; /* or the bytes of a constant that is too wide for `number` */
};

struct type type_get(const struct pool *pool, pool_id id);
bool type_next_member(struct cursor *members, struct member *out);
/* Whether an enumerator or a variant has that value, in a type of `size` bytes. */
bool member_has_value(const struct member *member, unsigned __int128 value, uint64_t size,
                      bool is_signed);
pool_id type_add(struct pool *pool, const struct type *type);
void member_write(const struct member *member, struct buffer *out);

static inline bool type_is_aggregate(const struct type *type)
{
    return type->kind >= TYPE_STRUCTURE;
}
