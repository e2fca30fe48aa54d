/* The kinds of types, as both the pool and the engine's users know them. */
#pragma once

#include <stdbool.h>

enum type_kind {
    TYPE_UNKNOWN,
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_BOOLEAN,
    TYPE_CHARACTER, /* `number` is the letter before its quotes, or 0 */
    TYPE_FLOAT,
    TYPE_COMPLEX,
    TYPE_ENUMERATION, /* `target` is the underlying type, where DWARF names one */
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_MEMBER_POINTER, /* to a `target` in the class `owner` */
    TYPE_METHOD_POINTER, /* likewise */
    TYPE_FUNCTION,       /* returns `target`; the members are its parameters */
    TYPE_TYPEDEF,
    TYPE_QUALIFIED, /* `target` with the one qualifier in `flags` */
    TYPE_STRUCTURE,
    TYPE_UNION,
    TYPE_ARRAY, /* of `number` elements, plus the value at `bound`; or `bound` is a shape */
};

static inline bool type_kind_is_aggregate(enum type_kind kind)
{
    return kind >= TYPE_STRUCTURE;
}
