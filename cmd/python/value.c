/* gdb.Value: making one, and the ways from one to another. */
#include "cmd/gdb/files.h"
#include "cmd/gdb/values.h"
#include "cmd/python/value_internal.h"

static PyTypeObject *value_class;

struct expression_scope python_operand_scope(void)
{
    struct debugger *debugger = python_debugger();
    const uint16_t language = debugger->language ?: debugger->frame_language;
    if (!debugger->program || !language)
        return debugger_scope(debugger);
    return (struct expression_scope){debugger->program, .language = language};
}

static PyObject *wrap(PyTypeObject *class, struct held_value *value)
{
    struct value_object *object = python_new(class);
    if (object)
        object->value = value;
    else
        value_release(value);
    return (PyObject *)object;
}

PyObject *python_value_new(struct held_value *value, const struct error *error)
{
    return value ? wrap(value_class, value) : python_raise(error);
}

bool python_is_value(PyObject *object)
{
    return PyObject_TypeCheck(object, value_class);
}

static struct held_value *from_integer(const struct expression_scope *scope, PyObject *object)
{
    int overflow;
    const long long number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow)
        return value_of_long(scope, (uint64_t)number, true);
    const uint64_t bits =
        overflow > 0 ? PyLong_AsUnsignedLongLong(object) : (uint64_t)PyLong_AsLongLong(object);
    return PyErr_Occurred() ? NULL : value_of_long(scope, bits, false);
}

struct held_value *python_to_value(PyObject *object)
{
    if (Py_TYPE(object) == value_class)
        return value_hold(held_of(object));
    const struct expression_scope scope = python_operand_scope();
    if (PyBool_Check(object))
        return value_of_truth(&scope, object == Py_True);
    if (PyLong_Check(object))
        return from_integer(&scope, object);
    if (PyFloat_Check(object))
        return value_of_double(PyFloat_AsDouble(object));
    if (PyUnicode_Check(object)) {
        AUTO_BUFFER text = {0};
        return python_append_text(object, &text) ? value_of_characters(&scope, buffer_span(&text))
                                                 : NULL;
    }
    if (python_is_value(object))
        return value_hold(held_of(object));
    if (python_lazy_string(object))
        return python_lazy_string_value(object);
    PyErr_Format(PyExc_TypeError, "Could not convert Python object: %S.", object);
    return NULL;
}

static struct held_value *from_buffer(PyObject *object, PyObject *type_object)
{
    if (!python_is_type(type_object)) {
        PyErr_SetString(PyExc_TypeError, "type argument must be a gdb.Type.");
        return NULL;
    }
    AUTO_OBJECT *view = PyMemoryView_FromObject(object);
    AUTO_OBJECT *bytes = view ? PyBytes_FromObject(view) : NULL;
    if (!bytes) {
        PyErr_SetString(PyExc_TypeError, "Object must support the python buffer protocol.");
        return NULL;
    }
    const struct expression_scope scope = python_operand_scope();
    const struct type *type = python_to_type(type_object);
    AUTO_ERROR error = {0};
    uint64_t size;
    if (!type_measure(scope.program, type, &size, &error))
        return python_raise(&error);
    if (size > (uint64_t)PyBytes_Size(bytes)) {
        PyErr_SetString(PyExc_ValueError, "Size of type is larger than that of buffer object.");
        return NULL;
    }
    return value_of_contents(&scope, type,
                             (struct span){(const uint8_t *)PyBytes_AsString(bytes), size});
}

/* A subclass need not call __init__, so every object starts with a value. */
static PyObject *value_new(PyTypeObject *class, PyObject *arguments, PyObject *keywords)
{
    (void)arguments;
    (void)keywords;
    return wrap(class, value_of_void());
}

static int value_init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *source, *type = Py_None;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O", KEYWORDS("val", "type"), &source,
                                     &type))
        return -1;
    struct held_value *value =
        type == Py_None ? python_to_value(source) : from_buffer(source, type);
    if (!value)
        return -1;
    struct value_object *object = (struct value_object *)self;
    value_release(object->value);
    object->value = value;
    Py_CLEAR(object->type);
    return 0;
}

static void value_dealloc(PyObject *self)
{
    struct value_object *object = (struct value_object *)self;
    value_release(object->value);
    Py_XDECREF(object->type);
    python_free(self);
}

bool python_fetch(PyObject *self)
{
    struct value_object *object = (struct value_object *)self;
    if (!value_is_lazy(object->value))
        return true;
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    struct held_value *read = value_read(&scope, object->value, &error);
    if (!read)
        return python_raise(&error);
    value_release(object->value);
    object->value = read;
    return true;
}

static PyObject *value_subscript(PyObject *self, PyObject *key)
{
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    if (PyUnicode_Check(key)) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        return name
                   ? python_value_new(value_get_member(&scope, held_of(self), name, &error), &error)
                   : NULL;
    }
    if (python_is_field(key)) {
        struct held_value *part = python_field_of_value(key, held_of(self));
        return part ? wrap(value_class, part) : NULL;
    }
    AUTO_VALUE *index = python_to_value(key);
    return index ? python_value_new(value_get_element(&scope, held_of(self), index, &error), &error)
                 : NULL;
}

static int refuse_assignment(NO_SELF, PyObject *key, PyObject *value)
{
    (void)key;
    (void)value;
    PyErr_SetString(PyExc_NotImplementedError,
                    "Setting of struct elements is not currently supported.");
    return -1;
}

static Py_ssize_t refuse_length(NO_SELF)
{
    PyErr_SetString(PyExc_NotImplementedError, "Invalid operation on gdb.Value.");
    return -1;
}

static PyObject *refuse_call(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)arguments;
    (void)keywords;
    if (value_describe(held_of(self)).kind != TYPE_FUNCTION)
        return PyErr_Format(PyExc_RuntimeError, "Value is not callable (not TYPE_CODE_FUNC).");
    return python_fail("You can't do that without a process to debug.");
}

static Py_hash_t value_hash(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)self >> 4);
}

static PyObject *follow(PyObject *self)
{
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    return python_value_new(value_get_target(&scope, held_of(self), &error), &error);
}

static PyObject *value_dereference(PyObject *self, NO_ARGUMENTS)
{
    if (value_describe(held_of(self)).kind == TYPE_REFERENCE)
        return python_fail("Attempt to take contents of a non-pointer value.");
    return follow(self);
}

static PyObject *value_referenced_value(PyObject *self, NO_ARGUMENTS)
{
    const enum type_kind kind = value_describe(held_of(self)).kind;
    if (kind != TYPE_POINTER && kind != TYPE_REFERENCE)
        return python_fail("Trying to get the referenced value from a value which is neither a "
                           "pointer nor a reference.");
    return follow(self);
}

static PyObject *converted(PyObject *self, enum conversion conversion, const struct type *type)
{
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    return python_value_new(value_convert(&scope, held_of(self), conversion, type, &error), &error);
}

static PyObject *cast_by(PyObject *self, enum conversion conversion, PyObject *type)
{
    if (!python_is_type(type))
        return PyErr_Format(PyExc_RuntimeError, "Argument must be a type.");
    return converted(self, conversion, python_to_type(type));
}

static PyObject *value_cast(PyObject *self, PyObject *type)
{
    return cast_by(self, CONVERT_AS_IN_C, type);
}

static PyObject *value_dynamic_cast(PyObject *self, PyObject *type)
{
    return cast_by(self, CONVERT_DYNAMICALLY, type);
}

static PyObject *value_reinterpret_cast(PyObject *self, PyObject *type)
{
    return cast_by(self, CONVERT_REINTERPRETING, type);
}

static PyObject *value_reference_value(PyObject *self, NO_ARGUMENTS)
{
    struct program *program = python_operand_scope().program;
    const struct type *type = type_without_typedefs(program, value_describe(held_of(self)).type);
    return converted(self, CONVERT_AS_IN_C, type_derive_reference(program, type));
}

static PyObject *value_const_value(PyObject *self, NO_ARGUMENTS)
{
    const struct type *type = value_describe(held_of(self)).type;
    return converted(self, CONVERT_TYPE_ONLY,
                     type_requalify(python_operand_scope().program, type, true, false));
}

static PyObject *value_fetch_lazy(PyObject *self, NO_ARGUMENTS)
{
    if (!python_fetch(self))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *get_type(PyObject *self, NO_CLOSURE)
{
    struct value_object *object = (struct value_object *)self;
    if (object->type)
        return python_hold(object->type);
    const struct expression_scope scope = python_operand_scope();
    size_t variant;
    object->type = python_type_new(value_describe(object->value).type);
    if (object->type && value_held_variant(&scope, object->value, &variant))
        ((struct type_object *)object->type)->variant = variant;
    return python_hold(object->type);
}

static PyObject *get_dynamic_type(PyObject *self, void *unused)
{
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    AUTO_VALUE *whole = value_complete_object(&scope, held_of(self), &error);
    if (error.code == ERROR_CANCELLED)
        return python_raise(&error);
    return whole ? python_type_new(value_describe(whole).type) : get_type(self, unused);
}

static PyObject *get_address(PyObject *self, NO_CLOSURE)
{
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    struct held_value *address = value_get_address(&scope, held_of(self), &error);
    if (!address && error.code != ERROR_CANCELLED)
        Py_RETURN_NONE;
    return python_value_new(address, &error);
}

static PyObject *get_is_optimized_out(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(value_is_optimized_out(held_of(self)));
}

static PyObject *get_is_lazy(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(value_is_lazy(held_of(self)));
}

static PyMethodDef methods[] = {
    {"cast", value_cast, METH_O, NULL},
    {"dynamic_cast", value_dynamic_cast, METH_O, NULL},
    {"reinterpret_cast", value_reinterpret_cast, METH_O, NULL},
    {"dereference", value_dereference, METH_NOARGS, NULL},
    {"referenced_value", value_referenced_value, METH_NOARGS, NULL},
    {"reference_value", value_reference_value, METH_NOARGS, NULL},
    {"const_value", value_const_value, METH_NOARGS, NULL},
    {"fetch_lazy", value_fetch_lazy, METH_NOARGS, NULL},
    {"string", WITH_KEYWORDS(python_value_string), NULL},
    {"lazy_string", WITH_KEYWORDS(python_value_lazy_string), NULL},
    {"format_string", WITH_KEYWORDS(python_value_format_string), NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {"type", .get = get_type},       {"dynamic_type", .get = get_dynamic_type},
    {"address", .get = get_address}, {"is_optimized_out", .get = get_is_optimized_out},
    {"is_lazy", .get = get_is_lazy}, {0},
};

bool python_add_values(PyObject *module)
{
    static const PyType_Slot own_slots[] = {
        {Py_tp_new, value_new},
        {Py_tp_init, value_init},
        {Py_tp_dealloc, value_dealloc},
        {Py_tp_hash, value_hash},
        {Py_tp_call, refuse_call},
        {Py_tp_str, python_value_str},
        {Py_mp_subscript, value_subscript},
        {Py_mp_ass_subscript, refuse_assignment},
        {Py_mp_length, refuse_length},
        {Py_tp_methods, methods},
        {Py_tp_getset, attributes},
    };
    ARRAY(PyType_Slot) slots = {0};
    for (size_t i = 0; i < COUNT_OF(own_slots); i++)
        array_push(&slots, own_slots[i]);
    for (const PyType_Slot *slot = python_number_slots; slot->slot; slot++)
        array_push(&slots, *slot);
    array_push(&slots, (PyType_Slot){0});
    value_class = python_add_type(module, &(PyType_Spec){"gdb.Value", sizeof(struct value_object),
                                                         0, Py_TPFLAGS_BASETYPE, slots.items});
    array_deinit(&slots);
    return value_class && python_add_lazy_strings(module) && python_add_kept_values(module);
}
