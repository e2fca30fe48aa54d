/* What scripts write. It may hold a core's text, so only printable characters pass. */
#include "cmd/python/module.h"

#include "core/base/text.h"

enum stream { STREAM_OUT, STREAM_ERRORS, STREAM_LOG };

static void append_lines(struct buffer *text, struct buffer *out)
{
    const char *start = buffer_text(text);
    for (size_t at = 0; at < text->size; at += strlen(start + at) + 1) {
        append_printable_lines(start + at, out);
        if (at + strlen(start + at) < text->size)
            append_printable((struct span){text->data + at + strlen(start + at), 1}, out);
    }
}

static PyObject *write_text(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    PyObject *object;
    int stream = STREAM_OUT;
    AUTO_BUFFER text = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "U|i", KEYWORDS("text", "stream"),
                                     &object, &stream) ||
        !python_append_text(object, &text))
        return NULL;
    struct debugger *debugger = python_debugger();
    struct sink *sink = debugger->settings->sink;
    if (stream != STREAM_ERRORS && stream != STREAM_LOG && !debugger->control.writes_to_errors) {
        append_lines(&text, &debugger->out);
        /* Line by line, since a script may next start a program, wait, or end the process. */
        if (!debugger->control.silence && text.size && memchr(text.data, '\n', text.size))
            sink_flush(sink, &debugger->out);
    } else if (!debugger->control.silence) {
        AUTO_BUFFER safe = {0};
        append_lines(&text, &safe);
        sink_flush(sink, &debugger->out);
        sink_error(sink, &safe);
    }
    if (!debugger_goes_on(debugger))
        return python_raise(&(struct error){.code = ERROR_CANCELLED});
    Py_RETURN_NONE;
}

static PyObject *flush(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    int stream;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|i", KEYWORDS("stream"), &stream))
        return NULL;
    struct debugger *debugger = python_debugger();
    if (!debugger->control.silence)
        sink_flush(debugger->settings->sink, &debugger->out);
    Py_RETURN_NONE;
}

/* _read_line(): through the C library, which may have read ahead for the prompt. Empty at the end.
 */
static PyObject *read_line(NO_SELF, PyObject *nothing)
{
    (void)nothing;
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    const ssize_t size = getline(&line, &capacity, stdin);
    clearerr(stdin);
    return python_string_of((struct span){(const uint8_t *)line, size > 0 ? (size_t)size : 0});
}

bool python_add_output(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"write", WITH_KEYWORDS(write_text), NULL},
        {"flush", WITH_KEYWORDS(flush), NULL},
        {"_read_line", read_line, METH_NOARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddIntConstant(module, "STDOUT", STREAM_OUT) == 0 &&
           PyModule_AddIntConstant(module, "STDERR", STREAM_ERRORS) == 0 &&
           PyModule_AddIntConstant(module, "STDLOG", STREAM_LOG) == 0;
}
