/* What gdb's commands ask of Python. Until a script has started it, each answer is immediate. */
#include "cmd/python/module.h"

#include "cmd/engine/signals.h"
#include "cmd/gdb/commands.h"
#include "cmd/python/printers.h"
#include "cmd/python/python.h"

static bool code_failed(struct debugger *debugger)
{
    return debugger_goes_on(debugger) &&
           debugger_error(debugger, "Error while executing Python code.");
}

static bool run_text(struct debugger *debugger, const char *text)
{
    return python_start(debugger) &&
           (python_run_text(debugger, text, "<string>") || code_failed(debugger));
}

static bool interact(struct debugger *debugger, const char *text)
{
    return python_start(debugger) &&
           (python_finish(python_call("_fastbt", "interact", "(N)", python_string(text))) ||
            code_failed(debugger));
}

/* A module that no script has imported has nothing registered. */
static bool is_imported(const char *name)
{
    return python_is_running() && PyDict_GetItemString(PySys_GetObject("modules"), name);
}

static bool command_failed(struct debugger *debugger)
{
    AUTO_ERROR error = {0};
    python_report_error(&error);
    return debugger->control.has_quit || debugger_fail(debugger, &error);
}

static bool try_command(struct debugger *debugger, const char *line, bool *succeeded)
{
    if (!is_imported("gdb._commands"))
        return false;
    AUTO_OBJECT *was_run = python_call("gdb._commands", "run", "(NN)", python_string(line),
                                       PyBool_FromLong(debugger->control.is_typed));
    *succeeded = was_run || command_failed(debugger);
    return was_run != Py_False;
}

static bool complete(const char *line, struct completions *out)
{
    if (!is_imported("gdb._commands"))
        return false;
    AUTO_OBJECT *found = python_call("gdb._commands", "complete", "(N)", python_string(line));
    int is_whole;
    const char *word;
    PyObject *matches;
    if (!found || !PyArg_ParseTuple(found, "psO", &is_whole, &word, &matches) ||
        strlen(word) > strlen(line)) {
        PyErr_Clear();
        return false;
    }
    for (Py_ssize_t i = 0; i < PyList_Size(matches); i++) {
        AUTO_BUFFER match = {0};
        if (python_append_text(PyList_GetItem(matches, i), &match))
            array_push(&out->matches, arena_string(&out->arena, buffer_text(&match)));
        out->word = line + strlen(line) - strlen(word);
    }
    PyErr_Clear();
    return is_whole;
}

static PyObject *send_event(enum debugger_event event, int number)
{
    static const char *const handlers[] = {
        [EVENT_PROMPT] = "_on_prompt", [EVENT_LOAD] = "_on_load",     [EVENT_UNLOAD] = "_on_unload",
        [EVENT_RESUME] = "_on_resume", [EVENT_SIGNAL] = "_on_signal", [EVENT_EXIT] = "_on_exit",
        [EVENT_QUIT] = "_on_quit"};
    if (event == EVENT_BACKTRACE || event == EVENT_REFUSED_CALL)
        return python_call("_fastbt", "check_unused", "(i)", event == EVENT_BACKTRACE);
    if (event == EVENT_PROMPT && !python_finish(python_call("_fastbt", "check_prompt_hook", "()")))
        Py_RETURN_NONE;
    if (!is_imported("gdb.events"))
        Py_RETURN_NONE;
    if (event == EVENT_SIGNAL) {
        AUTO_BUFFER name = {0};
        append_signal_name(number, &name);
        return python_call("gdb.events", handlers[event], "(s)", buffer_text(&name));
    }
    const bool has_number = event == EVENT_EXIT || event == EVENT_QUIT;
    return python_call("gdb.events", handlers[event], has_number ? "(i)" : "()", number);
}

static void notify(enum debugger_event event, int number)
{
    /* A filter that is being tried may itself ask for a backtrace. */
    static bool is_checking;
    if (!python_is_running() || (is_checking && event == EVENT_BACKTRACE))
        return;
    const bool was_checking = is_checking;
    is_checking |= event == EVENT_BACKTRACE;
    AUTO_OBJECT *result = send_event(event, number);
    is_checking = was_checking;
    if (!result)
        python_print_exception();
}

const struct extension python_extension = {
    .prepare = python_prepare,
    .run_text = run_text,
    .run_file = python_run_file,
    .interact = interact,
    .try_command = try_command,
    .complete = complete,
    .notify = notify,
    .interrupt = python_interrupt,
    .run_for_module = python_run_for_module,
    .printers = python_printers,
    .printers_command = python_printers_command,
    .has_run = python_is_running,
    .stop = python_stop,
};
