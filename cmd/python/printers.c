#include "cmd/python/printers.h"

#include <sys/queue.h>

#include "cmd/gdb/files.h"
#include "cmd/gdb/values.h"
#include "cmd/python/value.h"

#define REGISTRY "gdb._printers"

/* Each takes some of the C stack, which Python's own limit does not count. */
enum { MAX_OPEN_PRINTERS = 220 };

struct printer {
    PyObject *object;
    PyObject *children; /* their iterator, once one has been asked for */
    const struct format_options *outer_options;
    bool is_paused;
    LIST_ENTRY(printer) link; /* while it is */
};

static const struct format_options *current_options;
static LIST_HEAD(, printer) paused_printers;
static PyObject *find_function; /* it is called for every value */

const struct format_options *python_printing_options(void)
{
    return current_options;
}

/* Takes the pending exception. Memory that cannot be read is no fault of the script's. */
static void take_failure(struct buffer *out)
{
    struct debugger *debugger = python_debugger();
    const bool is_quiet = PyErr_ExceptionMatches(python_memory_error) ||
                          !debugger_goes_on(debugger) ||
                          program_will_ask_again(debugger_program(debugger));
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (out && (!exception || !python_append_text(exception, out) || !out->size))
        buffer_string(out, "its printer failed");
    PyErr_Restore(type, exception, traceback);
    if (is_quiet)
        PyErr_Clear();
    else
        python_print_exception();
}

static void fail_piece(struct view_piece *out)
{
    out->kind = SHOWS_ERROR;
    out->text.size = 0;
    take_failure(&out->text);
}

static void enter(struct printer *printer, const struct format_options *options)
{
    printer->outer_options = current_options;
    current_options = options;
    python_debugger()->control.open_printers++;
}

static void leave(const struct printer *printer)
{
    current_options = printer->outer_options;
    python_debugger()->control.open_printers--;
}

static void drop_objects(struct printer *printer)
{
    PyObject *children = printer->children, *object = printer->object;
    printer->children = printer->object = NULL;
    Py_XDECREF(children);
    Py_XDECREF(object);
}

static void close_printer(void *handle)
{
    struct printer *printer = handle;
    drop_objects(printer);
    if (printer->is_paused)
        LIST_REMOVE(printer, link);
    else
        leave(printer);
    free(printer);
}

static void pause_printer(void *handle)
{
    struct printer *printer = handle;
    leave(printer);
    printer->is_paused = true;
    LIST_INSERT_HEAD(&paused_printers, printer, link);
}

static void resume_printer(void *handle, const struct format_options *options)
{
    struct printer *printer = handle;
    LIST_REMOVE(printer, link);
    printer->is_paused = false;
    enter(printer, options);
}

void python_drop_paused_printers(void)
{
    struct printer *printer;
    LIST_FOREACH(printer, &paused_printers, link)
    drop_objects(printer);
}

static void *open_printer(struct held_value *value, const struct format_options *options)
{
    struct debugger *debugger = python_debugger();
    if (debugger->control.open_printers >= MAX_OPEN_PRINTERS)
        return NULL;
    struct printer *printer = allocate_zeroed(1, sizeof *printer);
    enter(printer, options);
    AUTO_OBJECT *argument = python_value_new(value_hold(value), NULL);
    printer->object = argument ? PyObject_CallFunctionObjArgs(find_function, argument, NULL) : NULL;
    if (!printer->object)
        take_failure(NULL);
    if (printer->object && printer->object != Py_None)
        return printer;
    close_printer(printer);
    return NULL;
}

/* None if the printer has no such method. */
static PyObject *call_method(const struct printer *printer, const char *name)
{
    return PyObject_HasAttrString(printer->object, name)
               ? PyObject_CallMethod(printer->object, name, NULL)
               : python_hold(Py_None);
}

static enum view_hint hint_of(void *printer)
{
    static const char *const words[] = {
        [HINT_ARRAY] = "array", [HINT_MAP] = "map", [HINT_STRING] = "string"};
    AUTO_OBJECT *hint = call_method(printer, "display_hint");
    AUTO_BUFFER word = {0};
    if (!hint || (hint != Py_None && !python_append_text(hint, &word)))
        take_failure(NULL);
    for (enum view_hint known = HINT_ARRAY; known <= HINT_STRING; known++)
        if (strcmp(buffer_text(&word), words[known]) == 0)
            return known;
    return HINT_NONE;
}

static void take_piece(PyObject *object, struct view_piece *out)
{
    const struct lazy_string *string = python_lazy_string(object);
    if (string) {
        out->kind = SHOWS_STRING;
        out->length = string->length < 0 ? UINT64_MAX : (uint64_t)string->length;
        out->value = value_of_address(debugger_program(python_debugger()),
                                      type_target(type_strip(string->type)), string->address);
    } else if (PyUnicode_Check(object)) {
        out->kind = SHOWS_TEXT;
        if (!python_append_text(object, &out->text))
            fail_piece(out);
    } else {
        out->kind = SHOWS_VALUE;
        out->value = python_to_value(object);
        if (!out->value)
            fail_piece(out);
    }
}

static void heading_of(void *printer, struct view_piece *out)
{
    AUTO_OBJECT *heading = call_method(printer, "to_string");
    if (!heading)
        fail_piece(out);
    else if (heading != Py_None)
        take_piece(heading, out);
}

static bool is_container(void *handle)
{
    const struct printer *printer = handle;
    return PyObject_HasAttrString(printer->object, "children");
}

static void next_child(void *handle, struct view_piece *out)
{
    struct printer *printer = handle;
    if (!printer->children) {
        if (!is_container(printer))
            return;
        AUTO_OBJECT *children = call_method(printer, "children");
        printer->children = children ? PyObject_GetIter(children) : NULL;
    }
    AUTO_OBJECT *pair = printer->children ? PyIter_Next(printer->children) : NULL;
    if (pair && (!PyTuple_Check(pair) || PyTuple_Size(pair) != 2))
        PyErr_SetString(PyExc_TypeError, "A child must be a tuple of a name and a value.");
    else if (pair && python_append_text(PyTuple_GetItem(pair, 0), &out->label))
        take_piece(PyTuple_GetItem(pair, 1), out);
    if (PyErr_Occurred())
        fail_piece(out);
}

static bool name_type(const struct type *type, struct buffer *out)
{
    struct control *control = &python_debugger()->control;
    control->open_printers++;
    AUTO_OBJECT *name = python_call(REGISTRY, "name_type", "(N)", python_type_new(type));
    const bool is_named = name && name != Py_None && python_append_text(name, out);
    if (PyErr_Occurred())
        take_failure(NULL);
    control->open_printers--;
    return is_named;
}

static struct selection {
    uint32_t thread;
    size_t level;
    uint16_t frame_language;
} users_selection;

/* As in gdb, a printer sees the frame's names, and types are spelled in its language. */
static void enter_frame(size_t thread, size_t level)
{
    struct debugger *debugger = python_debugger();
    users_selection =
        (struct selection){debugger->thread, debugger->level, debugger->frame_language};
    debugger->thread = (uint32_t)thread + 1;
    debugger->level = level;
    debugger->control.open_printers++;
    debugger_scope(debugger); /* takes its language */
}

static void leave_frame(void)
{
    struct debugger *debugger = python_debugger();
    debugger->control.open_printers--;
    debugger->thread = users_selection.thread;
    debugger->level = users_selection.level;
    debugger->frame_language = users_selection.frame_language;
}

const struct user_printers *python_printers(void)
{
    static const struct user_printers printers = {
        .open = open_printer,
        .hint = hint_of,
        .heading = heading_of,
        .is_container = is_container,
        .next_child = next_child,
        .close = close_printer,
        .pause = pause_printer,
        .resume = resume_printer,
        .name_type = name_type,
        .enter_frame = enter_frame,
        .leave_frame = leave_frame,
    };
    static PyObject *start_function;
    if (!python_is_running())
        return NULL;
    if (!find_function) {
        AUTO_OBJECT *registry = PyImport_ImportModule(REGISTRY);
        start_function = registry ? PyObject_GetAttrString(registry, "start_printing") : NULL;
        find_function = start_function ? PyObject_GetAttrString(registry, "find") : NULL;
    }
    AUTO_OBJECT *has_any = find_function ? PyObject_CallObject(start_function, NULL) : NULL;
    if (!has_any)
        python_print_exception();
    return has_any == Py_True ? &printers : NULL;
}

static PyObject *script_as_tuple(const struct module_script *script)
{
    return Py_BuildValue("(NNNN)", python_string(script->module),
                         python_string(script->module_file), python_string(script->path),
                         python_string(script->text));
}

bool python_run_for_module(struct debugger *debugger, const struct module_script *script)
{
    if (!python_start(debugger))
        return false;
    AUTO_OBJECT *result = python_call("gdb._auto_load", "run", "N", script_as_tuple(script));
    if (!result)
        python_print_exception();
    return true;
}

bool python_printers_command(struct debugger *debugger, const char *command, const char *arguments)
{
    bool *lacks_builtin = &debugger->settings->report.no_printers;
    AUTO_OBJECT *has_builtin =
        python_call("gdb._printer_commands", "run", "(sNO)", command, python_string(arguments),
                    *lacks_builtin ? Py_False : Py_True);
    AUTO_ERROR error = {0};
    if (!has_builtin)
        return python_take_error(&error) || debugger_fail(debugger, &error);
    *lacks_builtin = has_builtin != Py_True;
    return true;
}

static PyObject *standard_script(NO_SELF, NO_ARGUMENTS)
{
    struct module_script script;
    return auto_load_find_standard(python_debugger(), &script) ? script_as_tuple(&script)
                                                               : python_hold(Py_None);
}

bool python_add_printers(PyObject *module)
{
    static PyMethodDef functions[] = {{"_standard_script", standard_script, METH_NOARGS, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
