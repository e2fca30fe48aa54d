#include "cmd/engine/inferior.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/diag.h"

enum { LONGEST_DETACH_MS = 1000, DETACH_POLL_US = 200 };

uint32_t inferior_thread_number(struct inferior *inferior, uint32_t tid)
{
    if (!map_get(&inferior->thread_numbers, tid).number)
        map_put_number(&inferior->thread_numbers, tid, ++inferior->last_thread_number);
    return (uint32_t)map_get(&inferior->thread_numbers, tid).number;
}

const char *inferior_thread_name(const struct inferior *inferior, struct arena *arena)
{
    return task_name(inferior->halt.tid, arena);
}

void inferior_switch(struct inferior *inferior, uint32_t child)
{
    if (inferior->pid)
        follow_let_go(inferior->follower, inferior->pid);
    map_deinit(&inferior->thread_numbers);
    *inferior = (struct inferior){inferior->follower, child, .number = inferior->number + 1};
    inferior_thread_number(inferior, child);
}

static void let_go(struct inferior *inferior, const struct follow_event *event)
{
    if (event->kind != FOLLOW_ENDED && event->kind != FOLLOW_THREAD_ENDED)
        follow_let_go(inferior->follower, event->halt.pid);
}

static void let_waiting_go(struct inferior *inferior)
{
    for (struct follow_event event; follow_next(inferior->follower, false, &event);)
        let_go(inferior, &event);
}

bool inferior_next(struct inferior *inferior, bool may_switch, struct follow_event *out)
{
    for (;;) {
        if (!follow_next(inferior->follower, true, out)) {
            if (errno != EINTR)
                return false;
        } else if (out->halt.pid == inferior->pid) {
            if (out->kind == FOLLOW_SIGNAL)
                inferior->halt = out->halt;
            return true;
        } else if (may_switch && out->kind == FOLLOW_PROCESS && out->parent == inferior->pid) {
            return true;
        } else {
            let_go(inferior, out);
        }
    }
}

struct inferior *inferior_start(const struct launch_request *request, int execs, int *status,
                                struct error *error)
{
    struct launch launch;
    if (!launch_start(&launch, request, error))
        return NULL;
    struct follower *follower = follow_start(launch.pid, error);
    if (!follower) {
        kill((pid_t)launch.pid, SIGKILL);
        waitpid((pid_t)launch.pid, NULL, 0);
        launch_finish(&launch);
        return NULL;
    }
    follow_as_debugger(follower);
    struct inferior *inferior = allocate_zeroed(1, sizeof *inferior);
    inferior->follower = follower;
    inferior_switch(inferior, launch.pid);
    launch_open_gate(&launch);
    struct follow_event event = {0};
    while (execs && inferior_next(inferior, false, &event) && event.kind != FOLLOW_ENDED)
        execs -= event.kind == FOLLOW_EXEC;
    const int failure = launch_finish(&launch);
    if (!execs)
        return inferior;
    inferior_free(inferior);
    *status = event.status;
    if (failure)
        error_from_errno(error, failure);
    return NULL;
}

void inferior_pass_signal(struct inferior *inferior, bool passes)
{
    const int number = inferior->halt.signal.si_signo;
    struct task_status status;
    const bool suspends =
        (number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) &&
        task_status(inferior->halt.tid, &status) && !(status.caught >> (number - 1) & 1);
    if (suspends || !passes)
        follow_replace_signal(inferior->follower, 0);
}

void inferior_kill(struct inferior *inferior)
{
    kill((pid_t)inferior->pid, SIGKILL);
    struct follow_event event;
    while (inferior_next(inferior, false, &event) && event.kind != FOLLOW_ENDED)
        continue;
}

static bool is_traced(uint32_t pid)
{
    tid_array threads = {0};
    bool has_tracer = false;
    struct task_status status;
    task_list(pid, &threads);
    array_each (tid, &threads)
        has_tracer |= task_status(*tid, &status) && status.tracer && !task_has_ended(&status);
    array_deinit(&threads);
    return has_tracer;
}

void inferior_detach(struct inferior *inferior)
{
    follow_let_go(inferior->follower, inferior->pid);
    for (const double start = clock_milliseconds();
         is_traced(inferior->pid) && clock_milliseconds() - start < LONGEST_DETACH_MS;) {
        let_waiting_go(inferior);
        usleep(DETACH_POLL_US);
    }
}

void inferior_free(struct inferior *inferior)
{
    let_waiting_go(inferior);
    follow_free(inferior->follower);
    map_deinit(&inferior->thread_numbers);
    free(inferior);
}
