/* fastbt capture */
#include <fcntl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/handler.h"
#include "cmd/systemd/owner.h"
#include "core/locate/live_files.h"
#include "index/cache/shared.h"

static const char help[] =
    "Usage: fastbt capture [OPTIONS] PID\n"
    "A handler for the kernel's core_pattern. Reads the core of the dying process\n"
    "PID from standard input, and keeps a JSON report and a slim core.\n"
    "\n"
    "  --spool DIR        where they are kept (/var/spool/fastbt)\n"
    "  --spool-size MB    the most that it holds (500)\n"
    "  --samples N        crashes kept for one signature of one program (3)\n"
    "  --values           report arguments and the command line, which may be secret\n"
    "  --strings          those, and the contents of strings\n"
    "  --keep-environment leave the environment and the arguments in the slim core\n"
    "  --time-limit S     for the core (300); --memory-limit MB (4000)\n"
    "  --full, --debug-dir DIR and the other options of 'fastbt --help'\n"
    "\n"
    "Example: fastbt capture %P, which kernel.core_pattern must have as\n"
    "         |/usr/bin/fastbt capture %P\n";

struct capture {
    struct settings settings;
    struct handler handler;
    struct live_files live;
    struct error unreachable; /* why the process's files are not held */
    struct crash_owner owner;
    struct sample sample;
};

/* The kernel drops all but ten lines in five seconds from each opening of its log (devkmsg_open, in
 * kernel/printk/printk.c), and one large crash can evict more samples than that. */
static void reopen_kernel_log(void)
{
    const int log = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);
    if (log < 0)
        return;
    dup2(log, STDERR_FILENO);
    close(log);
}

/* The kernel starts a handler with standard input alone. Files must not take the other numbers.
 * True if messages go to the kernel's log. */
static bool open_missing_outputs(void)
{
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    if (fcntl(STDERR_FILENO, F_GETFD) >= 0)
        return false;
    if (open("/dev/kmsg", O_WRONLY) >= 0)
        return true;
    open("/dev/null", O_WRONLY);
    return false;
}

/* A process may run code that its user cannot read: it gave up root, or the program is only
 * executable. Such files are opened while we still can, and the rest only once the core is read. */
static void open_closed_code(const struct live_files *live)
{
    array_each (file, &live->files) {
        struct statx status;
        if (statx(file->descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_MODE,
                  &status) ||
            !S_ISREG(status.stx_mode) || (status.stx_mode & S_IROTH))
            continue;
        AUTO_FREE char *link = string_format("/proc/self/fd/%d", file->descriptor);
        const int descriptor = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (descriptor < 0)
            continue;
        dup3(descriptor, file->descriptor, O_CLOEXEC);
        close(descriptor);
    }
}

static bool confine(struct capture *capture, struct error *error)
{
    struct settings *settings = &capture->settings;
    open_closed_code(&capture->live);
    owner_use_cache(&capture->owner, settings);
    settings->paths.no_debuginfod = true;
    live_files_use(&capture->live, &settings->paths);
    live_files_confine(&capture->live, &settings->paths, settings->cache.path);
    array_push(&capture->live.trusted_folders, SYSTEM_CACHE_DIR);
    return owner_confine_reader(&capture->owner, settings, false, error);
}

/* This runs in a child, which changes its own copy, and whose exit frees everything. */
static bool take_sample(const void *context)
{
    struct capture *capture = (struct capture *)context;
    AUTO_ERROR error = {0};
    if (!confine(capture, &error)) {
        say("%s", error.message);
        return false;
    }
    struct session *session = settings_start_session(&capture->settings);
    struct opened_target *core = core_open("-", session_diag(session)->observer, &error);
    /* The kernel may hold the process until the pipe has no reader. */
    dup2(STDERR_FILENO, STDIN_FILENO);
    if (!core) {
        say("standard input: %s", error.message);
        return false;
    }
    core_set_time(core, time(NULL));
    if (capture->unreachable.code)
        diag_warn(session_diag(session), "the files of process %u could not be opened: %s",
                  capture->sample.pid, capture->unreachable.message);
    struct program *program = program_of_core(session, core, NULL);
    const bool is_taken = sample_take(&capture->sample, program, &capture->settings.report);
    finish_last_session(session);
    return is_taken;
}

static enum status keep_sample(struct capture *capture)
{
    AUTO_ERROR error = {0};
    if (!child_run(capture->handler.limits, take_sample, capture, &error)) {
        say("the crash of process %u was not kept: %s", capture->sample.pid, error.message);
        return STATUS_NO_ANSWER;
    }
    const enum spool_result result = spool_add(&capture->handler.spool, &capture->sample);
    if (result == SPOOL_FAILED)
        return STATUS_NO_ANSWER;
    return result != SPOOL_LACKS_CORE && capture->sample.facts->is_clean ? STATUS_CLEAN
                                                                         : STATUS_NOT_CLEAN;
}

/* The kernel pipes a core whatever the limit, unless that is 1 (fs/coredump.c). Most processes have
 * 0 without having asked for it, so their crashes are kept too. */
static bool has_zero_core_limit(uint32_t pid)
{
    struct rlimit limit;
    return pid && prlimit((pid_t)pid, RLIMIT_CORE, NULL, &limit) == 0 && !limit.rlim_cur;
}

static enum status capture_crash(struct capture *capture, uint32_t pid)
{
    AUTO_FREE char *folder = spool_prepare(&capture->handler.spool, console());
    if (!folder)
        return STATUS_NO_ANSWER;
    sample_init(&capture->sample, console(), folder, handler_time(), pid);
    /* The process lasts only as long as its core is unread. */
    if (!live_files_open(&capture->live, pid, NULL, &capture->unreachable))
        say("warning: process %u: %s", pid, capture->unreachable.message);
    capture->sample.had_zero_limit = has_zero_core_limit(pid);
    owner_of_process(&capture->owner, pid, capture->live.root);
    const enum status status = keep_sample(capture);
    error_clear(&capture->unreachable);
    array_deinit(&capture->owner.rights.groups);
    live_files_close(&capture->live);
    sample_deinit(&capture->sample);
    return status;
}

static void capture_deinit(struct capture *capture)
{
    settings_deinit(&capture->settings);
}

enum status capture_main(int count, char **words)
{
    static const struct option options[] = {HANDLER_OPTIONS, {0}};
    const bool logs_to_kernel = open_missing_outputs();
    CLEANUP(capture_deinit)
    struct capture capture = {.handler = handler_defaults()};
    capture.handler.limits.takes_input = true;
    capture.handler.spool.folder = "/var/spool/fastbt";
    capture.handler.spool.after_eviction = logs_to_kernel ? reopen_kernel_log : NULL;
    const struct command_line line = {"capture",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS,
                                      .options = options,
                                      .take = handler_take_option,
                                      .context = &capture.handler};
    struct settings *settings = &capture.settings;
    enum status status;
    uint64_t pid;
    if (!settings_read(settings, &line, count, words, &status))
        return status;
    if (settings->operands.count != 1 || !parse_count(settings->operands.items[0], &pid) ||
        pid > INT32_MAX)
        return wrong_usage(&line, "give the id of the process, which is %%P in core_pattern");
    if (settings->paths.sysroot)
        return wrong_usage(&line, "capture uses the process's own root, and takes no --sysroot");
    handler_hide_values(&capture.handler, &settings->report);
    return capture_crash(&capture, (uint32_t)pid);
}
