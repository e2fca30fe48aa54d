/* fastbt CORE [EXE] */
#include "cmd/cli/commands.h"
#include "cmd/gdb/gdb.h"
#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/print/text.h"

static const char help[] =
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
    "  --cache-dir DIR, --cache-size MB, --no-cache, --no-debuginfod\n"
    "  --unwind=auto|fp|cfi, --color=auto|always|never, --verbose, --version\n"
    "\n"
    "Subcommands, each with its own --help: index, addr2line, slim, coredump,\n"
    "watch, triage, inspect, compare\n"
    "Example: fastbt core ./server\n";

static void trace_inflation(const struct session *session)
{
    array_each (binary, &session->finder.binaries) {
        const struct elf_file *elf = (*binary)->debug ?: (*binary)->elf;
        const uint64_t size = section_inflated_size(elf_section(elf, ".debug_info"));
        if (size)
            diag_trace(&session->diag, "inflated %ju bytes of .debug_info in %s", size, elf->path);
    }
}

void finish_session(struct session *session)
{
    session_store(session);
    if (session->diag.trace)
        trace_inflation(session);
        /* Freeing takes milliseconds, and matters only to a leak checker. */
#ifdef __SANITIZE_ADDRESS__
    session_deinit(session);
#endif
}

static enum status print_crash(const struct settings *settings, struct crash *crash)
{
    const size_t thread_count = crash->process.target->threads.count;
    if (settings->report.only_thread > thread_count) {
        say("%s has no thread %u: its threads are 1 to %zu", crash->target->name,
            settings->report.only_thread, thread_count);
        return STATUS_NO_ANSWER;
    }
    struct report report;
    report_build(crash, &settings->report, &report);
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
    diag_phase(&crash->session->diag, "printing", &since);
    say_diagnostics(&crash->session->diag);
    const bool is_clean = report.is_clean;
    report_deinit(&report);
    return is_clean ? STATUS_CLEAN : STATUS_NOT_CLEAN;
}

enum status print_backtrace(const struct settings *settings, struct crash_files files)
{
    struct session session;
    struct crash crash;
    settings_start_session(settings, &session);
    double since = clock_milliseconds();
    AUTO_FREE char *failure = crash_open(&crash, &session, files.core, files.executable);
    diag_phase(&session.diag, "reading the core", &since);
    if (failure)
        say("%s", failure);
    const enum status status = failure ? STATUS_NO_ANSWER : print_crash(settings, &crash);
    crash_close(&crash);
    finish_session(&session);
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
        return (enum status)gdb_run(settings, *files, &request->commands, request->is_batch);
    return files->core ? print_backtrace(settings, *files) : wrong_usage(line, "no core was given");
}

enum status backtrace_main(int count, char **words)
{
    struct request request = {0};
    const struct command_line line = {"",
                                      help,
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
