/* The command and the environment that `run` starts a program with. */
#include <ctype.h>
#include <unistd.h>

#include "cmd/gdb/files.h"
#include "cmd/gdb/gdb.h"
#include "cmd/gdb/shell.h"

/* So that the shell gives it back as one word, unchanged. */
static void append_shell_word(const char *word, struct buffer *out)
{
    buffer_string(out, *word ? "" : "''");
    for (; *word; word++) {
        const uint8_t byte = (uint8_t)*word;
        if (byte == '\n') {
            buffer_string(out, "'\n'");
            continue;
        }
        if (isascii(byte) && !isalnum(byte) && !strchr("%+,-./:=@_", byte))
            buffer_byte(out, '\\');
        buffer_byte(out, byte);
    }
}

void startup_init(struct debugger *debugger, const struct gdb_request *request)
{
    AUTO_BUFFER arguments = {0};
    array_each (word, &request->arguments) {
        buffer_string(&arguments, arguments.size ? " " : "");
        append_shell_word(*word, &arguments);
    }
    debugger->startup =
        (struct startup){debugger_keep(debugger, buffer_text(&arguments)), "", "",
                         .inheritance = request->inheritance, .signals = default_signal_table()};
    for (char **variable = environ; *variable; variable++)
        array_push(&debugger->startup.environment, *variable);
}

void startup_deinit(struct startup *startup)
{
    array_deinit(&startup->environment);
}

void startup_command(struct debugger *debugger, string_array *out)
{
    const struct startup *startup = &debugger->startup;
    const char *executable = debugger_absolute_path(debugger, debugger->files.executable);
    if (startup->lacks_shell) {
        array_push(out, executable);
        for (const char *rest = startup->arguments; *rest;) {
            AUTO_BUFFER word = {0};
            take_quoted_word(&rest, &word);
            array_push(out, debugger_keep(debugger, buffer_text(&word)));
        }
    } else {
        AUTO_BUFFER line = {0};
        buffer_format(&line, "exec %s ", startup->wrapper);
        append_shell_word(executable, &line);
        buffer_format(&line, " %s", startup->arguments);
        array_push(out, user_shell());
        array_push(out, "-c");
        array_push(out, debugger_keep(debugger, buffer_text(&line)));
    }
    array_push(out, NULL);
}

/* Every variable has the name "". */
static bool has_name(const char *variable, const char *name)
{
    const size_t length = strlen(name);
    return !length || (strncmp(variable, name, length) == 0 && variable[length] == '=');
}

bool unset_environment_command(struct debugger *debugger, const char *name)
{
    string_array *environment = &debugger->startup.environment;
    size_t kept = 0;
    array_each (variable, environment)
        if (!has_name(*variable, name))
            environment->items[kept++] = *variable;
    environment->count = kept;
    return true;
}

bool set_environment(struct debugger *debugger, const char *text)
{
    const size_t length = strcspn(text, "=" SPACES);
    if (!length)
        return debugger_error(debugger, "Argument required (environment variable and value).");
    AUTO_FREE char *name = string_trimmed(text, length);
    const char *value = skip_spaces(text + length);
    if (*value == '=')
        value = skip_spaces(value + 1);
    if (!*value)
        debugger_print(debugger, "Setting environment variable \"%s\" to null value.", name);
    unset_environment_command(debugger, name);
    AUTO_FREE char *variable = string_format("%s=%s", name, value);
    array_push(&debugger->startup.environment, debugger_keep(debugger, variable));
    return true;
}

bool show_environment_command(struct debugger *debugger, const char *name)
{
    array_each (variable, &debugger->startup.environment) {
        if (!*name) {
            debugger_print(debugger, "%s", *variable);
        } else if (has_name(*variable, name)) {
            debugger_print(debugger, "%s = %s", name, *variable + strlen(name) + 1);
            return true;
        }
    }
    if (*name)
        debugger_print(debugger, "Environment variable \"%s\" not defined.", name);
    return true;
}
