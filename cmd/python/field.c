/* gdb.Field, and a gdb.Type as a mapping from names to fields. */
#include "cmd/python/value_internal.h"

struct field_object {
    PyObject ob_base;
    PyObject *parent; /* a gdb.Type, which keeps the facts alive */
    size_t index;
    struct field_facts facts;
    bool is_range; /* the one field of an array */
};

static PyTypeObject *field_class;

static const struct field_object *object_of(PyObject *self)
{
    return (struct field_object *)self;
}

static const struct type *type_of(PyObject *type)
{
    return ((struct type_object *)type)->type;
}

bool python_is_field(PyObject *object)
{
    return Py_TYPE(object) == field_class;
}

static struct field_object *field_new(PyObject *parent, size_t index, struct field_facts facts)
{
    struct field_object *field = python_new(field_class);
    if (field) {
        field->parent = python_hold(parent);
        field->index = index;
        field->facts = facts;
    }
    return field;
}

static void field_dealloc(PyObject *self)
{
    Py_DECREF(object_of(self)->parent);
    python_free(self);
}

static PyObject *name_of(const struct field_facts *facts)
{
    if (!facts->name || !facts->prefix)
        return python_string(facts->name);
    AUTO_FREE char *name = string_format("%s%s", facts->prefix, facts->name);
    return python_string(name);
}

static PyObject *get_name(PyObject *self, NO_CLOSURE)
{
    return name_of(&object_of(self)->facts);
}

static PyObject *get_type(PyObject *self, NO_CLOSURE)
{
    const struct field_object *field = object_of(self);
    if (field->is_range)
        return python_range_new(type_of(field->parent));
    return field->facts.type ? python_type_new(field->facts.type) : python_hold(Py_None);
}

static PyObject *get_parent_type(PyObject *self, NO_CLOSURE)
{
    return python_hold(object_of(self)->parent);
}

static PyObject *no_attribute(const char *name)
{
    return PyErr_Format(PyExc_AttributeError, "'gdb.Field' object has no attribute '%s'", name);
}

/* Scripts know a static member by its lack of this. */
static PyObject *get_bitpos(PyObject *self, NO_CLOSURE)
{
    const struct field_facts *facts = &object_of(self)->facts;
    if (facts->kind == FIELD_STATIC || facts->kind == FIELD_ENUMERATOR)
        return no_attribute("bitpos");
    return facts->has_offset ? PyLong_FromUnsignedLongLong(facts->bit_offset)
                             : python_hold(Py_None);
}

static PyObject *get_enumval(PyObject *self, NO_CLOSURE)
{
    const struct field_facts *facts = &object_of(self)->facts;
    return facts->kind == FIELD_ENUMERATOR ? PyLong_FromLongLong(facts->number)
                                           : no_attribute("enumval");
}

static PyObject *get_bitsize(PyObject *self, NO_CLOSURE)
{
    return PyLong_FromUnsignedLongLong(object_of(self)->facts.bit_size);
}

static PyObject *get_artificial(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(object_of(self)->facts.is_artificial);
}

static PyObject *get_is_base_class(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(object_of(self)->facts.kind == FIELD_BASE);
}

static PyObject *get_dictionary(PyObject *self, void *unused);

static PyGetSetDef attributes[] = {
    {"parent_type", .get = get_parent_type}, {"bitpos", .get = get_bitpos},
    {"enumval", .get = get_enumval},         {"name", .get = get_name},
    {"artificial", .get = get_artificial},   {"is_base_class", .get = get_is_base_class},
    {"bitsize", .get = get_bitsize},         {"type", .get = get_type},
    {"__dict__", .get = get_dictionary},     {0},
};

static PyObject *get_dictionary(PyObject *self, void *unused)
{
    AUTO_OBJECT *all = PyDict_New();
    for (const PyGetSetDef *each = attributes; all && each->get != get_dictionary; each++) {
        AUTO_OBJECT *value = each->get(self, unused);
        if (!value)
            PyErr_Clear();
        else if (PyDict_SetItemString(all, each->name, value) < 0)
            return NULL;
    }
    return python_hold(all);
}

static const struct type *without_indirection(const struct type *type)
{
    for (;;) {
        const struct type *stripped = type_strip(type);
        if (type_kind_of(stripped) != TYPE_POINTER && type_kind_of(stripped) != TYPE_REFERENCE)
            return type;
        type = type_target(stripped);
    }
}

/* The gdb.Type that has the fields, which a pointer or a reference may lead to, and their number.
 */
static PyObject *find_parent(PyObject *self, size_t *count)
{
    struct program *program = python_operand_scope().program;
    const struct type *type = type_without_typedefs(program, without_indirection(type_of(self)));
    const enum type_kind kind = type_kind_of(type_strip(type));
    if (kind != TYPE_STRUCTURE && kind != TYPE_UNION && kind != TYPE_ENUMERATION &&
        kind != TYPE_FUNCTION)
        return PyErr_Format(PyExc_TypeError,
                            "Type is not a structure, union, enum, or function type.");
    AUTO_ERROR error = {0};
    if (!type_count_fields(program, type, count, &error))
        return python_raise(&error);
    return type == type_of(self) ? python_hold(self) : python_type_new(type);
}

static bool is_shown(PyObject *type, size_t index, const struct field_facts *facts)
{
    const size_t variant = ((struct type_object *)type)->variant;
    return facts->kind != FIELD_VARIANT || variant == ANY_VARIANT || variant == index;
}

enum listed { LIST_NAMES, LIST_FIELDS, LIST_PAIRS };

static PyObject *entry_of(PyObject *parent, size_t index, const struct field_facts *facts,
                          enum listed listed)
{
    if (listed == LIST_FIELDS)
        return (PyObject *)field_new(parent, index, *facts);
    const bool is_named = facts->name || facts->kind == FIELD_PARAMETER;
    PyObject *key = is_named ? name_of(facts) : python_string("");
    return listed == LIST_NAMES ? key
                                : Py_BuildValue("(NN)", key, field_new(parent, index, *facts));
}

static PyObject *list_fields(PyObject *self, enum listed listed)
{
    size_t count = 0;
    AUTO_OBJECT *parent = find_parent(self, &count);
    AUTO_OBJECT *list = parent ? PyList_New(0) : NULL;
    /* As in gdb, a pointer lists none of its target's fields, though it finds them by name. */
    if (without_indirection(type_of(self)) != type_of(self))
        count = 0;
    for (size_t i = 0; list && i < count; i++) {
        const struct field_facts facts = type_field(type_of(parent), i);
        if (!is_shown(self, i, &facts))
            continue;
        AUTO_OBJECT *entry = entry_of(parent, i, &facts, listed);
        if (!entry || PyList_Append(list, entry) < 0)
            return NULL;
    }
    return python_hold(list);
}

PyObject *python_type_keys(PyObject *self, NO_ARGUMENTS)
{
    return list_fields(self, LIST_NAMES);
}

PyObject *python_type_values(PyObject *self, NO_ARGUMENTS)
{
    return list_fields(self, LIST_FIELDS);
}

PyObject *python_type_items(PyObject *self, NO_ARGUMENTS)
{
    return list_fields(self, LIST_PAIRS);
}

PyObject *python_type_fields(PyObject *self, PyObject *unused)
{
    if (type_describe(type_of(self)).kind != TYPE_ARRAY)
        return python_type_values(self, unused);
    struct field_object *range =
        field_new(self, 0, (struct field_facts){FIELD_DATA, .has_offset = true});
    if (range)
        range->is_range = true;
    return Py_BuildValue("[N]", range);
}

static bool has_name(const struct field_facts *facts, const char *name)
{
    const size_t length = strlen(facts->prefix ?: "");
    return facts->name && strncmp(name, facts->prefix ?: "", length) == 0 &&
           strcmp(name + length, facts->name) == 0;
}

PyObject *python_type_subscript(PyObject *self, PyObject *key)
{
    if (!PyUnicode_Check(key))
        return PyErr_Format(PyExc_TypeError, "Expected a string object.");
    const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
    size_t count = 0;
    AUTO_OBJECT *parent = name ? find_parent(self, &count) : NULL;
    if (!parent)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct field_facts facts = type_field(type_of(parent), i);
        if (has_name(&facts, name) && is_shown(self, i, &facts))
            return entry_of(parent, i, &facts, LIST_FIELDS);
    }
    PyErr_SetObject(PyExc_KeyError, key);
    return NULL;
}

Py_ssize_t python_type_length(PyObject *self)
{
    size_t count = 0;
    AUTO_OBJECT *parent = find_parent(self, &count);
    Py_ssize_t shown = 0;
    for (size_t i = 0; parent && i < count; i++) {
        const struct field_facts facts = type_field(type_of(parent), i);
        shown += is_shown(self, i, &facts);
    }
    return parent ? shown : -1;
}

/* A base of what a pointer or a reference leads to is reached in the same way. */
static const struct type *base_like(struct program *program, const struct type *object,
                                    const struct type *base)
{
    return type_kind_of(type_strip(object)) == TYPE_POINTER ? type_derive_pointer(program, base)
                                                            : type_derive_reference(program, base);
}

struct held_value *python_field_of_value(PyObject *self, struct held_value *object)
{
    const struct field_object *field = object_of(self);
    const struct type *type = value_describe(object).type, *class = without_indirection(type);
    if (!types_are_same(type_strip(class), type_strip(type_of(field->parent)))) {
        PyErr_SetString(PyExc_TypeError, "Invalid lookup for a field not contained in the value.");
        return NULL;
    }
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    struct held_value *part;
    if (field->facts.kind == FIELD_BASE && class != type)
        part = value_convert(&scope, object, CONVERT_AS_IN_C,
                             base_like(scope.program, type, field->facts.type), &error);
    else if (field->facts.name && field->facts.kind != FIELD_BASE)
        /* Another unit's description of the class may list other static members. */
        part = value_get_member(&scope, object, field->facts.name, &error);
    else
        part = value_get_field(&scope, object, field->index, &error);
    return part ?: python_raise(&error);
}

bool python_add_fields(PyObject *module)
{
    PyType_Slot slots[] = {{Py_tp_dealloc, field_dealloc}, {Py_tp_getset, attributes}, {0}};
    field_class = python_add_type(
        module, &(PyType_Spec){"gdb.Field", sizeof(struct field_object), 0, 0, slots});
    return field_class;
}
