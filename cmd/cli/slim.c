/* fastbt slim */
#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "core/base/replacement.h"

static const char help[] =
    "Usage: fastbt slim [OPTIONS] CORE [EXE] -o OUT\n"
    "       fastbt slim [OPTIONS] -p PID [--hold] -o OUT\n"
    "Writes a small core from which gdb and fastbt print the same backtrace: the\n"
    "notes, the live stacks, the link map, and the pages that the report read.\n"
    "\n"
    "  -o OUT             the new core; it appears whole or not at all, mode 0600\n"
    "  --full             also keep what local variables point at\n"
    "  --keep-environment also keep the environment and the command's arguments\n"
    "  --debug-dir DIR, --sysroot DIR, --lib-dir DIR    as for a backtrace\n"
    "\n"
    "Example: fastbt slim core.zst ./server -o small.core\n";

struct request {
    struct crash_files files;
    const char *output;
    bool holds, keeps_environment;
};

static bool write_file(const struct slim *slim, const char *path, struct error *error)
{
    if (program_uses_file(slim->program, path))
        return error_set(error, ERROR_REFUSED, "it is a file of the crashed program");
    struct replacement file;
    if (!replacement_begin(&file, path, error))
        return false;
    if (slim_write(slim, file.stream, error))
        return replacement_finish(&file, true, error);
    replacement_abandon(&file);
    return false;
}

static enum status write_slim(const struct settings *settings, struct program *program,
                              const void *context)
{
    const char *path = ((const struct request *)context)->output;
    CLEANUP(slim_deinit) struct slim slim;
    AUTO_ERROR error = {0};
    if (slim_plan(&slim, program, &settings->report, &error) && write_file(&slim, path, &error))
        return status_of(slim.verdict);
    say("%s: %s", path, error.message);
    return STATUS_NO_ANSWER;
}

enum { HOLD = 1, KEEP_ENVIRONMENT };

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    switch (option) {
    case 'p':
        return take_pid(value, &request->files.pid);
    case 'o':
        request->output = value;
        break;
    case HOLD:
        request->holds = true;
        break;
    case KEEP_ENVIRONMENT:
        request->keeps_environment = true;
        break;
    default:
        request->files.core = value;
    }
    return true;
}

enum status slim_main(int count, char **words)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"pid", required_argument, NULL, 'p'},
        {"hold", no_argument, NULL, HOLD},
        {"keep-environment", no_argument, NULL, KEEP_ENVIRONMENT},
        {0}};
    struct request request = {0};
    const struct command_line line = {"slim",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS,
                                      "o:c:p:",
                                      options,
                                      .take = take_option,
                                      .context = &request};
    AUTO_SETTINGS settings = {0};
    enum status status;
    struct stat existing;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (!sort_operands(settings.operands.items, settings.operands.count, &request.files) ||
        !has_target(&request.files) || !request.output)
        return wrong_usage(&line, "give one core, at most one executable, and -o OUT");
    if (is_crash_file(&request.files, request.output) ||
        (!stat(request.output, &existing) && !S_ISREG(existing.st_mode)))
        return wrong_usage(&line, "%s is an input, or not a regular file", request.output);
    settings.report.keeps_environment = request.keeps_environment;
    settings.holds = request.holds;
    return answer_about_program(&settings, request.files, write_slim, &request);
}
