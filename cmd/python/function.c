/* What gdb.Function needs of the engine. */
#include "cmd/python/value.h"

#include "cmd/engine/function.h"

static PyObject *invoke(PyObject *function, struct held_value *const *arguments, size_t count)
{
    AUTO_OBJECT *values = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; values && i < count; i++) {
        PyObject *value = python_value_new(value_hold(arguments[i]), NULL);
        if (!value || PyTuple_SetItem(values, (Py_ssize_t)i, value) < 0)
            return NULL;
    }
    AUTO_OBJECT *method = values ? PyObject_GetAttrString(function, "invoke") : NULL;
    return method ? PyObject_CallObject(method, values) : NULL;
}

static struct held_value *call(void *function, struct held_value *const *arguments, size_t count,
                               struct error *error)
{
    AUTO_OBJECT *result = invoke(function, arguments, count);
    struct held_value *value = result ? python_to_value(result) : NULL;
    if (!value)
        python_report_error(error);
    return value;
}

/* _add_function(NAME, FUNCTION). The caller keeps the function alive. */
static PyObject *add_function(NO_SELF, PyObject *arguments)
{
    const char *name;
    PyObject *function;
    if (!PyArg_ParseTuple(arguments, "sO", &name, &function))
        return NULL;
    convenience_define(python_debugger()->kept, name, (struct user_function){call, function});
    Py_RETURN_NONE;
}

bool python_add_functions(PyObject *module)
{
    static PyMethodDef functions[] = {{"_add_function", add_function, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
