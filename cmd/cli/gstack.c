/* gstack PID, pstack PID: links to fastbt, in place of gdb's scripts of those names. */
#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/print/text.h"

static const char help[] =
    "Usage: gstack [OPTIONS] PID\n"
    "Prints the stack of each thread of a running process, and nothing else.\n"
    "The options are those of 'fastbt --help'.\n";

static enum status print_stacks(const struct settings *settings, struct program *program,
                                const void *request)
{
    (void)request;
    struct report_options options = settings->report;
    options.summary = false;
    options.no_scripts = true;
    options.only_thread = 0;
    options.deep_stacks = DEEP_STACKS_IN_BATCHES;
    CLEANUP(report_deinit) struct report report;
    if (!report_build(program, &options, &report, NULL))
        return STATUS_NO_ANSWER;
    AUTO_BUFFER text = {0};
    text_stacks_alone(
        &(struct text_writer){&text, &report, settings_use_color(settings), .sink = console()});
    sink_flush(console(), &text);
    return status_of(report_verdict(&report));
}

enum status gstack_main(int count, char **words)
{
    const struct command_line line = {"", help, .groups = FILE_OPTIONS | REPORT_OPTIONS};
    AUTO_SETTINGS settings = {0};
    struct crash_files files = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (settings.operands.count != 1)
        return wrong_usage(&line, "give the id of one process");
    if (!take_pid(settings.operands.items[0], &files.pid))
        return STATUS_USAGE;
    return answer_about_program(&settings, files, print_stacks, NULL);
}
