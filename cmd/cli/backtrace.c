/* fastbt CORE [EXE] */
#include <errno.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/samples.h"
#include "cmd/gdb/gdb.h"
#include "cmd/gdb/version.h"
#include "cmd/mi/mi.h"

static const char usage[] =
    "Usage: fastbt [OPTIONS] CORE [EXE]\n"
    "       fastbt [OPTIONS] -p PID [--hold | --samples N [--interval MS] [--folded]]\n"
    "       fastbt [-batch] [-iex CMD] [-ex CMD] [-x FILE] EXE [CORE]   (like gdb)\n"
    "       fastbt -batch -ex run -ex bt --args EXE [ARGUMENT...]\n"
    "Prints gdb's backtrace of a core or a process, and why it crashed or hangs.\n"
    "\n"
    "  -c CORE            name the core; otherwise the files come in either order\n"
    "  --short            one screen: the failing thread, and why\n"
    "  --long             on a terminal, fold and cut nothing, as in a pipe\n"
    "  --brief            like threads once, and recursion folded\n"
    "  --thread N         only that thread; 1 is the one that crashed\n"
    "  --full, --no-args  with local variables; without arguments\n"
    "  --raw              containers as their members; --script FILE: by its printers\n"
    "  --past-main        go on to the entry point; --all-goroutines: Go's own too\n"
    "  --json             the report as JSON; --interpreter=mi|dap: for an editor\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "  --sysroot DIR      the crashed process's root; --lib-dir DIR: its libraries\n"
    "  --perf-map FILE    names for code that a JIT compiler made\n"
    "  --cache-dir DIR, --cache-size MB, --no-cache, --no-debuginfod, --rules FILE\n"
    "  --engine=libdw     a second opinion, from elfutils\n"
    "  --unwind=auto|fp|cfi, --color=auto|always|never, --verbose, --version\n"
    "\n";

struct request {
    struct gdb_request gdb;
    bool has_gdb_options; /* then commands may also come on standard input */
    char **words;         /* the command line */
    struct sampling sampling;
    size_t script_count; /* of the commands, those that --script gave */
    bool holds, has_interval;
};

enum { USUAL_SAMPLES = 100, USUAL_INTERVAL_MS = 10 };

enum {
    IGNORED = 1,
    BATCH,
    SILENT_BATCH,
    EXECUTABLE,
    COMMAND,
    EARLY_COMMAND,
    EARLY_FILE,
    ATTACH,
    ARGUMENTS,
    CHILD_RESULT,
    WRITE,
    FOLDER,
    SOURCE_FOLDER,
    INTERPRETER,
    SCRIPT,
    HOLD,
    SAMPLES,
    INTERVAL,
    FOLDED
};

static const struct option own_options[] = {
    {"script", required_argument, NULL, SCRIPT},
    {"hold", no_argument, NULL, HOLD},
    {"samples", required_argument, NULL, SAMPLES},
    {"interval", required_argument, NULL, INTERVAL},
    {"folded", no_argument, NULL, FOLDED},
    /* gdb's */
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
    {"args", no_argument, NULL, ARGUMENTS},
    {"i", required_argument, NULL, INTERPRETER},
    {"interpreter", required_argument, NULL, INTERPRETER},
    {"tty", required_argument, NULL, IGNORED},
    {"write", no_argument, NULL, WRITE},
    {"D", required_argument, NULL, IGNORED},
    {"data-directory", required_argument, NULL, IGNORED},
    {"r", no_argument, NULL, IGNORED},
    {"readnow", no_argument, NULL, IGNORED},
    {"nowindows", no_argument, NULL, IGNORED},
    {"return-child-result", no_argument, NULL, CHILD_RESULT},
    {"n", no_argument, NULL, IGNORED},
    {"nx", no_argument, NULL, IGNORED},
    {"nh", no_argument, NULL, IGNORED},
    {"nw", no_argument, NULL, IGNORED},
    {"q", no_argument, NULL, IGNORED},
    {"quiet", no_argument, NULL, IGNORED},
    {"silent", no_argument, NULL, IGNORED},
    {0},
};

bool take_interpreter(const char *name, const char **out)
{
    const bool is_console = strcmp(name, "console") == 0;
    *out = is_console ? NULL : name;
    if (is_console || mi_version_named(name) || strcmp(name, "dap") == 0)
        return true;
    say("--interpreter takes console, dap, mi, mi2 or mi3, not '%s'", name);
    return false;
}

static bool take_gdb_option(struct gdb_request *request, int option, const char *value)
{
    switch (option) {
    case WRITE:
        say("cannot change a program or a core");
        return false;
    case INTERPRETER:
        request->prompts = true;
        return take_interpreter(value, &request->interpreter);
    case CHILD_RESULT:
        request->returns_child_result = true;
        return true;
    case FOLDER:
        if (chdir(value) == 0)
            return true;
        say("--cd %s: %s", value, strerror(errno));
        return false;
    case 'c':
        request->files.core = value;
        return true;
    case EXECUTABLE:
        request->files.executable = value;
        return true;
    case SILENT_BATCH:
        request->is_batch = freopen("/dev/null", "w", stdout);
        return request->is_batch;
    case BATCH:
        request->is_batch = true;
        return true;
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

static bool take_amount(const char *option, const char *value, uint64_t least, uint64_t *out)
{
    const bool is_valid = parse_count(value, out) && *out >= least && *out <= UINT32_MAX;
    if (!is_valid)
        say("%s takes a whole number from %ju, not '%s'", option, least, value);
    return is_valid;
}

/* All words after --args are the program's, so getopt is moved past them. */
static bool take_program_words(struct request *request)
{
    if (!request->words[optind]) {
        say("--args needs a program");
        return false;
    }
    request->gdb.files.executable = request->words[optind++];
    while (request->words[optind])
        array_push(&request->gdb.arguments, request->words[optind++]);
    request->has_gdb_options = request->gdb.prompts = true;
    return true;
}

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    switch (option) {
    case ATTACH:
        return take_pid(value, &request->gdb.files.pid);
    case ARGUMENTS:
        return take_program_words(request);
    case SCRIPT:
        request->script_count++;
        return take_gdb_option(&request->gdb, 'x', value);
    case HOLD:
        request->holds = true;
        return true;
    case FOLDED:
        request->sampling.is_folded = true;
        return true;
    case SAMPLES:
        return take_amount("--samples", value, 1, &request->sampling.count);
    case INTERVAL:
        request->has_interval = true;
        return take_amount("--interval", value, 0, &request->sampling.interval_ms);
    default:
        request->has_gdb_options |= option != 'c';
        return take_gdb_option(&request->gdb, option, value);
    }
}

/* gdb's `EXE PID`. A file of that name is a core. */
static void take_pid_operand(string_array *operands, struct crash_files *files)
{
    uint64_t pid;
    if (operands->count == 2 && !has_target(files) && parse_count(operands->items[1], &pid) &&
        pid <= INT32_MAX && pid && operand_is_absent(operands->items[1])) {
        files->pid = (uint32_t)pid;
        operands->count--;
    }
}

/* gdb's `EXE` alone, for commands that will run it or load a core. */
static void take_program_operand(string_array *operands, struct gdb_request *request)
{
    struct crash_files *files = &request->files;
    if (operands->count == 1 && !has_target(files) && !files->executable &&
        operand_names_program(operands->items[0])) {
        files->executable = operands->items[0];
        request->prompts = true;
        operands->count--;
    }
}

static const char *misuse_of_sampling(const struct settings *settings,
                                      const struct request *request)
{
    if (!request->gdb.files.pid)
        return "--samples, --interval and --folded need -p PID";
    if (request->holds || request->gdb.commands.count)
        return "samples cannot be taken with --hold, --script or gdb's commands, which stop the "
               "process";
    return settings->is_json && request->sampling.is_folded ? "give --json or --folded, not both"
                                                            : NULL;
}

static enum status sample(const struct command_line *line, struct settings *settings,
                          struct request *request)
{
    const char *misuse = misuse_of_sampling(settings, request);
    if (misuse)
        return wrong_usage(line, "%s", misuse);
    request->sampling.count = request->sampling.count ?: USUAL_SAMPLES;
    return print_report_or_samples(settings, request->gdb.files, &request->sampling);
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
    take_pid_operand(&settings->operands, files);
    if (request->has_gdb_options)
        take_program_operand(&settings->operands, &request->gdb);
    if (!sort_operands(settings->operands.items, settings->operands.count, files))
        return wrong_usage(line, "give one core%s and at most one executable",
                           files->pid ? " or process," : "");
    const bool samples =
        request->sampling.count || request->sampling.is_folded || request->has_interval;
    const size_t command_count = request->gdb.commands.count - request->script_count;
    if (settings->is_short && (samples || command_count))
        return wrong_usage(line, "samples and gdb's commands have no --short");
    if (samples)
        return sample(line, settings, request);
    settings->holds = request->holds;
    if (settings->is_json && command_count)
        return wrong_usage(line, "gdb's commands have no --json");
    const bool may_read_commands =
        request->has_gdb_options && !request->gdb.is_batch && !settings->is_json;
    if (command_count || (may_read_commands && (has_target(files) || request->gdb.prompts)))
        return run_gdb_commands(settings, &request->gdb);
    if (request->script_count && has_target(files))
        return print_with_scripts(settings, request->gdb);
    return has_target(files) ? print_backtrace(settings, *files)
                             : wrong_usage(line, "no core was given");
}

enum status backtrace_main(int count, char **words)
{
    const bool is_gdb = count && strcmp(path_basename(words[0]), "gdb") == 0;
    struct request request = {.gdb.prompts = is_gdb,
                              .has_gdb_options = is_gdb,
                              .words = words,
                              .sampling.interval_ms = USUAL_INTERVAL_MS};
    AUTO_BUFFER help = {0};
    buffer_string(&help, usage);
    append_subcommand_names(&help);
    buffer_string(&help, "Example: fastbt core ./server\n");
    const struct command_line line = {"",
                                      buffer_text(&help),
                                      FILE_OPTIONS | REPORT_OPTIONS | PERF_MAP_OPTION | JSON_OPTION,
                                      .options = own_options,
                                      .allows_one_dash = true,
                                      .take = take_option,
                                      .context = &request,
                                      .version = is_gdb ? GDB_VERSION_TEXT : NULL};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (settings_read(&settings, &line, count, words, &status))
        status = serve(&line, &settings, &request);
    array_deinit(&request.gdb.commands);
    array_deinit(&request.gdb.arguments);
    return status;
}
