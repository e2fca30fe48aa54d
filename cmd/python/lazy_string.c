/* gdb.LazyString: text in memory, of which only as much is read as is printed. */
#include "cmd/python/value_internal.h"

struct lazy_string_object {
    PyObject ob_base;
    struct lazy_string string;
    struct held_value *source; /* tells which core the text lies in */
    char *encoding;
};

static PyTypeObject *lazy_string_class;

const struct lazy_string *python_lazy_string(PyObject *object)
{
    return Py_TYPE(object) == lazy_string_class ? &((struct lazy_string_object *)object)->string
                                                : NULL;
}

static const struct type *array_like(const struct type *type, int64_t length)
{
    return type_derive_array(python_operand_scope().program, type_target(type_strip(type)), 0,
                             (uint64_t)length, false);
}

/* An array gives its own length, unless a shorter one is asked for. */
static bool fit_to_array(struct lazy_string *string)
{
    const struct type_facts array = type_describe(type_strip(string->type));
    const int64_t length = (int64_t)((uint64_t)array.high - (uint64_t)array.low + 1);
    if (string->length == -1) {
        string->length = array.has_bounds ? length : -1;
        return true;
    }
    if (array.has_bounds && string->length > length)
        return python_fail("Length is larger than array size.");
    if (!array.has_bounds || string->length != length)
        string->type = array_like(string->type, string->length);
    return true;
}

static bool locate(struct held_value *value, struct lazy_string *string)
{
    const struct value_facts facts = value_describe(value);
    string->type = facts.type;
    string->address = facts.in_memory ? facts.address : 0;
    if (facts.kind == TYPE_ARRAY)
        return fit_to_array(string);
    if (facts.kind != TYPE_POINTER)
        return python_fail("Cannot make lazy string from this object");
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    unsigned __int128 bits;
    if (!value_to_bits(&scope, value, &bits, &(bool){false}, &error))
        return python_raise(&error);
    string->address = (uint64_t)bits;
    return true;
}

PyObject *python_value_lazy_string(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    const char *encoding = "";
    long long length = -1;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|sL", KEYWORDS("encoding", "length"),
                                     &encoding, &length))
        return NULL;
    if (length < -1)
        return PyErr_Format(PyExc_ValueError, "Invalid length.");
    struct lazy_string string = {.length = length};
    if (!locate(held_of(self), &string))
        return NULL;
    if (!string.address && string.length)
        return PyErr_Format(python_memory_error,
                            "Cannot create a lazy string with address 0x0, and a non-zero length.");
    struct lazy_string_object *object = python_new(lazy_string_class);
    if (!object)
        return NULL;
    type_hold(string.type);
    object->source = value_hold(held_of(self));
    object->encoding = *encoding ? string_format("%s", encoding) : NULL;
    string.encoding = object->encoding;
    object->string = string;
    return (PyObject *)object;
}

static void lazy_string_dealloc(PyObject *self)
{
    struct lazy_string_object *object = (struct lazy_string_object *)self;
    type_release(object->string.type);
    value_release(object->source);
    free(object->encoding);
    python_free(self);
}

struct held_value *python_lazy_string_value(PyObject *self)
{
    const struct lazy_string_object *object = (struct lazy_string_object *)self;
    const struct lazy_string *string = &object->string;
    if (!string->address) {
        PyErr_SetString(python_memory_error, "Cannot create a value from NULL.");
        return NULL;
    }
    if (string->length == -1)
        return value_hold(object->source);
    const bool is_array = type_kind_of(type_strip(string->type)) == TYPE_ARRAY;
    const struct expression_scope scope = python_operand_scope();
    return value_beside(&scope, object->source,
                        is_array ? string->type : array_like(string->type, string->length),
                        string->address);
}

static PyObject *lazy_string_value(PyObject *self, NO_ARGUMENTS)
{
    struct held_value *value = python_lazy_string_value(self);
    return value ? python_value_new(value, NULL) : NULL;
}

static PyObject *get_address(PyObject *self, NO_CLOSURE)
{
    return PyLong_FromUnsignedLongLong(python_lazy_string(self)->address);
}

static PyObject *get_length(PyObject *self, NO_CLOSURE)
{
    return PyLong_FromLongLong(python_lazy_string(self)->length);
}

static PyObject *get_encoding(PyObject *self, NO_CLOSURE)
{
    return python_string(python_lazy_string(self)->encoding);
}

static PyObject *get_type(PyObject *self, NO_CLOSURE)
{
    return python_type_new(python_lazy_string(self)->type);
}

bool python_add_lazy_strings(PyObject *module)
{
    static PyMethodDef methods[] = {{"value", lazy_string_value, METH_NOARGS, NULL}, {0}};
    static PyGetSetDef attributes[] = {
        {"address", .get = get_address},
        {"length", .get = get_length},
        {"encoding", .get = get_encoding},
        {"type", .get = get_type},
        {0},
    };
    PyType_Slot slots[] = {{Py_tp_dealloc, lazy_string_dealloc},
                           {Py_tp_methods, methods},
                           {Py_tp_getset, attributes},
                           {0}};
    lazy_string_class = python_add_type(
        module, &(PyType_Spec){"gdb.LazyString", sizeof(struct lazy_string_object), 0, 0, slots});
    return lazy_string_class;
}
