/* Commands from standard input, be it a terminal or a pipe. */
#include <signal.h>
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/editor.h"
#include "cmd/gdb/front_end.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/shell.h"
#include "cmd/print/output.h"

struct prompt {
    struct input input;
    struct debugger *debugger;
    struct file_input plain;
    bool has_editor;
};

/* A signal's handler is given no argument of ours. */
static struct cancel *interruption;
static const struct extension *interrupted_extension;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    cancel_request(interruption);
    if (interrupted_extension)
        interrupted_extension->interrupt();
}

void debugger_catch_interrupts(const struct debugger *debugger, int flags)
{
    interrupted_extension = debugger->extension;
    interruption = debugger->settings->sink->cancel;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = flags}, NULL);
}

/* Ctrl-C must end the wait for a line, but no system call of a command. */
static void catch_interrupts(const struct debugger *debugger, int flags)
{
    if (debugger->control.has_terminal)
        debugger_catch_interrupts(debugger, flags);
}

static void show_unlogged(const struct debugger *debugger, const char *text)
{
    FILE *out = debugger->settings->sink->out;
    if (out) {
        fputs(text, out);
        fflush(out);
    }
}

static bool has_other_terminal(const struct debugger *debugger)
{
    return debugger->front_end && debugger->front_end->serve_until_typed;
}

/* poll does not see what glibc has read ahead, and no function tells of that. */
static bool has_read_ahead(const struct file_input *input)
{
    return input->file->_IO_read_ptr < input->file->_IO_read_end;
}

static const char *read_plain(struct prompt *prompt, const char *text, size_t depth)
{
    struct debugger *debugger = prompt->debugger;
    show_unlogged(debugger, text);
    clearerr(stdin);
    if (!depth && has_other_terminal(debugger) && !has_read_ahead(&prompt->plain) &&
        !debugger->front_end->serve_until_typed(debugger->front_end))
        return NULL;
    return prompt->plain.input.read(&prompt->plain.input, depth);
}

static const char *read_typed(struct input *input, size_t depth)
{
    struct prompt *prompt = (struct prompt *)input;
    struct debugger *debugger = prompt->debugger;
    AUTO_FREE char *text = depth ? string_format("%*s>", (int)depth, "")
                                 : string_format("%s", debugger->control.prompt);
    debugger_say_diagnostics(debugger);
    catch_interrupts(debugger, 0);
    /* The line editor would wait for a key, while another terminal has requests. */
    const bool edits = prompt->has_editor && !has_other_terminal(debugger);
    const char *line = edits ? editor_read(text) : read_plain(prompt, text, depth);
    catch_interrupts(debugger, SA_RESTART);
    input->problem = debugger_goes_on(debugger) ? prompt->plain.input.problem : NULL;
    return line;
}

static void remember(struct debugger *debugger, const char *line)
{
    const char *rest = line;
    const struct command *command =
        take_user_command(debugger, &rest) ? NULL : take_command(gdb_commands, &rest);
    if (command && command->run == with_command && !strstr(rest, "--"))
        return;
    if (command && command->run == pipe_command && *rest == '|')
        return;
    const bool drops_arguments =
        command && command->repeat == REPEAT_NAME && strcmp(rest, "-") != 0;
    debugger->control.last_command.size = 0;
    if (!command || command->repeat != REPEAT_NEVER)
        buffer_format(&debugger->control.last_command, "%.*s",
                      (int)(drops_arguments ? command_word_length(line) : strlen(line)), line);
}

static void run_typed(struct debugger *debugger, const char *line)
{
    line = skip_spaces(line);
    /* An editor types its own commands so, and Enter still repeats the user's last. */
    if (take_keyword(&line, "server")) {
        run_command(debugger, line);
        return;
    }
    debugger->control.forbids_repeat = false;
    run_command(debugger, *line ? line : buffer_text(&debugger->control.last_command));
    if (debugger->control.forbids_repeat)
        debugger->control.last_command.size = 0;
    else if (*line)
        remember(debugger, line);
}

void run_prompt(struct debugger *debugger)
{
    struct prompt prompt = {{.read = read_typed}, debugger, .plain = file_input_of(stdin, NULL)};
    AUTO_BUFFER text = {0};
    debugger->control.has_terminal = isatty(STDIN_FILENO);
    prompt.has_editor = debugger->control.has_terminal &&
                        sink_is_terminal(debugger->settings->sink) && editor_open(debugger);
    debugger->control.input = &prompt.input;
    while (!debugger->control.has_quit) {
        debugger_notify(debugger, EVENT_PROMPT, 0);
        const char *line = input_line(&prompt.input, 0, &text);
        if (line)
            run_typed(debugger, line);
        else if (debugger_goes_on(debugger))
            break;
        if (debugger_goes_on(debugger))
            continue;
        if (debugger->settings->sink->has_failed)
            break;
        cancel_reset(debugger->settings->sink->cancel);
        buffer_string(&debugger->out, line ? "" : "\n");
        debugger_error(debugger, "Quit");
    }
    if (!debugger->control.has_quit && prompt.input.problem)
        debugger_error(debugger, "%s", prompt.input.problem);
    else if (!debugger->control.has_quit && debugger->control.has_terminal)
        show_unlogged(debugger, "quit\n");
    if (prompt.has_editor)
        editor_close();
    if (debugger->control.has_terminal)
        signal(SIGINT, SIG_DFL);
    debugger->control.input = NULL;
    free(prompt.plain.text);
}
