#include "cmd/cli/run_tracer.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/stand_in.h"
#include "cmd/engine/signals.h"
#include "core/live/follow.h"

static void say_of_process(uint32_t pid, const char *what)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    say("process %" PRIu32 " (%s) %s", pid, task_name(pid, &arena), what);
}

static void keep_sample(const struct run *run, struct program *program, uint32_t pid)
{
    CLEANUP(sample_deinit) struct sample sample;
    sample_init(&sample, console(), run->handler.spool.folder, handler_time(), pid);
    if (sample_take(&sample, program, &run->settings.report))
        spool_add(&run->handler.spool, &sample);
}

static struct program *open_halt(const struct run *run, struct session *session, uint32_t pid,
                                 const struct halt *halt, struct error *error)
{
    cancel_reset(console()->cancel);
    const struct report_options *options = &run->settings.report;
    const struct program_request request = {
        .pid = pid, .holds = true, .options = {options->unwind, options->past_main}, .halt = halt};
    return program_open(session, &request, error);
}

/* `halt` is NULL for a process that is not followed. */
static void report_process(const struct run *run, uint32_t pid, const struct halt *halt)
{
    struct session *session = settings_start_session(&run->settings);
    AUTO_ERROR error = {0};
    struct program *program = open_halt(run, session, pid, halt, &error);
    if (!program)
        say("%s", error.message);
    else if (run->handler.spool.folder)
        keep_sample(run, program, pid);
    else
        print_crash(&run->settings, program, session_diag(session));
    program_close(program);
    session_store(session);
    session_release(session);
}

static void announce_signal(uint32_t pid, int number, const char *before, const char *after)
{
    AUTO_BUFFER text = {0};
    buffer_string(&text, before);
    append_signal_name(number, &text);
    buffer_string(&text, after);
    say_of_process(pid, buffer_text(&text));
}

/* Most such processes have survived their signal, so this only unwinds, and downloads nothing. */
static void report_exit_from_handler(const struct run *run, const struct follow_event *event)
{
    struct halt halt = {event->halt.pid, event->halt.tid, .is_handled = true};
    struct session *session = settings_start_session(&run->settings);
    session_forbid_downloads(session);
    struct program *program = open_halt(run, session, halt.pid, &halt, NULL);
    u64_array pcs = {0};
    if (program)
        program_interrupted_pcs(program, 0, &pcs);
    program_close(program);
    session_release(session);
    array_each (pc, &pcs)
        array_each (handled, event->handled)
            if (handled->pc == *pc)
                halt.signal = handled->signal;
    array_deinit(&pcs);
    if (!halt.signal.si_signo)
        return;
    AUTO_FREE char *ending =
        string_format(", and its handler exits with status %d", WEXITSTATUS(event->status));
    announce_signal(halt.pid, halt.signal.si_signo, "crashed with ", ending);
    report_process(run, halt.pid, &halt);
}

static void report_killed(const struct run *run, const struct follow_event *event)
{
    struct task_status status;
    if (task_status(event->halt.tid, &status) && status.thread_count > 1) {
        announce_signal(event->halt.pid, event->halt.signal.si_signo, "was killed by ",
                        "; the kernel does not say in which thread");
        return;
    }
    announce_signal(event->halt.pid, event->halt.signal.si_signo, "was killed by ", "");
    report_process(run, event->halt.pid, &event->halt);
}

/* Once for each program, which a test suite may run thousands of times. */
static void say_exempted(const struct follow_event *event, struct map *said)
{
    const uint64_t key = hash_bytes(span_of_string(event->program));
    if (!map_get(said, key).number)
        say("%s runs untraced: %s", event->program, event->reason);
    map_put_number(said, key, 1);
}

static void take_event(const struct run *run, const struct follow_event *event, struct map *said)
{
    if (event->is_crash) {
        announce_signal(event->halt.pid, event->halt.signal.si_signo, "crashed with ", "");
        report_process(run, event->halt.pid, &event->halt);
    } else if (event->kind == FOLLOW_EXIT_AFTER_SIGNAL) {
        report_exit_from_handler(run, event);
    } else if (event->kind == FOLLOW_KILLED) {
        report_killed(run, event);
    } else if (event->kind == FOLLOW_EXEMPTED) {
        say_exempted(event, said);
    } else if (event->halt.pid == run->launch.pid &&
               (event->kind == FOLLOW_CONTINUED || event->kind == FOLLOW_ENDED)) {
        kill((pid_t)run->stand_in, SIGCONT); /* which has stopped if the command had */
    }
}

static bool is_listed(const tid_array *pids, uint32_t pid)
{
    array_each (listed, pids)
        if (*listed == pid)
            return true;
    return false;
}

static void add_children(uint32_t pid, tid_array *pids)
{
    tid_array tids = {0};
    task_list(pid, &tids);
    AUTO_BUFFER text = {0};
    array_each (tid, &tids)
        task_read(*tid, "children", &text);
    array_deinit(&tids);
    char *rest;
    const char *at = buffer_text(&text);
    for (uint32_t child; (child = (uint32_t)strtoul(at, &rest, 10)); at = rest)
        if (!is_listed(pids, child))
            array_push(pids, child);
}

/* As a shell or make does. Its stack says nothing of the hang. */
static bool only_awaits_child(uint32_t pid)
{
    struct task_status status;
    struct task_call call;
    tid_array children = {0};
    add_children(pid, &children);
    const bool has_children = children.count;
    array_deinit(&children);
    return has_children && task_status(pid, &status) && status.thread_count == 1 &&
           task_call(pid, &call) &&
           (call.number == SYS_wait4 || call.number == SYS_waitid ||
            call.number == SYS_rt_sigsuspend);
}

static void end_hang(const struct run *run, const struct follower *follower)
{
    tid_array pids = {0};
    if (follower)
        follow_list(follower, &pids);
    const size_t followed = pids.count;
    if (!is_listed(&pids, run->launch.pid))
        array_push(&pids, run->launch.pid);
    for (size_t i = 0; i < pids.count; i++)
        add_children(pids.items[i], &pids);
    AUTO_FREE char *what = string_format("is still running after %g s", run->timeout);
    for (size_t i = 0; i < pids.count; i++) {
        const uint32_t pid = pids.items[i];
        if (!process_lives(pid) || only_awaits_child(pid))
            continue;
        say_of_process(pid, what);
        report_process(run, pid, i < followed ? &(struct halt){.pid = pid} : NULL);
    }
    for (size_t i = 0; i < pids.count; i++)
        add_children(pids.items[i], &pids);
    array_each (pid, &pids)
        kill((pid_t)*pid, SIGKILL);
    kill((pid_t)run->stand_in, SIGCONT);
    array_deinit(&pids);
}

/* For a tracee's event, or for SIGTERM, which is the only case that is true. */
static bool await_signal(double milliseconds)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGTERM);
    const int64_t nanoseconds = (int64_t)(MAX(milliseconds, 0) * 1e6);
    const struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sigtimedwait(&set, NULL, &limit) == SIGTERM;
}

static struct cancel *report_cancel;

static void cancel_report(int number)
{
    (void)number;
    cancel_request(report_cancel);
}

/* A report may take minutes to download its files, and the command stands still meanwhile. */
static void allow_interruption(void)
{
    report_cancel = console()->cancel;
    signal(SIGINT, cancel_report);
    sigset_t interruption;
    sigemptyset(&interruption);
    sigaddset(&interruption, SIGINT);
    sigprocmask(SIG_UNBLOCK, &interruption, NULL);
}

int trace_command(const struct run *run)
{
    /* Once the command has ended, so many events are still taken: a daemon may never run out. */
    enum { LAST_EVENTS = 1000, LONGEST_REST_MS = 3600 * 1000 };
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != (pid_t)run->stand_in)
        return 0;
    launch_allow_tracer(&run->launch, (uint32_t)getpid());
    AUTO_ERROR error = {0};
    struct follower *follower = follow_start(run->launch.pid, &error);
    if (!follower)
        say("the command runs untraced: %s", error.message);
    launch_open_gate(&run->launch);
    give_up_descriptors(-1);
    allow_interruption();
    const double deadline = clock_milliseconds() + run->timeout * 1000;
    CLEANUP(map_deinit) struct map said = {0};
    bool is_ending = false, has_timed_out = false;
    for (int left = LAST_EVENTS; left && !has_timed_out; left -= is_ending) {
        struct follow_event event;
        const bool has_event = follower && follow_next(follower, false, &event);
        if (has_event)
            take_event(run, &event, &said);
        else if (is_ending)
            break;
        const double rest = run->timeout ? deadline - clock_milliseconds() : LONGEST_REST_MS;
        is_ending |= await_signal(has_event ? 0 : MIN(rest, LONGEST_REST_MS));
        has_timed_out = rest <= 0 && !is_ending && process_lives(run->launch.pid);
    }
    if (has_timed_out)
        end_hang(run, follower);
    follow_free(follower);
    return has_timed_out ? EXIT_TIMED_OUT : 0;
}
