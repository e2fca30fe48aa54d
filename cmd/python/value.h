/* gdb.Value and gdb.Type: a script's holds on the engine's values and types. A function that fails
 * returns NULL or false with an exception set. */
#pragma once

#include "cmd/engine/type.h"
#include "cmd/engine/value.h"
#include "cmd/python/module.h"

/* Takes over the caller's hold. NULL raises `error`. */
PyObject *python_value_new(struct held_value *value, const struct error *error);
bool python_is_value(PyObject *object);
/* A new hold on a gdb.Value, or on what gdb makes of a bool, an int, a float, a str or a
 * LazyString. */
struct held_value *python_to_value(PyObject *object);

/* Holds the type for itself. */
PyObject *python_type_new(const struct type *type);
/* It lasts as long as the object. */
const struct type *python_to_type(PyObject *object);

/* What a gdb.LazyString stands for. */
struct lazy_string {
    uint64_t address;
    int64_t length;          /* in characters; -1 if a null one ends it */
    const struct type *type; /* a pointer or an array, whose target is the character */
    const char *encoding;    /* or NULL */
};

/* NULL, without an exception, for any other object. It lasts as long as the object. */
const struct lazy_string *python_lazy_string(PyObject *object);
