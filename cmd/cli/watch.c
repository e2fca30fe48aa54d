/* fastbt watch */
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/handler.h"
#include "cmd/systemd/crash_entry.h"
#include "cmd/systemd/entry.h"
#include "cmd/systemd/folder.h"
#include "cmd/systemd/follower.h"
#include "cmd/systemd/throttle.h"

static const char help[] =
    "Usage: fastbt watch [OPTIONS]\n"
    "Follows the journal, and writes to it the backtrace of each new crash.\n"
    "\n"
    "  --values           show arguments and the command line, which may be secret\n"
    "  --strings          those, and the contents of strings\n"
    "  --time-limit S     for each core (300); --memory-limit MB (4000)\n"
    "  --burst N          backtraces for one bug (5) in --interval S (60)\n"
    "  --spool DIR        also keep reports and slim cores, as 'fastbt capture' does,\n"
    "                     with its --spool-size MB, --samples N, --keep-environment\n"
    "  --cursor-file FILE instead of $XDG_STATE_HOME/fastbt/cursor\n"
    "  --once             handle the crashes since the last run, and exit\n"
    "  --full, --debug-dir DIR and the other options of 'fastbt --help'\n"
    "\n"
    "Example: fastbt watch & journalctl -f -t fastbt\n";

/* Indexing recurs because a program may be upgraded, or get its debug package. */
enum { CRASHES_PER_INDEXING = 3 };

struct watcher {
    struct settings settings;
    struct handler handler;
    struct throttle throttle;
    const char *cursor_path;
    uint64_t *admitted_bug; /* in memory that is shared with each child, which sets it */
    bool is_once;
};

struct job {
    struct settings *settings; /* each child changes its own copy */
    const struct stored_crash *stored;
    const struct throttle *throttle;
    uint64_t *admitted_bug;
    const struct sample *sample; /* for sample_crash to fill */
};

static bool send_backtrace(const struct job *job, const char *path)
{
    struct session *session = settings_start_session(job->settings);
    AUTO_ERROR error = {0};
    struct program *program =
        program_open(session, &(struct program_request){.core = path}, &error);
    struct report report;
    struct report_options options = job->settings->report;
    options.deep_stacks = DEEP_STACKS_FOLDED;
    if (!program || !report_build(program, &options, &report, &error))
        return entry_send_excuse(console(), job->stored, "failed", error.message);
    /* Sending comes last: a child that met a limit after it would get a second entry. */
    session_store(session);
    alarm(0);
    const uint64_t bug = throttle_bug(job->stored, report.summary.signature ?: "");
    if (!throttle_admits(job->throttle, bug, job->stored->time))
        return entry_send_throttled(console(), job->stored, &report);
    *job->admitted_bug = bug;
    return entry_send_report(console(), job->stored, &report);
}

/* This and the next two run in a child, whose exit frees everything. */
static bool report_crash(const void *context)
{
    const struct job *job = context;
    struct stored_core core;
    struct crash_entry entry;
    AUTO_ERROR error = {0};
    if (!crash_entry_assume(&entry, job->stored, job->settings, &core, &error))
        return entry_send_excuse(console(), job->stored, "failed", error.message);
    return send_backtrace(job, core.path);
}

static bool index_programs(const void *context)
{
    const struct job *job = context;
    struct stored_core core;
    struct crash_entry entry;
    if (!crash_entry_assume(&entry, job->stored, job->settings, &core, NULL))
        return false;
    struct session *session = settings_start_session(job->settings);
    return index_core(session, core.path) != STATUS_NO_ANSWER;
}

static bool sample_crash(const void *context)
{
    const struct job *job = context;
    struct stored_core core;
    struct crash_entry entry;
    if (!crash_entry_assume(&entry, job->stored, job->settings, &core, NULL))
        return false;
    struct program *program = open_program(job->settings, settings_start_session(job->settings),
                                           (struct crash_files){.core = core.path});
    return program && sample_take(job->sample, program, &job->settings->report);
}

/* It has a child of its own, so that the entry never waits for the spool or fails with it. */
static void spool_crash(const struct watcher *watcher, struct job job)
{
    AUTO_FREE char *folder = spool_prepare(&watcher->handler.spool, console());
    if (!folder)
        return;
    const uint32_t pid = (uint32_t)strtoul(job.stored->fields[CRASH_PID] ?: "", NULL, 10);
    CLEANUP(sample_deinit) struct sample sample;
    sample_init(&sample, console(), folder, job.stored->time, pid);
    job.sample = &sample;
    AUTO_ERROR error = {0};
    if (!child_run(watcher->handler.limits, sample_crash, &job, &error))
        say("the crash of process %u was not kept: %s", pid, error.message);
    else
        spool_add(&watcher->handler.spool, &sample);
}

/* Writes the crash's one entry. True if its program keeps crashing and should be indexed. */
static bool answer(struct watcher *watcher, const struct job *job)
{
    const enum core_state state = stored_core_state(job->stored);
    if (!core_state_is_readable(state)) {
        entry_send_excuse(console(), job->stored, core_state_name(state),
                          core_state_problem(state));
        return false;
    }
    AUTO_ERROR error = {0};
    if (!child_run(watcher->handler.limits, report_crash, job, &error))
        entry_send_excuse(console(), job->stored, "failed", error.message);
    const uint64_t bug = *job->admitted_bug;
    return !error.code && bug &&
           throttle_count(&watcher->throttle, bug, job->stored->time) % CRASHES_PER_INDEXING == 0;
}

static void handle(struct watcher *watcher, const struct follower *follower,
                   const struct stored_crash *stored)
{
    const struct job job = {&watcher->settings, stored, &watcher->throttle,
                            .admitted_bug = watcher->admitted_bug};
    *job.admitted_bug = 0;
    const bool keeps_crashing = answer(watcher, &job);
    follower_save(follower, stored->cursor);
    if (watcher->handler.spool.folder && *job.admitted_bug)
        spool_crash(watcher, job);
    if (!keeps_crashing || !watcher->settings.cache.path)
        return;
    AUTO_ERROR error = {0};
    if (!child_run(watcher->handler.limits, index_programs, &job, &error))
        say("%s was not indexed: %s", stored->fields[CRASH_EXE] ?: "a program", error.message);
}

static enum status watch(struct watcher *watcher, const char *cursor_path)
{
    CLEANUP(follower_deinit) struct follower follower = {0};
    if (!follower_init(&follower, console(), cursor_path))
        return STATUS_NO_ANSWER;
    /* On a full disk, entries matter more than the position. --once depends on the position. */
    if (!follower_save(&follower, follower.start) && watcher->is_once)
        return STATUS_NO_ANSWER;
    watcher->admitted_bug = mmap(NULL, sizeof *watcher->admitted_bug, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (watcher->admitted_bug == MAP_FAILED)
        memory_failed();
    for (;;) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        struct stored_crash stored;
        if (!follower_next(&follower, !watcher->is_once, &arena, &stored))
            return follower.has_failed ? STATUS_NO_ANSWER : STATUS_CLEAN;
        /* A forged entry must not pin one program's core on another. */
        folder_describe(&stored, &arena);
        handle(watcher, &follower, &stored);
    }
}

/* Also makes its folders. NULL if the environment names no place. */
static char *default_cursor_path(void)
{
    char *path = path_in_xdg("XDG_STATE_HOME", ".local/state", "fastbt/cursor");
    if (path)
        path_make_folders(path);
    return path;
}

enum { BURST = HANDLER_OPTION_COUNT, INTERVAL, CURSOR_FILE, ONCE };

static const struct option options[] = {
    HANDLER_OPTIONS,
    {"burst", required_argument, NULL, BURST},
    {"interval", required_argument, NULL, INTERVAL},
    {"cursor-file", required_argument, NULL, CURSOR_FILE},
    {"once", no_argument, NULL, ONCE},
    {0},
};

static bool take_option(void *context, int option, const char *value)
{
    struct watcher *watcher = context;
    switch (option) {
    case BURST:
        return take_positive(options[option].name, value, &watcher->throttle.burst);
    case INTERVAL:
        return take_positive(options[option].name, value, &watcher->throttle.seconds);
    case CURSOR_FILE:
        watcher->cursor_path = value;
        return true;
    case ONCE:
        watcher->is_once = true;
        return true;
    default:
        return handler_take_option(&watcher->handler, option, value);
    }
}

static void watcher_deinit(struct watcher *watcher)
{
    settings_deinit(&watcher->settings);
    throttle_deinit(&watcher->throttle);
}

enum status watch_main(int count, char **words)
{
    CLEANUP(watcher_deinit)
    struct watcher watcher = {.handler = handler_defaults(),
                              .throttle = {.burst = 5, .seconds = 60}};
    const struct command_line line = {"watch",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS,
                                      .options = options,
                                      .take = take_option,
                                      .context = &watcher};
    enum status status;
    if (!settings_read(&watcher.settings, &line, count, words, &status))
        return status;
    if (watcher.settings.operands.count)
        return wrong_usage(&line, "watch takes only options");
    handler_hide_values(&watcher.handler, &watcher.settings.report);
    AUTO_FREE char *default_path = watcher.cursor_path ? NULL : default_cursor_path();
    if (!watcher.cursor_path && !default_path)
        return wrong_usage(&line, "set HOME or XDG_STATE_HOME, or use --cursor-file");
    AUTO_FREE char *spool =
        watcher.handler.spool.folder ? spool_prepare(&watcher.handler.spool, console()) : NULL;
    if (watcher.handler.spool.folder && !spool)
        return STATUS_NO_ANSWER;
    return watch(&watcher, watcher.cursor_path ?: default_path);
}
