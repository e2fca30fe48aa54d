/* gdb.Type, and the TYPE_CODE_ constants. */
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"
#include "cmd/python/value_internal.h"

/* In the order of gdb 13's numbers, which start at 1. */
/* clang-format off */
#define EACH_CODE(X) \
    X(PTR) X(ARRAY) X(STRUCT) X(UNION) X(ENUM) X(FLAGS) X(FUNC) \
    X(INT) X(FLT) X(VOID) X(SET) X(RANGE) X(STRING) X(ERROR) \
    X(METHOD) X(METHODPTR) X(MEMBERPTR) X(REF) X(RVALUE_REF) X(CHAR) X(BOOL) \
    X(COMPLEX) X(TYPEDEF) X(NAMESPACE) X(DECFLOAT) X(MODULE) X(INTERNAL_FUNCTION) X(XMETHOD) \
    X(FIXED_POINT) X(NAMELIST)
/* clang-format on */
#define AS_ENUMERATOR(name) CODE_##name,
#define AS_NAME(name) "TYPE_CODE_" #name,

enum type_code { CODE_NONE, EACH_CODE(AS_ENUMERATOR) };

static PyTypeObject *type_class;

static struct type_object *object_of(PyObject *self)
{
    return (struct type_object *)self;
}

static const struct type *type_of(PyObject *self)
{
    return object_of(self)->type;
}

static struct program *present_program(void)
{
    return python_operand_scope().program;
}

PyObject *python_type_new(const struct type *type)
{
    struct type_object *object = python_new(type_class);
    if (!object)
        return NULL;
    type_hold(type);
    object->type = type;
    object->variant = ANY_VARIANT;
    return (PyObject *)object;
}

PyObject *python_range_new(const struct type *array)
{
    PyObject *range = python_type_new(array);
    if (range)
        object_of(range)->is_range = true;
    return range;
}

bool python_is_type(PyObject *object)
{
    return Py_TYPE(object) == type_class;
}

const struct type *python_to_type(PyObject *object)
{
    if (python_is_type(object))
        return type_of(object);
    PyErr_SetString(PyExc_TypeError, "The argument must be a gdb.Type.");
    return NULL;
}

static void type_dealloc(PyObject *self)
{
    type_release(type_of(self));
    python_free(self);
}

static enum type_code code_of(const struct type_facts *facts)
{
    static const enum type_code codes[] = {
        [TYPE_UNKNOWN] = CODE_ERROR,
        [TYPE_VOID] = CODE_VOID,
        [TYPE_INTEGER] = CODE_INT,
        [TYPE_BOOLEAN] = CODE_BOOL,
        [TYPE_CHARACTER] = CODE_INT,
        [TYPE_FLOAT] = CODE_FLT,
        [TYPE_COMPLEX] = CODE_COMPLEX,
        [TYPE_ENUMERATION] = CODE_ENUM,
        [TYPE_POINTER] = CODE_PTR,
        [TYPE_REFERENCE] = CODE_REF,
        [TYPE_MEMBER_POINTER] = CODE_MEMBERPTR,
        [TYPE_METHOD_POINTER] = CODE_METHODPTR,
        [TYPE_FUNCTION] = CODE_FUNC,
        [TYPE_TYPEDEF] = CODE_TYPEDEF,
        [TYPE_STRUCTURE] = CODE_STRUCT,
        [TYPE_UNION] = CODE_UNION,
        [TYPE_ARRAY] = CODE_ARRAY,
    };
    if (facts->is_namespace)
        return CODE_NAMESPACE;
    if (facts->is_flags)
        return CODE_FLAGS;
    if (facts->is_method)
        return CODE_METHOD;
    if (facts->is_unicode)
        return CODE_CHAR;
    if (facts->kind == TYPE_REFERENCE && facts->is_rvalue)
        return CODE_RVALUE_REF;
    if (facts->kind == TYPE_FLOAT && facts->is_decimal)
        return CODE_DECFLOAT;
    return (size_t)facts->kind < COUNT_OF(codes) ? codes[facts->kind] : CODE_ERROR;
}

static PyObject *get_code(PyObject *self, NO_CLOSURE)
{
    const struct type_facts facts = type_describe(type_of(self));
    return PyLong_FromLong(object_of(self)->is_range ? CODE_RANGE : code_of(&facts));
}

static PyObject *get_name(PyObject *self, NO_CLOSURE)
{
    return python_string(type_describe(type_of(self)).name);
}

static PyObject *get_tag(PyObject *self, NO_CLOSURE)
{
    const struct type_facts facts = type_describe(type_of(self));
    const bool has_tag =
        facts.kind == TYPE_STRUCTURE || facts.kind == TYPE_UNION || facts.kind == TYPE_ENUMERATION;
    return python_string(has_tag ? facts.name : NULL);
}

static PyObject *get_sizeof(PyObject *self, NO_CLOSURE)
{
    AUTO_ERROR error = {0};
    uint64_t size;
    if (!type_measure(present_program(), type_of(self), &size, &error))
        return python_raise(&error);
    return PyLong_FromUnsignedLongLong(size);
}

static PyObject *get_alignof(PyObject *self, NO_CLOSURE)
{
    AUTO_ERROR error = {0};
    uint64_t alignment;
    if (!type_measure_alignment(present_program(), type_of(self), &alignment, &error))
        return python_raise(&error);
    return PyLong_FromUnsignedLongLong(alignment);
}

static PyObject *get_dynamic(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(type_describe(type_of(self)).is_dynamic);
}

static bool is_scalar(PyObject *self)
{
    return !type_kind_is_aggregate(type_kind_of(type_strip(type_of(self))));
}

static PyObject *get_is_scalar(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(is_scalar(self));
}

static PyObject *get_is_signed(PyObject *self, NO_CLOSURE)
{
    if (!is_scalar(self))
        return PyErr_Format(PyExc_ValueError, "Type must be a scalar type");
    const struct type_facts facts = type_describe(type_strip(type_of(self)));
    return PyBool_FromLong(facts.is_signed || facts.kind == TYPE_FLOAT ||
                           facts.kind == TYPE_COMPLEX);
}

static PyObject *get_objfile(PyObject *self, NO_CLOSURE)
{
    uint64_t address;
    struct module_id module;
    if (!type_module_address(present_program(), type_of(self), &address) ||
        !module_id_at(present_program(), address, &module, NULL))
        Py_RETURN_NONE;
    return python_call("gdb._objfiles", "describing_objfile", "(N)", python_module_new(module));
}

static PyObject *type_str(PyObject *self)
{
    if (object_of(self)->is_range)
        return python_string("<range type>");
    const struct expression_scope scope = debugger_scope(python_debugger());
    AUTO_BUFFER name = {0};
    AUTO_ERROR error = {0};
    if (!type_append_name(scope.program, type_of(self),
                          &(struct type_options){.language = scope.language}, &name, &error))
        return python_raise(&error);
    return python_string_of(buffer_span(&name));
}

static PyObject *type_compare(PyObject *self, PyObject *other, int comparison)
{
    if (!python_is_type(other) || (comparison != Py_EQ && comparison != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    const bool is_same = object_of(self)->is_range == object_of(other)->is_range &&
                         types_are_same(type_of(self), type_of(other));
    return PyBool_FromLong(is_same == (comparison == Py_EQ));
}

static int type_truth(NO_SELF)
{
    return 1;
}

/* Another spelling of the same type, which shows the same variant. */
static PyObject *respelled(PyObject *self, const struct type *type)
{
    if (type == type_of(self) || object_of(self)->is_range)
        return python_hold(self);
    PyObject *other = python_type_new(type);
    if (other)
        object_of(other)->variant = object_of(self)->variant;
    return other;
}

static PyObject *type_strip_typedefs(PyObject *self, NO_ARGUMENTS)
{
    return respelled(self, type_without_typedefs(present_program(), type_of(self)));
}

static PyObject *type_without_qualifiers(PyObject *self, NO_ARGUMENTS)
{
    return respelled(self, type_unqualified(type_of(self)));
}

static PyObject *type_const(PyObject *self, NO_ARGUMENTS)
{
    return respelled(self, type_requalify(present_program(), type_of(self), true, false));
}

static PyObject *type_volatile(PyObject *self, NO_ARGUMENTS)
{
    return respelled(self, type_requalify(present_program(), type_of(self), false, true));
}

static PyObject *type_pointer(PyObject *self, NO_ARGUMENTS)
{
    return python_type_new(type_derive_pointer(present_program(), type_of(self)));
}

static PyObject *type_reference(PyObject *self, NO_ARGUMENTS)
{
    return python_type_new(type_derive_reference(present_program(), type_of(self)));
}

/* The arguments are the last index, or the first and the last. */
static PyObject *array_of(PyObject *self, PyObject *arguments, bool is_vector)
{
    long long first, second = 0;
    if (!PyArg_ParseTuple(arguments, "L|L", &first, &second))
        return NULL;
    const bool has_both = PyTuple_Size(arguments) == 2;
    const long long low = has_both ? first : 0, high = has_both ? second : first;
    if ((__int128)high + 1 < low)
        return PyErr_Format(PyExc_ValueError, "Array length must not be negative");
    const uint64_t length = (uint64_t)high - (uint64_t)low + 1;
    return python_type_new(
        type_derive_array(present_program(), type_of(self), low, length, is_vector));
}

static PyObject *type_array(PyObject *self, PyObject *arguments)
{
    return array_of(self, arguments, false);
}

static PyObject *type_vector(PyObject *self, PyObject *arguments)
{
    return array_of(self, arguments, true);
}

static PyObject *type_get_target(PyObject *self, NO_ARGUMENTS)
{
    if (object_of(self)->is_range)
        return python_call("_gdb", "lookup_type", "(s)", "unsigned long");
    const struct type *target = type_describe(type_of(self)).target;
    return target ? python_type_new(target)
                  : PyErr_Format(PyExc_RuntimeError, "Type does not have a target.");
}

static PyObject *type_range(PyObject *self, NO_ARGUMENTS)
{
    const struct type_facts facts = type_describe(type_of(self));
    if (facts.kind != TYPE_ARRAY)
        return PyErr_Format(PyExc_RuntimeError, "This type does not have a range.");
    return Py_BuildValue("(LL)", (long long)facts.low,
                         facts.has_bounds ? (long long)facts.high : 0LL);
}

static PyObject *type_get_template_argument(PyObject *self, PyObject *arguments)
{
    int index;
    PyObject *block;
    if (!PyArg_ParseTuple(arguments, "i|O", &index, &block))
        return NULL;
    if (index < 0)
        return PyErr_Format(PyExc_RuntimeError, "Template argument number must be non-negative");
    const struct expression_scope scope = debugger_scope(python_debugger());
    AUTO_ERROR error = {0};
    bool is_type;
    AUTO_VALUE *argument =
        type_template_argument(&scope, type_of(self), (size_t)index, &is_type, &error);
    if (!argument && error.code == ERROR_NOT_FOUND)
        return PyErr_Format(PyExc_RuntimeError, "%s", error.message);
    if (argument && is_type)
        return python_type_new(value_describe(argument).type);
    return python_value_new(value_hold(argument), &error);
}

static PyObject *type_optimized_out(PyObject *self, NO_ARGUMENTS)
{
    const struct expression_scope scope = python_operand_scope();
    return python_value_new(value_of_absent(&scope, type_of(self)), NULL);
}

static PyObject *type_get(PyObject *self, PyObject *arguments)
{
    PyObject *key, *fallback = Py_None;
    if (!PyArg_ParseTuple(arguments, "O|O", &key, &fallback))
        return NULL;
    PyObject *field = python_type_subscript(self, key);
    if (field || !PyErr_ExceptionMatches(PyExc_KeyError))
        return field;
    PyErr_Clear();
    return python_hold(fallback);
}

static PyObject *type_has_key(PyObject *self, PyObject *key)
{
    AUTO_OBJECT *field = python_type_subscript(self, key);
    if (!field && !PyErr_ExceptionMatches(PyExc_KeyError))
        return NULL;
    PyErr_Clear();
    return PyBool_FromLong(field != NULL);
}

#define ITERATOR(name, list)                                                                       \
    static PyObject *name(PyObject *self, PyObject *unused)                                        \
    {                                                                                              \
        AUTO_OBJECT *all = list(self, unused);                                                     \
        return all ? PyObject_GetIter(all) : NULL;                                                 \
    }

ITERATOR(type_iterkeys, python_type_keys)
ITERATOR(type_itervalues, python_type_values)
ITERATOR(type_iteritems, python_type_items)

static PyObject *type_iterate(PyObject *self)
{
    return type_iterkeys(self, NULL);
}

static PyMethodDef methods[] = {
    {"strip_typedefs", type_strip_typedefs, METH_NOARGS, NULL},
    {"unqualified", type_without_qualifiers, METH_NOARGS, NULL},
    {"const", type_const, METH_NOARGS, NULL},
    {"volatile", type_volatile, METH_NOARGS, NULL},
    {"pointer", type_pointer, METH_NOARGS, NULL},
    {"reference", type_reference, METH_NOARGS, NULL},
    {"array", type_array, METH_VARARGS, NULL},
    {"vector", type_vector, METH_VARARGS, NULL},
    {"target", type_get_target, METH_NOARGS, NULL},
    {"range", type_range, METH_NOARGS, NULL},
    {"template_argument", type_get_template_argument, METH_VARARGS, NULL},
    {"optimized_out", type_optimized_out, METH_NOARGS, NULL},
    {"fields", python_type_fields, METH_NOARGS, NULL},
    {"keys", python_type_keys, METH_NOARGS, NULL},
    {"values", python_type_values, METH_NOARGS, NULL},
    {"items", python_type_items, METH_NOARGS, NULL},
    {"iterkeys", type_iterkeys, METH_NOARGS, NULL},
    {"itervalues", type_itervalues, METH_NOARGS, NULL},
    {"iteritems", type_iteritems, METH_NOARGS, NULL},
    {"get", type_get, METH_VARARGS, NULL},
    {"has_key", type_has_key, METH_O, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {"code", .get = get_code},
    {"name", .get = get_name},
    {"tag", .get = get_tag},
    {"sizeof", .get = get_sizeof},
    {"alignof", .get = get_alignof},
    {"dynamic", .get = get_dynamic},
    {"is_scalar", .get = get_is_scalar},
    {"objfile", .get = get_objfile},
    {"is_signed", .get = get_is_signed},
    {0},
};

static bool add_codes(PyObject *module)
{
    static const char *const names[] = {EACH_CODE(AS_NAME)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (PyModule_AddIntConstant(module, names[i], (long)i + 1) < 0)
            return false;
    return PyModule_AddIntConstant(module, "TYPE_CODE_BITSTRING", -1) == 0;
}

bool python_add_types(PyObject *module)
{
    PyType_Slot slots[] = {
        {Py_tp_dealloc, type_dealloc},      {Py_tp_str, type_str},
        {Py_tp_richcompare, type_compare},  {Py_tp_iter, type_iterate},
        {Py_nb_bool, type_truth},           {Py_mp_subscript, python_type_subscript},
        {Py_mp_length, python_type_length}, {Py_tp_methods, methods},
        {Py_tp_getset, attributes},         {0},
    };
    type_class = python_add_type(
        module, &(PyType_Spec){"gdb.Type", sizeof(struct type_object), 0, 0, slots});
    return type_class && add_codes(module) && python_add_fields(module) &&
           python_add_type_lookup(module);
}
