#include "cmd/gdb/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/values.h"

bool may_use_shell(struct debugger *debugger)
{
    if (debugger->control.forbids_shell)
        return debugger_error(debugger, "No shell may be run here.");
    if (debugger->control.inserted_texts)
        return debugger_error(debugger,
                              "No shell is run once eval has inserted text by %%s or %%c.");
    return true;
}

const char *user_shell(void)
{
    const char *shell = getenv("SHELL");
    return shell && *shell ? shell : _PATH_BSHELL;
}

/* Without a `text`, the shell is interactive. `input` becomes its standard input. */
static bool start_shell(struct debugger *debugger, const char *shell, const char *text, int input,
                        pid_t *child)
{
    if (!may_use_shell(debugger))
        return false;
    if (!debugger->control.silence)
        sink_flush(debugger->settings->sink, &debugger->out);
    /* We ignore these, and exec would hand that on. */
    sigset_t ignored;
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input != STDIN_FILENO)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    const char *const words[] = {path_basename(shell), text ? "-c" : NULL, text, NULL};
    const int failure = posix_spawnp(child, shell, &actions, &attributes, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !failure || debugger_error(debugger, "Cannot run %s: %s.", shell, strerror(failure));
}

/* A negative number makes it void. */
static void set_outcome(struct debugger *debugger, const char *name, int number)
{
    AUTO_VALUE *value = number < 0 ? value_of_void() : value_of_int(number);
    convenience_set(debugger->kept, name, value);
}

/* As in gdb, the shell's failure is not the command's. */
static bool wait_for_shell(struct debugger *debugger, pid_t child)
{
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return debugger_error(debugger, "Cannot wait for the shell: %s.", strerror(errno));
    set_outcome(debugger, "_shell_exitcode", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    set_outcome(debugger, "_shell_exitsignal", WIFSIGNALED(status) ? WTERMSIG(status) : -1);
    return true;
}

bool shell_command(struct debugger *debugger, const char *arguments)
{
    pid_t child = 0;
    return start_shell(debugger, user_shell(), *arguments ? arguments : NULL, STDIN_FILENO,
                       &child) &&
           wait_for_shell(debugger, child);
}

bool make_command(struct debugger *debugger, const char *arguments)
{
    AUTO_FREE char *text = string_format("make %s", arguments);
    return shell_command(debugger, text);
}

struct redirection debugger_redirect(struct debugger *debugger, FILE *stream)
{
    const struct buffer held_back = debugger->out;
    debugger->out = (struct buffer){0};
    return (struct redirection){held_back, sink_divert(debugger->settings->sink, stream)};
}

bool debugger_end_redirection(struct debugger *debugger, struct redirection redirection)
{
    sink_flush(debugger->settings->sink, &debugger->out);
    buffer_deinit(&debugger->out);
    debugger->out = redirection.held_back;
    return sink_end_diversion(debugger->settings->sink, redirection.diversion);
}

/* A reader that has had enough, as `head` soon has, ends the command and is no error. */
static bool run_into(struct debugger *debugger, const char *command, FILE *stream)
{
    const struct redirection redirection = debugger_redirect(debugger, stream);
    const bool succeeded = run_command(debugger, command);
    return debugger_end_redirection(debugger, redirection) || succeeded;
}

static bool run_piped(struct debugger *debugger, const char *command, const char *shell_text)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return debugger_error(debugger, "Cannot make a pipe: %s.", strerror(errno));
    FILE *stream = fdopen(ends[1], "w");
    if (!stream)
        memory_failed();
    pid_t child = 0;
    const bool has_started = start_shell(debugger, _PATH_BSHELL, shell_text, ends[0], &child);
    close(ends[0]);
    const bool succeeded = has_started && run_into(debugger, command, stream);
    fclose(stream);
    return has_started && wait_for_shell(debugger, child) && succeeded;
}

bool pipe_command(struct debugger *debugger, const char *arguments)
{
    const bool has_delimiter = take_keyword(&arguments, "-d");
    const size_t length = has_delimiter ? strcspn(arguments, SPACES) : 0;
    if (has_delimiter && !length)
        return debugger_error(debugger, "-d requires an argument");
    AUTO_FREE char *delimiter = length ? string_trimmed(arguments, length) : string_format("|");
    arguments = skip_spaces(arguments + length);
    if (!*arguments)
        return debugger_error(debugger, "Missing COMMAND");
    const char *end = strstr(arguments, delimiter);
    if (!end)
        return debugger_error(debugger, "Missing delimiter before SHELL_COMMAND");
    const char *shell_text = end + strlen(delimiter);
    shell_text = skip_spaces(shell_text);
    if (!*shell_text)
        return debugger_error(debugger, "Missing SHELL_COMMAND");
    AUTO_FREE char *given = string_trimmed(arguments, (size_t)(end - arguments));
    /* Within another pipe, the last command may be this very one. */
    const char *command = *given || debugger->settings->sink->is_diverted
                              ? given
                              : buffer_text(&debugger->control.last_command);
    if (!*command)
        return debugger_error(debugger, "No previous command to relaunch");
    return run_piped(debugger, command, shell_text);
}
