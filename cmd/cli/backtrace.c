/* fastbt CORE [EXE] */
#include "cmd/cli/commands.h"
#include "cmd/gdb/gdb.h"
#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/print/text.h"

static const char usage[] =
    "Usage: fastbt [OPTIONS] CORE [EXE]\n"
    "       fastbt [-batch] [-iex CMD] [-ex CMD] [-x FILE] EXE CORE   (like gdb)\n"
    "Prints every thread's backtrace from a core dump, as gdb would.\n"
    "\n"
    "  -c CORE            name the core; otherwise the files come in either order\n"
    "  --brief            like threads once, and recursion folded\n"
    "  --thread N         only that thread; 1 is the one that crashed\n"
    "  --full, --no-args  with local variables; without arguments\n"
    "  --past-main        go on to the entry point\n"
    "  --json             the report as JSON\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "  --sysroot DIR      the crashed process's root; --lib-dir DIR: its libraries\n"
    "  --cache-dir DIR, --cache-size MB, --no-cache, --no-debuginfod, --rules FILE\n"
    "  --unwind=auto|fp|cfi, --color=auto|always|never, --verbose, --version\n"
    "\n";

static enum status print_crash(const struct settings *settings, struct program *program)
{
    const size_t thread_count = program->process.target->threads.count;
    if (settings->report.only_thread > thread_count) {
        say("%s has no thread %u: its threads are 1 to %zu", program->target->name,
            settings->report.only_thread, thread_count);
        return STATUS_NO_ANSWER;
    }
    struct report report;
    report_build(program, &settings->report, &report);
    double since = clock_milliseconds();
    if (settings->is_json) {
        json_print_report(&report);
    } else {
        AUTO_BUFFER text = {0};
        text_report(&(struct text_writer){&text, &report, settings_use_color(settings),
                                          .shows_source = true, .is_brief = settings->is_brief,
                                          .drains = true});
        output_flush(&text);
    }
    diag_phase(&program->session->diag, "printing", &since);
    say_diagnostics(&program->session->diag);
    const bool is_clean = report.is_clean;
    report_deinit(&report);
    return is_clean ? STATUS_CLEAN : STATUS_NOT_CLEAN;
}

enum status print_backtrace(const struct settings *settings, struct crash_files files)
{
    struct program program;
    struct session *session = start_last_session(settings);
    double since = clock_milliseconds();
    AUTO_FREE char *failure = program_open(&program, session, files.core, files.executable);
    diag_phase(&session->diag, "reading the core", &since);
    if (failure)
        say("%s", failure);
    const enum status status = failure ? STATUS_NO_ANSWER : print_crash(settings, &program);
    program_deinit(&program);
    finish_last_session(session);
    return status;
}

struct request {
    struct crash_files files;
    gdb_command_array commands;
    bool is_batch;
};

enum { IGNORED = 1, BATCH, EXECUTABLE, COMMAND, EARLY_COMMAND, EARLY_FILE, ATTACH };

static const struct option gdb_options[] = {
    {"c", required_argument, NULL, 'c'},
    {"core", required_argument, NULL, 'c'},
    {"e", required_argument, NULL, EXECUTABLE},
    {"se", required_argument, NULL, EXECUTABLE},
    {"exec", required_argument, NULL, EXECUTABLE},
    {"ex", required_argument, NULL, COMMAND},
    {"eval-command", required_argument, NULL, COMMAND},
    {"iex", required_argument, NULL, EARLY_COMMAND},
    {"init-eval-command", required_argument, NULL, EARLY_COMMAND},
    {"x", required_argument, NULL, 'x'},
    {"command", required_argument, NULL, 'x'},
    {"ix", required_argument, NULL, EARLY_FILE},
    {"init-command", required_argument, NULL, EARLY_FILE},
    {"p", required_argument, NULL, ATTACH},
    {"pid", required_argument, NULL, ATTACH},
    {"batch", no_argument, NULL, BATCH},
    {"n", no_argument, NULL, IGNORED},
    {"nx", no_argument, NULL, IGNORED},
    {"nh", no_argument, NULL, IGNORED},
    {"nw", no_argument, NULL, IGNORED},
    {"q", no_argument, NULL, IGNORED},
    {"quiet", no_argument, NULL, IGNORED},
    {"silent", no_argument, NULL, IGNORED},
    {0},
};

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    if (option == ATTACH) {
        say("cannot attach to a process; make a core of it with 'gcore %s'", value);
        return false;
    }
    if (option == 'c' || option == EXECUTABLE)
        *(option == 'c' ? &request->files.core : &request->files.executable) = value;
    else if (option == BATCH)
        request->is_batch = true;
    else if (option != IGNORED)
        array_push(&request->commands,
                   (struct gdb_command){value, option == 'x' || option == EARLY_FILE,
                                        option == EARLY_COMMAND || option == EARLY_FILE});
    return true;
}

/* With only early commands, the usual report follows them. */
static enum status run_gdb_commands(struct settings *settings, const struct request *request)
{
    struct session *session = start_last_session(settings);
    const struct gdb_outcome outcome =
        gdb_run(settings, session, request->files, &request->commands, request->is_batch);
    finish_last_session(session);
    return outcome.wants_report ? print_backtrace(settings, request->files)
                                : (enum status)outcome.status;
}

static enum status serve(const struct command_line *line, struct settings *settings,
                         struct request *request)
{
    struct crash_files *files = &request->files;
    const char *first = settings->operands.count ? settings->operands.items[0] : "";
    const char *meant = subcommand_like(first);
    if (meant && operand_is_absent(first))
        return strcmp(meant, first) == 0
                   ? wrong_usage(line, "the subcommand %s must come before the options", meant)
                   : wrong_usage(line, "%s is no file or subcommand; did you mean %s?", first,
                                 meant);
    if (!sort_operands(settings->operands.items, settings->operands.count, files))
        return wrong_usage(line, "give one core and at most one executable");
    if (settings->is_json && request->commands.count)
        return wrong_usage(line, "gdb's commands have no --json");
    settings->report.summary = !request->commands.count;
    if (request->commands.count)
        return run_gdb_commands(settings, request);
    return files->core ? print_backtrace(settings, *files) : wrong_usage(line, "no core was given");
}

enum status backtrace_main(int count, char **words)
{
    struct request request = {0};
    AUTO_BUFFER help = {0};
    buffer_string(&help, usage);
    append_subcommand_names(&help);
    buffer_string(&help, "Example: fastbt core ./server\n");
    const struct command_line line = {"",
                                      buffer_text(&help),
                                      FILE_OPTIONS | REPORT_OPTIONS | JSON_OPTION,
                                      .options = gdb_options,
                                      .allows_one_dash = true,
                                      .take = take_option,
                                      .context = &request};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (settings_read(&settings, &line, count, words, &status))
        status = serve(&line, &settings, &request);
    array_deinit(&request.commands);
    return status;
}
