/* The `gdb` module: what its parts share.
 *
 * The C parts fill the module `_gdb`, each by a row in module.c. lib/gdb/__init__.py takes all its
 * public names, and every file in lib/ is embedded and can be imported. As everywhere in Python's
 * API, a function that fails returns NULL or false with an exception set, and a result is a new
 * reference. */
#pragma once

#include "cmd/python/libpython.h"

#include "cmd/gdb/debugger.h"

static inline void python_drop(PyObject **object)
{
    Py_XDECREF(*object);
}
#define AUTO_OBJECT CLEANUP(python_drop) PyObject

/* For a PyMethodDef with METH_KEYWORDS, and for its list of keywords. */
#define WITH_KEYWORDS(function)                                                                    \
    (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS
#define KEYWORDS(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

/* The parameters that Python passes to a function that has no use for them. */
#define NO_SELF PyObject *Py_UNUSED(self)
#define NO_ARGUMENTS PyObject *Py_UNUSED(arguments)
#define NO_CLOSURE void *Py_UNUSED(closure) /* NOLINT(bugprone-macro-parentheses) */

/* interpreter.c */

/* Starts Python unless it runs. False after the debugger has printed why it cannot. */
bool python_start(struct debugger *debugger);
/* Starts it ahead of need. It counts as running only after python_start. */
void python_prepare(struct debugger *debugger, const char *path);
bool python_is_running(void);
/* The one that it was started for. */
struct debugger *python_debugger(void);
/* These run in __main__, and start Python. `name` is for tracebacks and __file__. */
bool python_run_text(struct debugger *debugger, const char *text, const char *name);
bool python_run_file(struct debugger *debugger, const char *path);
/* Takes the result of running a script, and prints the traceback if there is none. */
bool python_finish(PyObject *result);
/* Makes the code that is running see a cancelled token. A signal's handler may call it. */
void python_interrupt(void);
/* Ends Python, if it runs. Scripts' objects let go of what they hold. */
void python_stop(void);

/* module.c */

bool python_fill_module(PyObject *module);
/* The spec's name is "gdb.NAME". The type lasts for as long as Python runs. Scripts cannot make
 * instances unless it has Py_tp_new. */
PyTypeObject *python_add_type(PyObject *module, PyType_Spec *spec);
/* A zeroed instance. */
void *python_new(PyTypeObject *type);
/* The last step of a Py_tp_dealloc. */
void python_free(void *object);
/* Calls a function of a module, such as one of lib/. The format is Py_BuildValue's, in brackets. */
PyObject *python_call(const char *module, const char *function, const char *format, ...);
/* None for NULL. Bytes that are no UTF-8 survive the way back through python_append_text. */
PyObject *python_string(const char *text);
PyObject *python_string_of(struct span bytes);
/* Appends str(object). */
bool python_append_text(PyObject *object, struct buffer *out);

struct named_constant {
    const char *name;
    long number;
};

bool python_add_constants(PyObject *module, const struct named_constant *constants, size_t count);
/* Takes over the item. If that is NULL or cannot be added, the list is dropped and becomes NULL. */
void python_list_add(PyObject **list, PyObject *item);

/* errors.c */

/* gdb.error and gdb.MemoryError. */
extern PyObject *python_error, *python_memory_error;

bool python_add_errors(PyObject *module);
/* Raises the exception that stands for the error, and returns NULL. */
void *python_raise(const struct error *error);
/* Raises gdb.error, and returns NULL. */
void *python_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* Turns the pending exception into an error, with its message alone, and returns false. */
bool python_take_error(struct error *error);
/* The same for what a script's command threw. All but a gdb.GdbError is printed too. */
bool python_report_error(struct error *error);
/* Prints the pending exception with its traceback, and clears it. */
void python_print_traceback(void);
/* Prints the pending exception as `set python print-stack` says, and clears it. */
void python_print_exception(void);

/* Between these two, what a function of cmd/gdb would print as its error is kept instead. If it has
 * not succeeded, the second raises that. It returns `succeeded`. */
struct error_trap {
    struct error error, *outer;
    int catchers, silence;
};
struct debugger *python_trap_errors(struct error_trap *trap);
bool python_end_trap(struct error_trap *trap, bool succeeded);

/* The parts, in the order of module.c. */

bool python_add_output(PyObject *module);
bool python_add_types(PyObject *module);
bool python_add_values(PyObject *module);
bool python_add_execute(PyObject *module);
bool python_add_functions(PyObject *module);
bool python_add_blocks(PyObject *module);
bool python_add_frames(PyObject *module);
bool python_add_lines(PyObject *module);
bool python_add_process(PyObject *module);
bool python_add_symbols(PyObject *module);
