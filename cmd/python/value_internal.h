/* What the files of gdb.Value, gdb.Type and gdb.Field share. */
#pragma once

#include "cmd/engine/type_parts.h"
#include "cmd/engine/value_parts.h"
#include "cmd/python/value.h"

/* value.c */

struct value_object {
    PyObject ob_base;
    struct held_value *value;
    PyObject *type; /* made when it is first wanted */
};

static inline struct held_value *held_of(PyObject *value)
{
    return ((struct value_object *)value)->value;
}

/* The program and the language, which is all that value_parts.h needs, and costs far less than a
 * whole scope. */
struct expression_scope python_operand_scope(void);
/* Reads a gdb.Value that is lazy. */
bool python_fetch(PyObject *value);

/* value_number.c: the slots of its operators, ending in a zeroed one. */
extern const PyType_Slot python_number_slots[];

/* value_text.c */
PyObject *python_value_str(PyObject *self);
PyObject *python_value_format_string(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *python_value_string(PyObject *self, PyObject *arguments, PyObject *keywords);

/* lazy_string.c */
bool python_add_lazy_strings(PyObject *module);
PyObject *python_value_lazy_string(PyObject *self, PyObject *arguments, PyObject *keywords);
/* A new hold on what a gdb.LazyString's `value` gives. */
struct held_value *python_lazy_string_value(PyObject *self);

/* kept.c: parse_and_eval, the history and convenience variables. */
bool python_add_kept_values(PyObject *module);

/* type.c */

#define ANY_VARIANT SIZE_MAX

struct type_object {
    PyObject ob_base;
    const struct type *type;
    size_t variant; /* the one that a Rust enum's value holds, which is all that its type shows */
    bool is_range;  /* it stands for the indexes of `type`, an array */
};

bool python_is_type(PyObject *object);
/* The gdb.Type of the indexes of an array. */
PyObject *python_range_new(const struct type *array);

/* field.c: gdb.Field, and a gdb.Type as a mapping of them. */

bool python_add_fields(PyObject *module);
bool python_is_field(PyObject *object);
/* The part of a value that a gdb.Field names. */
struct held_value *python_field_of_value(PyObject *self, struct held_value *object);

PyObject *python_type_fields(PyObject *self, PyObject *unused);
PyObject *python_type_keys(PyObject *self, NO_ARGUMENTS);
PyObject *python_type_items(PyObject *self, NO_ARGUMENTS);
PyObject *python_type_values(PyObject *self, NO_ARGUMENTS);
PyObject *python_type_subscript(PyObject *self, PyObject *key);
Py_ssize_t python_type_length(PyObject *self);

/* type_lookup.c */
bool python_add_type_lookup(PyObject *module);
