/* Running gdb's commands: one of them, and all that a command line asks for. */
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/gdb.h"
#include "cmd/gdb/script.h"
#include "cmd/print/output.h"
#include "cmd/print/summary.h"

enum { MAX_COMMAND_NESTING = 1024, DEFAULT_LIST_SIZE = 10 };

const char *append_escape(const char *at, struct buffer *out)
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
    if (*arguments && !debugger_evaluate_integer(debugger, arguments, &status))
        return false;
    debugger->quit_status = (int)(status & 0xff);
    return debugger->has_quit = true;
}

/* One that met a damaged cache is taken back, and run again without it. */
static bool run_built_in(struct debugger *debugger, const char *text)
{
    const size_t printed = debugger->out.size, kept = debugger->kept.history.count;
    bool succeeded = run_from_table(debugger, gdb_commands, "", text);
    while (debugger_recover(debugger)) {
        debugger->out.size = MIN(debugger->out.size, printed);
        debugger->kept.history.count = MIN(debugger->kept.history.count, kept);
        succeeded = run_from_table(debugger, gdb_commands, "", text);
    }
    return succeeded;
}

bool run_command(struct debugger *debugger, const char *text)
{
    text += strspn(text, SPACES);
    if (!*text || *text == '#')
        return true;
    if (debugger->nesting == MAX_COMMAND_NESTING)
        return debugger_error(debugger, "Commands are nested deeper than the limit of %d.",
                              MAX_COMMAND_NESTING);
    if (!debugger_goes_on(debugger))
        return false;
    AUTO_FREE char *trimmed = string_trimmed(text, strlen(text));
    if (debugger->traces_commands)
        debugger_print(debugger, "+%s", trimmed);
    const char *rest = trimmed;
    const struct alias *alias = take_alias(debugger, &rest);
    AUTO_FREE char *expanded =
        alias ? string_format("%s%s%s", alias->command, *rest ? " " : "", rest) : NULL;
    text = rest = expanded ?: trimmed;
    const struct user_command *own = take_user_command(debugger, &rest);
    const struct arena outer_values = debugger->values;
    debugger->values = (struct arena){0};
    debugger->nesting++;
    const bool succeeded =
        own ? run_user_command(debugger, own, rest) : run_built_in(debugger, text);
    debugger->nesting--;
    arena_deinit(&debugger->values);
    debugger->values = outer_values;
    if (!debugger->silence)
        sink_drain(debugger->settings->sink, &debugger->out);
    return succeeded;
}

static void run_commands(struct debugger *debugger, const gdb_command_array *commands, bool early,
                         bool *last_succeeded)
{
    array_each (command, commands)
        if (command->is_early == early && !debugger->has_quit)
            *last_succeeded = (command->is_file            ? run_file
                               : command->is_source_folder ? directory_command
                                                           : run_command)(debugger, command->text);
}

/* After attaching, gdb prints the innermost frame without its number. */
static void print_stop_place(struct debugger *debugger)
{
    const struct report_frame *top = &debugger_top(debugger)->frames.items[0];
    const struct text_writer writer = debugger_writer(debugger);
    const struct report_frame shown = debugger_restyle(debugger, debugger->thread, 0, *top);
    text_frame_body(&writer, &shown);
    buffer_byte(&debugger->out, '\n');
    print_source_line(debugger, top->location, top->pc);
}

bool debugger_open(struct debugger *debugger)
{
    if (!debugger_load(debugger))
        return false;
    const struct target *target = debugger->program.target;
    array_each (thread, &target->threads)
        if (!target_is_running(target) || thread->outer_lwp != target->outer_pid)
            buffer_format(&debugger->out, "[New LWP %u]\n", thread_shown_lwp(thread));
    if (target_is_running(target)) {
        print_stop_place(debugger);
        return true;
    }
    debugger_top(debugger);
    const struct text_writer writer = debugger_writer(debugger);
    text_heading(&writer);
    print_current_frame(debugger);
    if (target->threads.count > 1)
        print_current_thread(debugger, "Current thread is");
    return true;
}

/* Says why the program died, and selects the first frame of its own code. */
static bool open_at_place(struct debugger *debugger)
{
    if (!debugger_load(debugger))
        return false;
    struct report_options options = debugger->settings->report;
    options.summary = true;
    options.frame_limit = options.only_thread = 1;
    CLEANUP(report_deinit) struct report report;
    report_build(&debugger->program, &options, &report);
    struct text_writer writer = debugger_writer(debugger);
    writer.report = &report;
    text_heading(&writer);
    text_summary(&writer);
    debugger->thread = report.summary.place ? report.summary.thread : report_failed_thread(&report);
    debugger->level = report.summary.place ? report.summary.level : 0;
    buffer_byte(&debugger->out, '\n');
    if (debugger->program.target->threads.count > 1)
        print_current_thread(debugger, "Current thread is");
    print_current_frame(debugger);
    return true;
}

static bool has_typed_input(const struct gdb_request *request)
{
    if (request->is_batch || strcmp(request->files.core ?: "", "-") == 0)
        return false;
    if (isatty(STDIN_FILENO))
        return request->prompts;
    return ungetc(getchar(), stdin) != EOF;
}

struct gdb_outcome gdb_run(struct settings *settings, struct session *session,
                           const struct gdb_request *request)
{
    struct debugger debugger = {settings,
                                session,
                                request->files,
                                .print = settings->report.format,
                                .max_value_size = DEFAULT_MAX_VALUE_SIZE,
                                .listing.size = DEFAULT_LIST_SIZE,
                                .logging.path = "gdb.txt",
                                .prompt = request->opens_at_place ? "(fastbt) " : "(gdb) ",
                                .is_typed = !request->is_batch};
    bool has_work = request->opens_at_place, succeeded = true;
    array_each (command, &request->commands)
        has_work |= !command->is_early;
    run_commands(&debugger, &request->commands, true, &succeeded);
    has_work = has_work || (!debugger.has_quit && has_typed_input(request));
    if (has_work && has_target(&debugger.files) && !debugger.is_loaded && !debugger.has_quit)
        succeeded = (request->opens_at_place ? open_at_place : debugger_open)(&debugger);
    if (request->opens_at_place && !debugger.is_loaded && !debugger.has_quit) {
        debugger.has_quit = true;
        debugger.quit_status = STATUS_NO_ANSWER;
    }
    run_commands(&debugger, &request->commands, false, &succeeded);
    sink_flush(settings->sink, &debugger.out);
    if (has_work && !debugger.has_quit && has_typed_input(request))
        run_prompt(&debugger);
    settings->report.format = debugger.print;
    debugger_deinit(&debugger);
    return (struct gdb_outcome){debugger.has_quit ? debugger.quit_status
                                                  : request->is_batch && !succeeded,
                                !has_work && has_target(&request->files) && !debugger.has_quit};
}
