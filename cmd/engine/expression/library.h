/* An object of the C++ library, as expressions see it: its view, and what its class can do. */
#pragma once

#include "cmd/engine/expression/operations.h"
#include "cmd/engine/view/view.h"

enum library_trait {
    IS_SIZED = 1 << 0,   /* every container */
    IS_ORDERED = 1 << 1, /* it has a front and a back */
    IS_INDEXED = 1 << 2,
    IS_CONTIGUOUS = 1 << 3,
    IS_TEXT = 1 << 4,
    HAS_TOP_FIRST = 1 << 5,
    HAS_TOP_LAST = 1 << 6,
    HAS_KEYS = 1 << 7,
    IS_MAP = 1 << 8, /* with one value for a key */
    IS_SET = 1 << 9,
    IS_POINTER = 1 << 10,
    IS_OPTIONAL = 1 << 11,
    IS_ATOMIC = 1 << 12,
    IS_ITERATOR = 1 << 13,
    IS_HOLDER = 1 << 14,   /* Rust's Rc, Arc and cells */
    IS_MULTIPLE = 1 << 15, /* it may have a key several times */
    IS_HASHED = 1 << 16,
    HAS_USE_COUNT = 1 << 17,
};

struct library_object {
    const struct evaluator *evaluator;
    struct value value;
    unsigned traits;
    struct view view; /* empty if only a type is wanted */
};

/* library.c */
bool library_object_of(const struct evaluator *evaluator, struct value value,
                       struct library_object *out);
/* The error for an object whose view has a problem. */
struct value library_damage(const struct library_object *object);
/* Why an object of a known class has no view. */
struct value library_unreadable(const struct evaluator *evaluator, struct value value);
/* Where only a type is wanted: a value whose type is one of the template's arguments. */
struct value library_placeholder(const struct library_object *object, size_t argument);
/* The name of the standard function object that compares a map's or a set's keys, such as
 * "std::less<int>". NULL if it is the program's own, or is not known. */
const char *library_comparison(const struct library_object *object);
/* False if it is no method that fastbt answers. */
bool call_library_method(const struct evaluator *evaluator, struct value value, const char *name,
                         struct values arguments, struct value *out);
/* Strings and smart pointers have an == that fastbt answers. */
bool has_library_equality(const struct type *type);
struct value compare_library_objects(const struct evaluator *evaluator, struct value left,
                                     struct value right);

/* rust_library.c: by a type's name; 0 for one outside the library. */
unsigned rust_traits(const char *name);

/* container.c */
bool call_on_container(const struct library_object *object, const char *name,
                       struct values arguments, struct value *out);

/* call.c: whether two strings, of the library or of C, are equal. */
struct value compare_texts(const struct evaluator *evaluator, struct value left,
                           struct value right);
