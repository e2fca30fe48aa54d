/* Reading gdb's commands, from the command line and from files. */
#include <errno.h>
#include <stdio.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/gdb.h"
#include "cmd/print/output.h"

enum { MAX_COMMAND_NESTING = 8 };

static const char *append_escape(const char *at, struct buffer *out)
{
    static const char letters[] = "abefnrtv", controls[] = "\a\b\033\f\n\r\t\v";
    const char *letter = strchr(letters, *at);
    const size_t digits = MIN(strspn(at, "01234567"), 3);
    unsigned code = letter ? (uint8_t)controls[letter - letters] : digits ? 0 : (uint8_t)*at;
    for (size_t i = 0; i < digits; i++)
        code = code * 8 + (unsigned)(at[i] - '0');
    buffer_byte(out, (uint8_t)code);
    return at + MAX(digits, 1);
}

bool echo_command(struct debugger *debugger, const char *text)
{
    while (*text) {
        if (*text != '\\')
            buffer_byte(&debugger->out, (uint8_t)*text++);
        else if (*++text)
            text = append_escape(text, &debugger->out);
    }
    return true;
}

bool quit_command(struct debugger *debugger, const char *arguments)
{
    int64_t status = 0;
    if (*arguments && (!take_number(&arguments, &status) || *arguments))
        return debugger_error(debugger, "quit takes an exit status.");
    debugger->quit_status = (int)(status & 0xff);
    return debugger->has_quit = true;
}

bool run_command(struct debugger *debugger, const char *text)
{
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    if (!length || *text == '#')
        return true;
    if (debugger->nesting == MAX_COMMAND_NESTING)
        return debugger_error(debugger, "Commands are nested deeper than the limit of %d.",
                              MAX_COMMAND_NESTING);
    AUTO_FREE char *trimmed = string_format("%.*s", (int)length, text);
    debugger->nesting++;
    const bool succeeded = run_from_table(debugger, gdb_commands, "", trimmed);
    debugger->nesting--;
    return succeeded;
}

/* A carriage return ends a line too. */
static bool run_lines(struct debugger *debugger, char *text)
{
    bool succeeded = true;
    for (const char *line; succeeded && !debugger->has_quit && (line = strsep(&text, "\r"));)
        succeeded = run_command(debugger, line);
    return succeeded;
}

/* As in gdb, an error ends the file. */
static bool run_file(struct debugger *debugger, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *file = fopen(path, "re");
    if (!file)
        return debugger_error(debugger, "%s: %s.", path, strerror(errno));
    AUTO_FREE char *line = NULL;
    size_t capacity = 0, number = 0;
    bool succeeded = true;
    for (ssize_t size;
         succeeded && !debugger->has_quit && (size = getline(&line, &capacity, file)) >= 0;) {
        const bool is_marked = !number++ && strncmp(line, byte_order_mark, 3) == 0;
        succeeded =
            strlen(line) == (size_t)size
                ? run_lines(debugger, line + (is_marked ? 3 : 0))
                : debugger_error(debugger, "The line has a NUL byte: is the file in UTF-16?");
    }
    if (!succeeded)
        debugger_error(debugger, "%s:%zu: Error in sourced command file.", path, number);
    else if (ferror(file))
        succeeded = debugger_error(debugger, "%s: %s.", path, strerror(errno));
    fclose(file);
    return succeeded;
}

static void run_commands(struct debugger *debugger, const gdb_command_array *commands, bool early,
                         bool *last_succeeded)
{
    array_each (command, commands)
        if (command->is_early == early && !debugger->has_quit)
            *last_succeeded = (command->is_file ? run_file : run_command)(debugger, command->text);
}

static void greet(struct debugger *debugger)
{
    const struct target *target = debugger->program.target;
    array_each (thread, &target->threads)
        buffer_format(&debugger->out, "[New LWP %u]\n", thread->lwp);
    debugger_top(debugger);
    const struct text_writer writer = debugger_writer(debugger);
    text_heading(&writer);
    print_current_frame(debugger);
    if (target->threads.count > 1)
        print_current_thread(debugger, "Current thread is");
}

struct gdb_outcome gdb_run(struct settings *settings, struct session *session,
                           struct crash_files files, const gdb_command_array *commands,
                           bool is_batch)
{
    struct debugger debugger = {settings, session, files, .print = settings->report.format};
    bool has_late_commands = false, succeeded = true;
    array_each (command, commands)
        has_late_commands |= !command->is_early;
    run_commands(&debugger, commands, true, &succeeded);
    if (has_late_commands && files.core && !debugger.has_quit &&
        (succeeded = debugger_load(&debugger)))
        greet(&debugger);
    run_commands(&debugger, commands, false, &succeeded);
    output_flush(&debugger.out);
    settings->report.format = debugger.print;
    debugger_deinit(&debugger);
    return (struct gdb_outcome){debugger.has_quit ? debugger.quit_status : is_batch && !succeeded,
                                !has_late_commands && files.core && !debugger.has_quit};
}
