/* A gdb.Value as text: as gdb would print it, or as the string that it holds. */
#include "cmd/gdb/values.h"
#include "cmd/python/printers.h"
#include "cmd/python/value_internal.h"

static struct format_options present_options(void)
{
    const struct debugger *debugger = python_debugger();
    const struct format_options *outer = python_printing_options();
    return outer ? *outer : debugger_with_printers(debugger, debugger->print);
}

static PyObject *formatted(PyObject *self, const struct format_options *options,
                           struct bare_text manner)
{
    if (!python_fetch(self))
        return NULL;
    /* A printer that runs meanwhile may give the object another value. */
    AUTO_VALUE *value = value_hold(held_of(self));
    const struct expression_scope scope = debugger_scope(python_debugger());
    AUTO_BUFFER text = {0};
    AUTO_ERROR error = {0};
    if (!options->letter && register_append_flags(value, &text))
        return python_string_of(buffer_span(&text));
    if (!value_append_bare(&scope, value, options, manner, &text, &error))
        return python_raise(&error);
    return python_string_of(buffer_span(&text));
}

PyObject *python_value_str(PyObject *self)
{
    const struct format_options options = present_options();
    return formatted(self, &options, (struct bare_text){0});
}

struct text_settings {
    struct format_options options;
    struct bare_text manner;
};

static bool take_letter(PyObject *given, char *letter)
{
    const char *text = PyUnicode_AsUTF8AndSize(given, NULL);
    if (!text)
        return false;
    if (strlen(text) != 1)
        return PyErr_Format(PyExc_ValueError, "a single character is required");
    if (!strchr("xzotducafs", *text))
        return python_fail("Undefined output format \"%c\".", *text);
    *letter = *text;
    return true;
}

static bool take_setting(const char *name, PyObject *given, struct text_settings *settings)
{
    struct format_options *options = &settings->options;
    bool ignored;
    const struct {
        const char *name;
        bool *flag;
        bool hides;
    } flags[] = {
        {"raw", &options->raw, false},
        {"pretty_arrays", &options->pretty_arrays, false},
        {"pretty_structs", &options->pretty, false},
        {"array_indexes", &options->array_indexes, false},
        {"symbols", &options->hide_symbols, true},
        {"unions", &options->hide_unions, true},
        {"address", &options->hide_addresses, true},
        {"nibbles", &options->nibbles, false},
        {"deref_refs", &settings->manner.follows_references, false},
        {"actual_objects", &options->dynamic_types, false},
        {"static_members", &options->hide_static_members, true},
        {"summary", &settings->manner.is_summary, false},
        {"styling", &ignored, false},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (strcmp(name, flags[i].name) != 0)
            continue;
        if (!PyBool_Check(given))
            return PyErr_Format(PyExc_TypeError, "argument '%s' must be bool", name);
        *flags[i].flag = (given == Py_True) != flags[i].hides;
        return true;
    }
    if (strcmp(name, "format") == 0)
        return take_letter(given, &options->letter);
    uint64_t *limit = strcmp(name, "max_elements") == 0       ? &options->elements
                      : strcmp(name, "max_depth") == 0        ? &options->max_depth
                      : strcmp(name, "repeat_threshold") == 0 ? &options->repeats
                                                              : NULL;
    if (!limit)
        return PyErr_Format(PyExc_TypeError,
                            "'%s' is an invalid keyword argument for this function", name);
    *limit = (uint64_t)PyLong_AsLongLong(given); /* so -1 is no limit */
    return !PyErr_Occurred();
}

PyObject *python_value_format_string(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    if (PyTuple_Size(arguments))
        return PyErr_Format(PyExc_TypeError,
                            "format_string() takes 0 positional arguments but %zd were given",
                            PyTuple_Size(arguments));
    struct text_settings settings = {.options = present_options()};
    PyObject *key, *given;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &key, &given);) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        if (!name || !take_setting(name, given, &settings))
            return NULL;
    }
    return formatted(self, &settings.options, settings.manner);
}

static const char *usual_encoding(uint64_t width)
{
    if (width == 1)
        return python_debugger()->print.charset ?: "utf-8";
    return width == 2 ? "utf-16-le" : "utf-32-le";
}

PyObject *python_value_string(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    const char *encoding = "", *errors = NULL;
    long long length = -1;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|ssL",
                                     KEYWORDS("encoding", "errors", "length"), &encoding, &errors,
                                     &length))
        return NULL;
    const struct expression_scope scope = python_operand_scope();
    const uint64_t count = length == -1 ? UNTIL_NULL : (uint64_t)MAX(length, 0);
    AUTO_BUFFER bytes = {0};
    AUTO_ERROR error = {0};
    uint64_t width;
    if (!value_read_characters(&scope, held_of(self), count, &bytes, &width, &error))
        return python_raise(&error);
    return PyUnicode_Decode(buffer_text(&bytes), (Py_ssize_t)bytes.size,
                            *encoding ? encoding : usual_encoding(width), errors);
}
