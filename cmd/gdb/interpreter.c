/* Running gdb's commands: one of them, and all that a command line asks for. */
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/front_end.h"
#include "cmd/gdb/gdb.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

enum { MAX_COMMAND_NESTING = 1024, DEFAULT_LIST_SIZE = 10 };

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
    debugger->control.quit_status = *arguments ? (int)(status & 0xff) : -1;
    debugger->control.has_quit = true;
    return true;
}

const struct command *take_command(const struct command *table, const char **text)
{
    return take_row(text, table, sizeof *table);
}

bool undefined_command(struct debugger *debugger, const char *kind, const char *text)
{
    return debugger_error(debugger, "Undefined %scommand: \"%.*s\".  Try \"help%s%.*s\".", kind,
                          (int)(*kind ? strlen(text) : command_word_length(text)), text,
                          *kind ? " " : "", (int)(*kind ? strlen(kind) - 1 : 0), kind);
}

bool run_from_table(struct debugger *debugger, const struct command *table, const char *kind,
                    const char *text)
{
    const struct command *command = take_command(table, &text);
    if (!command)
        return undefined_command(debugger, kind, text);
    const bool shows_frames = command->run == backtrace_command || command->run == frame_command;
    const char *refusal = settings_refusal(debugger, SPOILS_ALL_ANSWERS);
    if (refusal && (command->needs || shows_frames))
        return debugger_error(debugger, "%s", refusal);
    AUTO_ERROR error = {0};
    if (command->needs && !program_can_give(debugger_program(debugger), command->needs, &error))
        return debugger_fail(debugger, &error);
    const bool succeeded = command->run(debugger, text);
    if (succeeded && command->run == backtrace_command)
        debugger_notify(debugger, EVENT_BACKTRACE, 0);
    return succeeded;
}

static bool run_named(struct debugger *debugger, const char *text)
{
    bool succeeded;
    if (debugger->extension && debugger->extension->try_command(debugger, text, &succeeded))
        return succeeded;
    return run_from_table(debugger, gdb_commands, "", text);
}

bool run_command(struct debugger *debugger, const char *text)
{
    text = skip_spaces(text);
    if (!*text || *text == '#')
        return true;
    if (debugger->control.nesting == MAX_COMMAND_NESTING)
        return debugger_error(debugger, "Commands are nested deeper than the limit of %d.",
                              MAX_COMMAND_NESTING);
    if (!debugger_goes_on(debugger))
        return false;
    if (debugger->control.open_printers && !may_run_in_printer(debugger, text))
        return false;
    /* What a script's printer shows can change with any command. */
    if (!debugger->control.open_printers && debugger->last.report.options.format.printers)
        debugger->last.exists = false;
    AUTO_FREE char *trimmed = string_trimmed(text, strlen(text));
    if (debugger->control.traces_commands)
        debugger_print(debugger, "+%s", trimmed);
    const char *rest = trimmed;
    const struct alias *alias = take_alias(debugger, &rest);
    AUTO_FREE char *expanded =
        alias ? string_format("%s%s%s", alias->command, *rest ? " " : "", rest) : NULL;
    text = rest = expanded ?: trimmed;
    const struct user_command *own = take_user_command(debugger, &rest);
    const struct arena outer_scratch = debugger->scratch;
    debugger->scratch = (struct arena){0};
    debugger->control.nesting++;
    const bool succeeded = own ? run_user_command(debugger, own, rest) : run_named(debugger, text);
    auto_load_if_due(debugger);
    debugger->control.nesting--;
    const struct program *program = debugger->program ?: debugger->empty;
    debugger->control.has_cut_text |= program && program_has_cut_text(program);
    arena_deinit(&debugger->scratch);
    debugger->scratch = outer_scratch;
    if (!debugger->control.silence)
        sink_drain(debugger->settings->sink, &debugger->out);
    return succeeded;
}

static void run_commands(struct debugger *debugger, const gdb_command_array *commands, bool early,
                         bool *last_succeeded)
{
    array_each (command, commands)
        if (command->is_early == early && !debugger->control.has_quit)
            *last_succeeded = (command->is_file            ? run_file
                               : command->is_source_folder ? directory_command
                                                           : run_command)(debugger, command->text);
}

static bool is_served(const struct gdb_request *request)
{
    return request->front_end && request->front_end->serve;
}

static bool has_typed_input(const struct gdb_request *request)
{
    if (request->is_batch || strcmp(request->files.core ?: "", "-") == 0)
        return false;
    if (is_served(request) || (request->front_end && request->front_end->serve_until_typed))
        return true;
    if (isatty(STDIN_FILENO))
        return request->prompts;
    return ungetc(getchar(), stdin) != EOF;
}

static void debugger_deinit(struct debugger *debugger)
{
    if (debugger->extension)
        debugger->extension->stop();
    debugger->control.has_quit = true;
    debugger_unload(debugger);
    sink_flush(debugger->settings->sink, &debugger->out);
    if (debugger->front_end && debugger->front_end->end)
        debugger->front_end->end(debugger->front_end);
    sink_log_to(debugger->settings->sink, NULL, false);
    if (debugger->logging.file)
        fclose(debugger->logging.file);
    kept_values_destroy(debugger->kept);
    array_deinit(&debugger->user_macros);
    program_close(debugger->empty);
    arena_deinit(&debugger->scratch);
    buffer_deinit(&debugger->out);
    map_deinit(&debugger->kept_texts);
    map_deinit(&debugger->auto_loading.done);
    array_deinit(&debugger->displays.list);
    control_deinit(&debugger->control);
    listing_deinit(&debugger->listing);
    startup_deinit(&debugger->startup);
}

/* What was cut, or was never run, is no success whatever the commands made of it. */
static int exit_status(const struct debugger *debugger, const struct gdb_request *request,
                       bool last_succeeded)
{
    const struct control *control = &debugger->control;
    int status = request->returns_child_result ? MAX(debugger->child_status, 0) : 0;
    if (control->has_quit && control->quit_status >= 0)
        status = control->quit_status;
    else if (!control->has_quit && request->is_batch && !last_succeeded)
        status = 1;
    return status ?: debugger->has_refused_run || (request->is_batch && control->has_cut_text);
}

/* Only the report goes to standard output, which may be read as JSON. */
static int report_with_scripts(struct debugger *debugger, const struct gdb_request *request)
{
    struct settings *settings = debugger->settings;
    struct sink *sink = settings->sink;
    const struct diversion before = sink_divert(sink, sink->errors);
    bool is_ready = debugger_load(debugger);
    array_each (script, &request->commands)
        is_ready = is_ready && run_file(debugger, script->text) && debugger->program;
    sink_flush(sink, &debugger->out);
    sink_end_diversion(sink, before);
    int status = STATUS_NO_ANSWER;
    debugger->control.writes_to_errors = true;
    if (is_ready) {
        settings->report.format = debugger_with_printers(debugger, debugger->print);
        status =
            (int)request->print_report(settings, debugger_program(debugger), debugger->session);
    }
    return status;
}

static bool open_target(struct debugger *debugger, const struct gdb_request *request)
{
    if (request->opens_at_place)
        return debugger_open_at_place(debugger);
    if (!debugger_load(debugger))
        return false;
    start_python_ahead(debugger, request);
    return debugger_greet(debugger);
}

struct gdb_outcome gdb_run(struct settings *settings, const struct gdb_request *request)
{
    struct debugger debugger = {
        .settings = settings,
        .session = settings_start_session(settings),
        .extension = request->extension,
        .front_end = request->front_end,
        .files = request->files,
        .kept = kept_values_create(),
        .child_status = -1,
        .print = settings->report.format,
        .max_value_size = DEFAULT_MAX_VALUE_SIZE,
        .listing.size = DEFAULT_LIST_SIZE,
        .logging.path = "gdb.txt",
        .control = {.prompt = request->opens_at_place ? "(fastbt) " : "(gdb) ",
                    .is_typed = !request->is_batch,
                    .has_screen = !request->is_batch && sink_is_terminal(settings->sink),
                    .forbids_shell = request->forbids_shell},
    };
    startup_init(&debugger, request);
    if (request->print_report) {
        const int status = report_with_scripts(&debugger, request);
        const struct diversion before = sink_divert(settings->sink, NULL);
        debugger_deinit(&debugger);
        sink_end_diversion(settings->sink, before);
        return (struct gdb_outcome){.status = status, .session = debugger.session};
    }
    struct front_end *front_end = request->front_end;
    if (front_end && front_end->begin)
        front_end->begin(front_end, &debugger);
    if (request->files.executable && !has_target(&request->files))
        debugger_find_executable(&debugger);
    bool has_work = request->opens_at_place || is_served(request), succeeded = true;
    array_each (command, &request->commands)
        has_work |= !command->is_early;
    run_commands(&debugger, &request->commands, true, &succeeded);
    has_work = has_work || (!debugger.control.has_quit && has_typed_input(request));
    if (has_work && has_target(&debugger.files) && !debugger.program && !debugger.control.has_quit)
        succeeded = open_target(&debugger, request);
    if (request->opens_at_place && !debugger.program && !debugger.control.has_quit) {
        debugger.control.has_quit = true;
        debugger.control.quit_status = STATUS_NO_ANSWER;
    }
    if (has_work && !debugger.control.has_quit) {
        debugger.auto_loading.is_on = debugger.auto_loading.is_due = true;
        auto_load_if_due(&debugger);
    }
    run_commands(&debugger, &request->commands, false, &succeeded);
    sink_flush(settings->sink, &debugger.out);
    if (has_work && !debugger.control.has_quit && has_typed_input(request)) {
        if (front_end && front_end->serve)
            front_end->serve(front_end);
        else
            run_prompt(&debugger);
    }
    settings->report.format = debugger.print;
    const bool has_quit = debugger.control.has_quit;
    const int status = exit_status(&debugger, request, succeeded);
    debugger.control.has_quit = false; /* so that scripts' last commands run */
    debugger_notify(&debugger, EVENT_QUIT, status);
    debugger_deinit(&debugger);
    return (struct gdb_outcome){.status = status,
                                .wants_report =
                                    !has_work && has_target(&request->files) && !has_quit,
                                .session = debugger.session};
}
