/* fastbt debug; and starting gdb's commands with their front end, for every subcommand. */
#include "cmd/cli/commands.h"
#include "cmd/dap/dap.h"
#include "cmd/mi/mi.h"
#include "cmd/python/python.h"

static const char help[] =
    "Usage: fastbt debug [OPTIONS] CORE [EXE]\n"
    "       fastbt debug [OPTIONS] -p PID    (stops the process until you leave)\n"
    "Opens a prompt for gdb's commands, in the frame where the program crashed.\n"
    "\"help\" lists them. Tab completes, Enter repeats, and Ctrl-C ends a command.\n"
    "\"info crash\" repeats the summary; \"| bt | less\" and \"!ls\" use the shell.\n"
    "\n"
    "  --debug-dir DIR, --sysroot DIR and the other options of 'fastbt --help'\n"
    "\n"
    "Example: fastbt debug core ./server\n";

enum status run_gdb_commands(struct settings *settings, const struct gdb_request *request)
{
    settings->report.summary = false;
    struct gdb_request whole = *request;
    whole.extension = &python_extension;
    whole.inheritance = inheritance();
    const char *interpreter = request->interpreter ?: "console";
    const bool is_dap = strcmp(interpreter, "dap") == 0;
    whole.front_end = is_dap ? dap_create(client_take_standard_streams())
                             : mi_create(mi_version_named(interpreter));
    const struct gdb_outcome outcome = gdb_run(settings, &whole);
    (is_dap ? dap_destroy : mi_destroy)(whole.front_end);
    finish_last_session(outcome.session);
    settings->report.summary = !request->commands.count;
    return outcome.wants_report ? print_backtrace(settings, request->files)
                                : (enum status)outcome.status;
}

enum status debug_crash(struct settings *settings, struct crash_files files)
{
    return run_gdb_commands(settings,
                            &(struct gdb_request){files, .prompts = true, .opens_at_place = true});
}

static bool take_option(void *context, int option, const char *value)
{
    (void)option;
    return take_pid(value, &((struct crash_files *)context)->pid);
}

enum status debug_main(int count, char **words)
{
    static const struct option options[] = {{"pid", required_argument, NULL, 'p'}, {0}};
    struct crash_files files = {0};
    const struct command_line line = {"debug",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS | PERF_MAP_OPTION,
                                      "p:",
                                      options,
                                      .take = take_option,
                                      .context = &files};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (!sort_operands(settings.operands.items, settings.operands.count, &files) ||
        !has_target(&files))
        return wrong_usage(&line, "give one core and at most one executable");
    if (strcmp(files.core ?: "", "-") == 0)
        return wrong_usage(&line, "the prompt needs standard input, so name the core's file");
    return debug_crash(&settings, files);
}
