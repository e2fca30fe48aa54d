/* fastbt heap */
#include "cmd/print/heap.h"
#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"

static const char help[] =
    "Usage: fastbt heap [OPTIONS] CORE [EXE]\n"
    "       fastbt heap [OPTIONS] -p PID    (stops the process while it is read)\n"
    "Counts what fills the heap of glibc's malloc: live blocks by class, or else by\n"
    "size, the largest total first, and a variable that reaches them.\n"
    "\n"
    "  --json             every row, as JSON\n"
    "  --no-args          without samples of the blocks' contents\n"
    "  --debug-dir DIR, --sysroot DIR, --lib-dir DIR    as for a backtrace\n"
    "\n"
    "Example: fastbt heap core ./server\n";

struct request {
    struct crash_files files;
    bool hides_values;
};

static enum status print_census(const struct settings *settings, struct program *program,
                                const void *context)
{
    const struct request *request = context;
    const struct target *target = program_target(program);
    CLEANUP(arena_deinit) struct arena arena = {0};
    AUTO_ERROR error = {0};
    struct heap_census census;
    const bool is_taken =
        program_take_census(program, request->hides_values, &arena, &census, &error);
    program_detach(program);
    allow_suspension(true);
    AUTO_BUFFER text = {0};
    if (!is_taken)
        say("%s: %s", target->name, error.message);
    else if (settings->is_json)
        json_print_census(console(), &census, target->arch->word_size);
    else
        text_census(&census, target->arch->word_size, &text);
    sink_flush(console(), &text);
    return is_taken ? status_of(census.verdict) : STATUS_NO_ANSWER;
}

enum { NO_ARGS = 1 };

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    request->hides_values |= option == NO_ARGS;
    return option == NO_ARGS || take_pid(value, &request->files.pid);
}

enum status heap_main(int count, char **words)
{
    static const struct option options[] = {
        {"pid", required_argument, NULL, 'p'}, {"no-args", no_argument, NULL, NO_ARGS}, {0}};
    struct request request = {0};
    const struct command_line line = {"heap",
                                      help,
                                      FILE_OPTIONS | JSON_OPTION,
                                      "p:",
                                      options,
                                      .take = take_option,
                                      .context = &request};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (!sort_operands(settings.operands.items, settings.operands.count, &request.files) ||
        !has_target(&request.files))
        return wrong_usage(&line, "give one core or process, and at most one executable");
    settings.holds = request.files.pid;
    return answer_about_program(&settings, request.files, print_census, &request);
}
