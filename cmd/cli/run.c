/* fastbt run */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/run_tracer.h"
#include "cmd/cli/stand_in.h"

static const char help[] =
    "Usage: fastbt run [OPTIONS] -- COMMAND...\n"
    "Runs a command, and reports each process beneath it that crashes, on standard\n"
    "error. It needs no core. The exit status is the command's.\n"
    "\n"
    "  --timeout S        then report what is running, kill it, and exit with 124\n"
    "  --spool DIR        keep JSON reports and slim cores there instead\n"
    "  --spool-size MB    the most that it holds (500)\n"
    "  --samples N        crashes kept for one signature of one program (3)\n"
    "  --keep-environment leave the environment and the arguments in the slim core\n"
    "  --full, --json, --debug-dir DIR and the other options of 'fastbt --help'\n"
    "\n"
    "Example: fastbt run --timeout 600 -- ctest\n";

enum { TIMEOUT = HANDLER_OPTION_COUNT };

static const struct option options[] = {
    {"timeout", required_argument, NULL, TIMEOUT},
    {"spool", required_argument, NULL, SPOOL},
    {"spool-size", required_argument, NULL, SPOOL_SIZE},
    {"samples", required_argument, NULL, SAMPLES},
    {"keep-environment", no_argument, NULL, KEEP_ENVIRONMENT},
    {0},
};

static bool take_option(void *context, int option, const char *value)
{
    struct run *run = context;
    if (option != TIMEOUT)
        return handler_take_option(&run->handler, option, value);
    char *end;
    run->timeout = strtod(value, &end);
    const bool is_valid = !*end && run->timeout > 0 && isfinite(run->timeout);
    if (!is_valid)
        say("--timeout takes a positive number of seconds, not '%s'", value);
    return is_valid;
}

/* Our files must not take those numbers. The command finds them closed again. */
static void fill_closed_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static int run_command(struct run *run, const char *const *words)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    console()->on_failure = NULL; /* the command matters more than its report */
    AUTO_ERROR error = {0};
    const struct launch_request request = {words, .inheritance = inheritance()};
    if (!launch_start(&run->launch, &request, &error)) {
        say("cannot start %s: %s", words[0], error.message);
        return EXIT_NOT_EXECUTABLE;
    }
    run->stand_in = (uint32_t)getpid();
    const pid_t child = fork();
    if (!child)
        _exit(trace_command(run));
    if (child < 0) {
        say("the command runs untraced: %s", strerror(errno));
        launch_open_gate(&run->launch);
    }
    give_up_descriptors(run->launch.gate);
    uint32_t tracer = (uint32_t)MAX(child, 0);
    int tracer_status = 0;
    const int status = stand_in(&run->launch, &tracer, &tracer_status);
    if (tracer && kill(child, SIGTERM) == 0)
        waitpid(child, &tracer_status, 0);
    const int failure = launch_finish(&run->launch);
    if (failure)
        say("%s: %s", words[0],
            failure == ENOENT && !strchr(words[0], '/') ? "command not found" : strerror(failure));
    if (WIFSIGNALED(tracer_status))
        say("the tracer ended early (%s), and crashes may have been missed",
            strsignal(WTERMSIG(tracer_status)));
    const bool has_timed_out =
        WIFEXITED(tracer_status) && WEXITSTATUS(tracer_status) == EXIT_TIMED_OUT;
    return has_timed_out ? EXIT_TIMED_OUT : end_like(status);
}

static void run_deinit(struct run *run)
{
    settings_deinit(&run->settings);
}

enum status run_main(int count, char **words)
{
    fill_closed_descriptors();
    CLEANUP(run_deinit) struct run run = {.handler = handler_defaults()};
    const struct command_line line = {"run",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS | JSON_OPTION | PERF_MAP_OPTION,
                                      .options = options,
                                      .ends_at_operand = true,
                                      .take = take_option,
                                      .context = &run};
    enum status status;
    if (!settings_read(&run.settings, &line, count, words, &status))
        return status;
    if (!run.settings.operands.count)
        return wrong_usage(&line, "no command was given");
    AUTO_FREE char *folder =
        run.handler.spool.folder ? spool_prepare(&run.handler.spool, console()) : NULL;
    if (run.handler.spool.folder && !folder)
        return STATUS_NO_ANSWER;
    run.handler.spool.folder = folder;
    run.settings.report.keeps_environment = run.handler.keeps_environment;
    array_push(&run.settings.operands, NULL);
    return (enum status)run_command(&run, run.settings.operands.items);
}
