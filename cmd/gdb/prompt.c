/* Commands from standard input, be it a terminal or a pipe. */
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/editor.h"
#include "cmd/gdb/script.h"
#include "cmd/print/output.h"

struct prompt {
    struct input input;
    struct debugger *debugger;
    struct file_input plain;
    bool has_editor;
};

static volatile sig_atomic_t *interrupted;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    *interrupted = true;
}

/* Ctrl-C must end the wait for a line, but no system call of a command. */
static void catch_interrupts(const struct debugger *debugger, int flags)
{
    if (debugger->has_terminal)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = flags}, NULL);
}

static void show_unlogged(const struct debugger *debugger, const char *text)
{
    FILE *out = debugger->settings->sink->out;
    if (out) {
        fputs(text, out);
        fflush(out);
    }
}

static const char *read_typed(struct input *input, size_t depth)
{
    struct prompt *prompt = (struct prompt *)input;
    struct debugger *debugger = prompt->debugger;
    AUTO_FREE char *text =
        depth ? string_format("%*s>", (int)depth, "") : string_format("%s", debugger->prompt);
    debugger_say_diagnostics(debugger);
    catch_interrupts(debugger, 0);
    if (!prompt->has_editor) {
        show_unlogged(debugger, text);
        clearerr(stdin);
    }
    const char *line = prompt->has_editor ? editor_read(text)
                                          : prompt->plain.input.read(&prompt->plain.input, depth);
    catch_interrupts(debugger, SA_RESTART);
    input->problem = *interrupted ? NULL : prompt->plain.input.problem;
    return line;
}

static void remember(struct debugger *debugger, const char *line)
{
    const char *rest = line;
    const struct command *command =
        take_user_command(debugger, &rest) ? NULL : take_command(gdb_commands, &rest);
    if (command && command->run == with_command && !strstr(rest, "--"))
        return;
    const bool drops_arguments =
        command && command->repeat == REPEAT_NAME && strcmp(rest, "-") != 0;
    debugger->last_command.size = 0;
    if (!command || command->repeat != REPEAT_NEVER)
        buffer_format(&debugger->last_command, "%.*s",
                      (int)(drops_arguments ? command_word_length(line) : strlen(line)), line);
}

static void run_typed(struct debugger *debugger, const char *line)
{
    line += strspn(line, SPACES);
    run_command(debugger, *line ? line : buffer_text(&debugger->last_command));
    if (*line)
        remember(debugger, line);
}

void run_prompt(struct debugger *debugger)
{
    struct prompt prompt = {{.read = read_typed}, debugger, .plain = file_input_of(stdin, NULL)};
    AUTO_BUFFER text = {0};
    interrupted = &debugger->program.is_interrupted;
    debugger->has_terminal = isatty(STDIN_FILENO);
    prompt.has_editor = debugger->has_terminal && sink_is_terminal(debugger->settings->sink) &&
                        editor_open(debugger);
    debugger->input = &prompt.input;
    while (!debugger->has_quit) {
        const char *line = input_line(&prompt.input, 0, &text);
        if (line)
            run_typed(debugger, line);
        else if (!*interrupted)
            break;
        if (*interrupted && !line)
            buffer_byte(&debugger->out, '\n');
        if (*interrupted)
            debugger_error(debugger, "Quit");
        *interrupted = false;
    }
    if (!debugger->has_quit && prompt.input.problem)
        debugger_error(debugger, "%s", prompt.input.problem);
    else if (!debugger->has_quit && debugger->has_terminal)
        show_unlogged(debugger, "quit\n");
    if (prompt.has_editor)
        editor_close();
    if (debugger->has_terminal)
        signal(SIGINT, SIG_DFL);
    debugger->input = NULL;
    free(prompt.plain.text);
}
