/* Values from expressions, from the history and from convenience variables. */
#include "cmd/gdb/context.h"
#include "cmd/gdb/values.h"
#include "cmd/python/value_internal.h"

static PyObject *evaluate(const char *text, bool is_global)
{
    struct expression_scope scope = debugger_scope(python_debugger());
    if (is_global)
        scope.frame = (struct frame_id){0};
    AUTO_ERROR error = {0};
    return python_value_new(debugger_evaluate_in(python_debugger(), &scope, text, &error), &error);
}

static PyObject *parse_and_eval(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    const char *text;
    int is_global = false;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|p",
                                     KEYWORDS("expression", "global_context"), &text, &is_global))
        return NULL;
    return evaluate(text, is_global);
}

/* 0 is the last value, and a negative number counts back from it. */
static PyObject *history(NO_SELF, PyObject *arguments)
{
    int number;
    if (!PyArg_ParseTuple(arguments, "i", &number))
        return NULL;
    const struct kept_list list = history_list(python_debugger()->kept);
    const int64_t place = number > 0 ? number : (int64_t)list.count + number;
    if (place > (int64_t)list.count)
        return python_fail("History has not yet reached $%d.", number);
    if (place <= 0 && !number)
        return python_fail("The history is empty.");
    if (place <= 0)
        return python_fail("History does not go back to $$%jd.", -(intmax_t)number);
    return python_value_new(value_hold(list.items[place - 1].value), NULL);
}

static PyObject *history_count(NO_SELF, NO_ARGUMENTS)
{
    return PyLong_FromSize_t(history_list(python_debugger()->kept).count);
}

/* What is kept has been read. */
static struct held_value *to_read_value(PyObject *object)
{
    AUTO_VALUE *value = python_to_value(object);
    if (!value)
        return NULL;
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    return value_read(&scope, value, &error) ?: python_raise(&error);
}

static PyObject *add_history(NO_SELF, PyObject *object)
{
    AUTO_VALUE *value = to_read_value(object);
    return value ? PyLong_FromSize_t(history_add(python_debugger()->kept, value)) : NULL;
}

static PyObject *convenience_variable(NO_SELF, PyObject *arguments)
{
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    const struct expression_scope scope = debugger_scope(python_debugger());
    AUTO_ERROR error = {0};
    AUTO_VALUE *value = convenience_read(&scope, name, &error);
    if (value && value_describe(value).kind == TYPE_VOID)
        Py_RETURN_NONE;
    return python_value_new(value_hold(value), &error);
}

static PyObject *set_convenience_variable(NO_SELF, PyObject *arguments)
{
    const char *name;
    PyObject *object;
    if (!PyArg_ParseTuple(arguments, "sO", &name, &object))
        return NULL;
    AUTO_VALUE *value = object == Py_None ? value_of_void() : to_read_value(object);
    if (!value)
        return NULL;
    convenience_set(python_debugger()->kept, name, value);
    Py_RETURN_NONE;
}

bool python_add_kept_values(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"parse_and_eval", WITH_KEYWORDS(parse_and_eval), NULL},
        {"history", history, METH_VARARGS, NULL},
        {"history_count", history_count, METH_NOARGS, NULL},
        {"add_history", add_history, METH_O, NULL},
        {"convenience_variable", convenience_variable, METH_VARARGS, NULL},
        {"set_convenience_variable", set_convenience_variable, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
