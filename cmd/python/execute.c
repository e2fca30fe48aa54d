/* gdb.execute, and what the commands and parameters of lib/gdb need to know of fastbt's own. */
#include "cmd/python/module.h"

#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/shell.h"
#include "cmd/gdb/values.h"

static bool run_lines(struct debugger *debugger, const char *text, bool is_typed)
{
    struct control *control = &debugger->control;
    const char *arguments = control->user_arguments;
    const int loops = control->loops;
    const bool was_typed = control->is_typed;
    AUTO_BUFFER lines = {0};
    for (const char *at = text; *at; at++)
        buffer_byte(&lines, *at == '\n' ? '\0' : (uint8_t)*at);
    buffer_byte(&lines, '\0');
    control->user_arguments = NULL;
    control->loops = 0;
    control->is_typed = is_typed;
    const bool succeeded =
        is_typed && !strchr(text, '\n') ? run_command(debugger, text) : run_block(debugger, &lines);
    control->is_typed = was_typed;
    control->loops = loops;
    control->user_arguments = arguments;
    return succeeded;
}

static bool run_captured(struct debugger *debugger, const char *text, bool is_typed,
                         struct buffer *out)
{
    AUTO_FREE char *captured = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&captured, &size);
    if (!stream)
        memory_failed();
    const struct redirection redirection = debugger_redirect(debugger, stream);
    const bool succeeded = run_lines(debugger, text, is_typed);
    if (debugger_end_redirection(debugger, redirection) || fclose(stream))
        memory_failed();
    buffer_append(out, (struct span){(const uint8_t *)captured, size});
    return succeeded;
}

static PyObject *execute(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    PyObject *command;
    int is_typed = false, to_string = false;
    AUTO_BUFFER text = {0};
    AUTO_BUFFER output = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "U|pp",
                                     KEYWORDS("command", "from_tty", "to_string"), &command,
                                     &is_typed, &to_string) ||
        !python_append_text(command, &text))
        return NULL;
    if (strlen(buffer_text(&text)) != text.size)
        return PyErr_Format(PyExc_ValueError, "embedded null character");
    struct error_trap trap;
    struct debugger *debugger = python_trap_errors(&trap);
    /* A silent command around this one may yet take its output back. */
    const bool succeeded = to_string || trap.silence
                               ? run_captured(debugger, buffer_text(&text), is_typed, &output)
                               : run_lines(debugger, buffer_text(&text), is_typed);
    if (!to_string)
        buffer_append(&debugger->out, buffer_span(&output));
    if (!python_end_trap(&trap, succeeded))
        return NULL;
    if (debugger->control.has_quit) {
        PyErr_SetNone(PyExc_SystemExit);
        return NULL;
    }
    return to_string ? python_string_of(buffer_span(&output)) : python_hold(Py_None);
}

/* The settings below `set` or `show` and the groups that follow it; or NULL. */
static const struct setting *settings_below(const char *prefix)
{
    const struct setting *table = take_spellings(&prefix, "set show") ? gdb_settings : NULL;
    while (table && *prefix) {
        const struct setting *group = take_setting(table, &prefix);
        table = group ? group->members : NULL;
    }
    return table;
}

/* _built_in(PREFIX, WORD): the full name of the command of ours that the word spells, or None. */
static PyObject *built_in(NO_SELF, PyObject *arguments)
{
    const char *prefix, *word;
    if (!PyArg_ParseTuple(arguments, "ss", &prefix, &word))
        return NULL;
    const struct setting *settings = settings_below(prefix);
    const struct setting *setting = settings ? take_setting(settings, &word) : NULL;
    const struct command *command = !*prefix ? take_command(gdb_commands, &word)
                                    : strcmp(prefix, "info") == 0
                                        ? take_command(info_commands, &word)
                                        : NULL;
    if (!setting && !command)
        Py_RETURN_NONE;
    AUTO_BUFFER name = {0};
    append_command_name(setting ? setting->spellings : command->spellings, &name);
    return python_string_of(buffer_span(&name));
}

/* _setting(NAME): as gdb.parameter gives it. */
static PyObject *setting_value(NO_SELF, PyObject *argument)
{
    const char *name = PyUnicode_AsUTF8AndSize(argument, NULL);
    struct setting_facts facts;
    if (!name)
        return NULL;
    if (!describe_setting(python_debugger(), name, &facts))
        return PyErr_Format(PyExc_KeyError, "%s", name);
    const struct setting *setting = setting_named(name);
    if (setting->kind == SETTING_SWITCH || setting->set == set_logging)
        return PyBool_FromLong(strcmp(facts.text, "on") == 0);
    if (setting->kind == SETTING_LIMIT && !facts.number)
        Py_RETURN_NONE;
    return facts.is_number ? PyLong_FromLongLong(facts.number) : python_string(facts.text);
}

/* _integer(EXPRESSION) */
static PyObject *integer(NO_SELF, PyObject *argument)
{
    const char *text = PyUnicode_AsUTF8AndSize(argument, NULL);
    if (!text)
        return NULL;
    int64_t number = 0;
    struct error_trap trap;
    struct debugger *debugger = python_trap_errors(&trap);
    return python_end_trap(&trap, debugger_evaluate_integer(debugger, text, &number))
               ? PyLong_FromLongLong(number)
               : NULL;
}

/* _completions(LINE): where its last word starts, and the ways to finish that. */
static PyObject *completions_of(NO_SELF, PyObject *argument)
{
    const char *line = PyUnicode_AsUTF8AndSize(argument, NULL);
    AUTO_OBJECT *list = line ? PyList_New(0) : NULL;
    if (!list)
        return NULL;
    CLEANUP(completions_deinit) struct completions found = {0};
    complete_line(python_debugger(), line, &found);
    array_each (match, &found.matches) {
        AUTO_OBJECT *text = python_string(*match);
        if (!text || PyList_Append(list, text) < 0)
            return NULL;
    }
    return Py_BuildValue("(NO)", python_string(found.word), list);
}

static PyObject *forbid_repeat(NO_SELF, PyObject *nothing)
{
    (void)nothing;
    python_debugger()->control.forbids_repeat = true;
    Py_RETURN_NONE;
}

static PyObject *warn(NO_SELF, PyObject *message)
{
    AUTO_BUFFER text = {0};
    if (!python_append_text(message, &text))
        return NULL;
    struct debugger *debugger = python_debugger();
    debugger_warn(debugger, "%s", buffer_text(&text));
    return PyBool_FromLong(!debugger->control.silence);
}

static PyObject *current_language(NO_SELF, PyObject *nothing)
{
    (void)nothing;
    return python_string(language_name(debugger_scope(python_debugger()).language));
}

bool python_add_execute(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"execute", WITH_KEYWORDS(execute), NULL},
        {"current_language", current_language, METH_NOARGS, NULL},
        {"_built_in", built_in, METH_VARARGS, NULL},
        {"_setting", setting_value, METH_O, NULL},
        {"_integer", integer, METH_O, NULL},
        {"_completions", completions_of, METH_O, NULL},
        {"_forbid_repeat", forbid_repeat, METH_NOARGS, NULL},
        {"_warn", warn, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
