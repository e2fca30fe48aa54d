/* A path is an expression of the source that leads to a value: a variable, and then members,
 * elements and pointers. This part finds the steps that an offset stands for, by types alone. */
#pragma once

#include "cmd/engine/value/type.h"

enum wanted {
    WANT_POINTER,
    WANT_INTEGER,
    WANT_ARRAY, /* that the first index runs over */
};

enum path_kind {
    PATH_PLAIN,
    PATH_DATA,  /* the text names a container, and the value points to its first element */
    PATH_TABLE, /* the value is the vtable pointer of the object that the text names */
    PATH_CALL,  /* the text is a call, whose type is not known */
};

struct path {
    const char *text;
    const struct type *type;
    enum path_kind kind;
    bool has_run_data;
    bool has_steps; /* it is more than a variable */
};

struct subscript {
    int64_t stride;
    const char *name; /* NULL if it has none */
    bool has_value;
    int64_t value;
};

/* An offset into an object, and what should lie there. */
struct selection {
    int64_t offset;
    struct subscript subscripts[2];
    size_t subscript_count;
    enum wanted wanted;
    uint8_t size;
    bool is_rust;
    struct arena *arena;
    int64_t *budget;
};

/* Both are false unless exactly one part of the object is what is wanted. */
bool path_into_object(const struct path *object, struct selection selection, struct path *out);
bool path_through_pointer(const struct path *pointer, struct selection selection, struct path *out);
bool path_is_reference(const struct path *path);
