#include "cmd/python/module.h"

#include "cmd/python/printers.h"

static bool (*const parts[])(PyObject *module) = {
    python_add_errors,  python_add_output,    python_add_types,   python_add_values,
    python_add_execute, python_add_functions, python_add_blocks,  python_add_frames,
    python_add_lines,   python_add_process,   python_add_symbols, python_add_printers,
};

bool python_fill_module(PyObject *module)
{
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!parts[i](module))
            return false;
    return true;
}

static PyObject *refuse_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)arguments;
    (void)keywords;
    return PyErr_Format(PyExc_TypeError, "cannot create instances of %R", type);
}

PyTypeObject *python_add_type(PyObject *module, PyType_Spec *spec)
{
    ARRAY(PyType_Slot) slots = {0};
    bool has_new = false;
    for (const PyType_Slot *slot = spec->slots; slot->slot; slot++) {
        array_push(&slots, *slot);
        has_new |= slot->slot == Py_tp_new;
    }
    if (!has_new)
        array_push(&slots, (PyType_Slot){Py_tp_new, refuse_new});
    array_push(&slots, (PyType_Slot){0});
    PyType_Spec whole = *spec;
    whole.slots = slots.items;
    PyObject *type = PyType_FromSpec(&whole);
    array_deinit(&slots);
    if (!type || PyObject_SetAttrString(module, strrchr(spec->name, '.') + 1, type) < 0)
        return NULL;
    return (PyTypeObject *)type;
}

void *python_new(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

void python_free(void *object)
{
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF((PyObject *)type);
}

/* Importing one that is there already takes longer than most calls. */
static PyObject *module_named(const char *name)
{
    PyObject *all = PySys_GetObject("modules");
    PyObject *known = all ? PyDict_GetItemString(all, name) : NULL;
    return known ? python_hold(known) : PyImport_ImportModule(name);
}

PyObject *python_call(const char *module, const char *function, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    AUTO_OBJECT *arguments = Py_VaBuildValue(format, list);
    va_end(list);
    AUTO_OBJECT *home = arguments ? module_named(module) : NULL;
    AUTO_OBJECT *callable = home ? PyObject_GetAttrString(home, function) : NULL;
    return callable ? PyObject_CallObject(callable, arguments) : NULL;
}

PyObject *python_string_of(struct span bytes)
{
    return PyUnicode_DecodeUTF8(bytes.size ? (const char *)bytes.data : "", (Py_ssize_t)bytes.size,
                                "surrogateescape");
}

PyObject *python_string(const char *text)
{
    return text ? python_string_of(span_of_string(text)) : python_hold(Py_None);
}

bool python_append_text(PyObject *object, struct buffer *out)
{
    AUTO_OBJECT *text = PyObject_Str(object);
    AUTO_OBJECT *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape") : NULL;
    if (bytes)
        buffer_append(out, (struct span){(const uint8_t *)PyBytes_AsString(bytes),
                                         (size_t)PyBytes_Size(bytes)});
    return bytes != NULL;
}

bool python_add_constants(PyObject *module, const struct named_constant *constants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].number) < 0)
            return false;
    return true;
}

void python_list_add(PyObject **list, PyObject *item)
{
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}
