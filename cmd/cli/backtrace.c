/* fastbt CORE [EXE] */
#include <errno.h>
#include <unistd.h>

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
    "  --raw              strings and containers as their members\n"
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
    struct gdb_request gdb;
    bool has_gdb_options; /* then commands may also come on standard input */
};

enum {
    IGNORED = 1,
    BATCH,
    SILENT_BATCH,
    EXECUTABLE,
    COMMAND,
    EARLY_COMMAND,
    EARLY_FILE,
    ATTACH,
    RUN,
    FOLDER,
    SOURCE_FOLDER
};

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
    {"batch-silent", no_argument, NULL, SILENT_BATCH},
    {"s", required_argument, NULL, EXECUTABLE},
    {"symbols", required_argument, NULL, EXECUTABLE},
    {"cd", required_argument, NULL, FOLDER},
    {"d", required_argument, NULL, SOURCE_FOLDER},
    {"directory", required_argument, NULL, SOURCE_FOLDER},
    {"args", no_argument, NULL, RUN},
    {"write", no_argument, NULL, RUN},
    {"D", required_argument, NULL, IGNORED},
    {"data-directory", required_argument, NULL, IGNORED},
    {"r", no_argument, NULL, IGNORED},
    {"readnow", no_argument, NULL, IGNORED},
    {"nowindows", no_argument, NULL, IGNORED},
    {"return-child-result", no_argument, NULL, IGNORED},
    {"n", no_argument, NULL, IGNORED},
    {"nx", no_argument, NULL, IGNORED},
    {"nh", no_argument, NULL, IGNORED},
    {"nw", no_argument, NULL, IGNORED},
    {"q", no_argument, NULL, IGNORED},
    {"quiet", no_argument, NULL, IGNORED},
    {"silent", no_argument, NULL, IGNORED},
    {0},
};

static bool take_gdb_option(struct gdb_request *request, int option, const char *value)
{
    switch (option) {
    case ATTACH:
        say("cannot attach to a process; make a core of it with 'gcore %s'", value);
        return false;
    case RUN:
        say("cannot run or change a program; give a core of it");
        return false;
    case FOLDER:
        if (chdir(value) == 0)
            return true;
        say("--cd %s: %s", value, strerror(errno));
        return false;
    case 'c':
    case EXECUTABLE:
        *(option == 'c' ? &request->files.core : &request->files.executable) = value;
        return true;
    case SILENT_BATCH:
        return request->is_batch = freopen("/dev/null", "w", stdout);
    case BATCH:
        return request->is_batch = true;
    case IGNORED:
        return true;
    default:
        array_push(&request->commands,
                   (struct gdb_command){value, option == 'x' || option == EARLY_FILE,
                                        option != 'x' && option != COMMAND,
                                        option == SOURCE_FOLDER});
        return true;
    }
}

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    request->has_gdb_options |= option != 'c';
    return take_gdb_option(&request->gdb, option, value);
}

enum status run_gdb_commands(struct settings *settings, const struct gdb_request *request)
{
    struct session *session = start_last_session(settings);
    settings->report.summary = false;
    const struct gdb_outcome outcome = gdb_run(settings, session, request);
    finish_last_session(session);
    settings->report.summary = !request->commands.count;
    return outcome.wants_report ? print_backtrace(settings, request->files)
                                : (enum status)outcome.status;
}

static enum status serve(const struct command_line *line, struct settings *settings,
                         struct request *request)
{
    struct crash_files *files = &request->gdb.files;
    const char *first = settings->operands.count ? settings->operands.items[0] : "";
    const char *meant = subcommand_like(first);
    if (meant && operand_is_absent(first))
        return strcmp(meant, first) == 0
                   ? wrong_usage(line, "the subcommand %s must come before the options", meant)
                   : wrong_usage(line, "%s is no file or subcommand; did you mean %s?", first,
                                 meant);
    if (!sort_operands(settings->operands.items, settings->operands.count, files))
        return wrong_usage(line, "give one core and at most one executable");
    const size_t command_count = request->gdb.commands.count;
    if (settings->is_json && command_count)
        return wrong_usage(line, "gdb's commands have no --json");
    const bool may_read_commands =
        request->has_gdb_options && !request->gdb.is_batch && !settings->is_json;
    if (command_count || (may_read_commands && (files->core || request->gdb.prompts)))
        return run_gdb_commands(settings, &request->gdb);
    return files->core ? print_backtrace(settings, *files) : wrong_usage(line, "no core was given");
}

enum status backtrace_main(int count, char **words)
{
    const bool is_gdb = count && strcmp(path_basename(words[0]), "gdb") == 0;
    struct request request = {.gdb.prompts = is_gdb, .has_gdb_options = is_gdb};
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
    array_deinit(&request.gdb.commands);
    return status;
}
