/* gdb's exception classes, and the ways between them and our errors. */
#include "cmd/python/module.h"

PyObject *python_error, *python_memory_error;
static PyObject *python_gdb_error;

static PyObject *add_class(PyObject *module, const char *name, PyObject *base)
{
    PyObject *class = base ? PyErr_NewException(name, base, NULL) : NULL;
    return class && PyObject_SetAttrString(module, strchr(name, '.') + 1, class) == 0 ? class
                                                                                      : NULL;
}

bool python_add_errors(PyObject *module)
{
    python_error = add_class(module, "gdb.error", PyExc_RuntimeError);
    python_memory_error = add_class(module, "gdb.MemoryError", python_error);
    python_gdb_error = add_class(module, "gdb.GdbError", PyExc_Exception);
    return python_memory_error && python_gdb_error;
}

void *python_raise(const struct error *error)
{
    if (error->code == ERROR_CANCELLED) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
        return NULL;
    }
    AUTO_OBJECT *message = python_string(error->message ?: "Error.");
    if (message)
        PyErr_SetObject(error->code == ERROR_FAULT ? python_memory_error : python_error, message);
    return NULL;
}

void *python_fail(const char *format, ...)
{
    AUTO_ERROR error = {0};
    va_list arguments;
    va_start(arguments, format);
    error_vformat(&error, ERROR_EXPRESSION, format, arguments);
    va_end(arguments);
    return python_raise(&error);
}

static PyObject *take_exception(void)
{
    AUTO_OBJECT *type = NULL;
    AUTO_OBJECT *traceback = NULL;
    PyObject *exception;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (exception && traceback)
        PyException_SetTraceback(exception, traceback);
    return exception;
}

bool python_take_error(struct error *error)
{
    AUTO_OBJECT *exception = take_exception();
    if (PyErr_GivenExceptionMatches(exception, PyExc_KeyboardInterrupt))
        return error_cancelled(error);
    AUTO_BUFFER message = {0};
    if (exception && !python_append_text(exception, &message))
        PyErr_Clear();
    const bool is_fault = PyErr_GivenExceptionMatches(exception, python_memory_error);
    return error_format(error, is_fault ? ERROR_FAULT : ERROR_EXPRESSION, "%s",
                        buffer_text(&message));
}

/* sys.exit() is `quit`. */
static void take_exit(PyObject *exception)
{
    struct control *control = &python_debugger()->control;
    if (control->has_quit)
        return;
    AUTO_OBJECT *status = python_call("_fastbt", "exit_status", "(O)", exception);
    control->quit_status = status ? (int)PyLong_AsLong(status) : 1;
    control->has_quit = true;
    PyErr_Clear();
}

static void print_with(const char *function, PyObject *exception)
{
    if (!exception || !debugger_goes_on(python_debugger()))
        return;
    if (PyErr_GivenExceptionMatches(exception, PyExc_SystemExit)) {
        take_exit(exception);
        return;
    }
    AUTO_OBJECT *result = python_call("_fastbt", function, "(O)", exception);
    if (!result)
        PyErr_Clear();
}

void python_print_exception(void)
{
    AUTO_OBJECT *exception = take_exception();
    print_with("print_exception", exception);
}

void python_print_traceback(void)
{
    AUTO_OBJECT *exception = take_exception();
    print_with("print_traceback", exception);
}

bool python_report_error(struct error *error)
{
    AUTO_OBJECT *exception = take_exception();
    AUTO_BUFFER message = {0};
    if (!debugger_goes_on(python_debugger()))
        return error_cancelled(error);
    if (PyErr_GivenExceptionMatches(exception, PyExc_KeyboardInterrupt))
        return error_set(error, ERROR_EXPRESSION, "Quit");
    if (exception && !python_append_text(exception, &message))
        PyErr_Clear();
    if (message.size && PyErr_GivenExceptionMatches(exception, python_gdb_error))
        return error_format(error, ERROR_EXPRESSION, "%s", buffer_text(&message));
    print_with("print_exception", exception);
    return error_format(error, ERROR_EXPRESSION, "Error occurred in Python%s%s",
                        message.size ? ": " : ".", buffer_text(&message));
}

struct debugger *python_trap_errors(struct error_trap *trap)
{
    struct debugger *debugger = python_debugger();
    struct control *control = &debugger->control;
    *trap = (struct error_trap){
        .outer = control->trapped, .catchers = control->catchers, .silence = control->silence};
    control->trapped = &trap->error;
    control->catchers = control->silence = 0;
    return debugger;
}

bool python_end_trap(struct error_trap *trap, bool succeeded)
{
    struct debugger *debugger = python_debugger();
    debugger->control.trapped = trap->outer;
    debugger->control.catchers = trap->catchers;
    debugger->control.silence = trap->silence;
    if (!succeeded && !debugger_goes_on(debugger))
        error_cancelled(&trap->error);
    if (!succeeded)
        python_raise(&trap->error);
    else if (trap->error.message) /* it went on regardless */
        debugger_warn(debugger, "%s", trap->error.message);
    error_clear(&trap->error);
    return succeeded;
}
