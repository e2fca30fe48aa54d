#include "core/live/tracer.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

#include "core/base/diag.h"

/* A thread in uninterruptible sleep may never wake. One that only waits for a processor will. */
enum { SLEEPER_WAIT_MS = 50, LONGEST_WAIT_MS = 1000, POLL_US = 20, REAPING_MS = 10 };

/* ptrace refuses a thread that is ending as it refuses one that is not ours to trace. */
static bool is_refusal(uint32_t tid, int error)
{
    struct task_status status;
    return error != ESRCH && task_status(tid, &status) && !task_has_ended(&status);
}

static void interrupt(struct tracer *tracer, uint32_t tid)
{
    if (!tracer->is_following && tracer->spares(tracer->context, tid)) {
        array_push(&tracer->tracees, (struct tracee){tid, TRACEE_SPARED});
        return;
    }
    if (!tracer->tracees.count)
        tracer->stopped_at = clock_milliseconds();
    const bool is_ours = tracer->is_following || ptrace(PTRACE_SEIZE, (pid_t)tid, NULL, NULL) == 0;
    const int error = is_ours ? 0 : errno;
    if (!error) {
        ptrace(PTRACE_INTERRUPT, (pid_t)tid, NULL, NULL);
        array_push(&tracer->tracees, (struct tracee){tid, TRACEE_SEIZED});
    } else if (is_refusal(tid, error)) {
        tracer->refusal = error;
        tracer->refused_tid = tid;
    }
}

/* False if there can be no other thread. The list may end early at one that ends meanwhile. */
static bool interrupt_new_threads(struct tracer *tracer)
{
    tid_array tids = {0};
    task_list(tracer->pid, &tids);
    const size_t known = tracer->seen.count, listed = tids.count;
    for (size_t i = 0; i < tids.count && !tracer->refusal; i++) {
        if (!map_get(&tracer->seen, tids.items[i]).number)
            interrupt(tracer, tids.items[i]);
        map_put_number(&tracer->seen, tids.items[i], 1);
    }
    array_deinit(&tids);
    struct task_status status;
    return tracer->seen.count > known ||
           (task_status(tracer->pid, &status) && status.thread_count > listed);
}

/* The CLD_ code of what has happened to a tracee, or 0. Without WNOWAIT the kernel would forget the
 * signal that a thread stopped for, and deliver it only if we lived to hand it back. */
static int peek(uint32_t tid)
{
    siginfo_t info = {0};
    return waitid(P_PID, tid, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL)
               ? -1
               : info.si_code;
}

/* A follower has had to take that event, so it cannot be peeked at. */
static bool is_at_exec(uint32_t tid)
{
    siginfo_t info;
    return ptrace(PTRACE_GETSIGINFO, (pid_t)tid, NULL, &info) == 0 &&
           info.si_code >> 8 == PTRACE_EVENT_EXEC;
}

static bool has_settled(const struct tracer *tracer, struct tracee *tracee, double waited)
{
    const int event = peek(tracee->tid);
    struct task_status status;
    if (event)
        tracee->state = event == CLD_TRAPPED ? TRACEE_STOPPED : TRACEE_GONE;
    else if (tracer->is_following && is_at_exec(tracee->tid))
        tracee->state = TRACEE_STOPPED;
    else if (waited < SLEEPER_WAIT_MS)
        return false;
    /* No event tells of a first thread that has ended before the others. */
    else if (!task_status(tracee->tid, &status) || task_has_ended(&status))
        tracee->state = TRACEE_GONE;
    else if (status.state == 'D' || waited > LONGEST_WAIT_MS)
        tracee->state = TRACEE_STUCK;
    return tracee->state != TRACEE_SEIZED;
}

/* A thread may start another until it has stopped, so the list is read until it holds no more. */
static void stop_all(struct tracer *tracer)
{
    tracer->stopped_at = clock_milliseconds();
    for (size_t next = 0; interrupt_new_threads(tracer) && !tracer->refusal;) {
        for (; next < tracer->tracees.count; next++) {
            struct tracee *tracee = &tracer->tracees.items[next];
            while (tracee->state == TRACEE_SEIZED &&
                   !has_settled(tracer, tracee, clock_milliseconds() - tracer->stopped_at))
                usleep(POLL_US);
        }
        if (tracer->lacks_threads)
            return;
        tracer->lacks_threads = clock_milliseconds() - tracer->stopped_at > 2 * LONGEST_WAIT_MS;
    }
    tracer->lacks_threads = false;
}

static void *trace(void *context)
{
    struct tracer *tracer = context;
    tracer->own_tid = gettid();
    stop_all(tracer);
    if (!tracer->refusal)
        tracer->on_stop(tracer->context);
    const bool holds = tracer->holds && !tracer->refusal;
    sem_post(&tracer->has_stopped);
    if (holds)
        sem_wait(&tracer->may_end);
    return NULL;
}

/* execve waits until the tracer has reaped the process's other threads, and PTRACE_SEIZE waits for
 * execve (ptrace(2), "execve(2) under ptrace"). So the thread that is not seizing reaps. */
static void reap_ended_threads(uint32_t pid)
{
    tid_array tids = {0};
    task_list(pid, &tids);
    array_each (tid, &tids) {
        const int event = peek(*tid);
        if (*tid != pid && (event == CLD_EXITED || event == CLD_KILLED || event == CLD_DUMPED))
            waitpid((pid_t)*tid, NULL, WNOHANG | __WALL);
    }
    array_deinit(&tids);
}

static void await_stop(struct tracer *tracer)
{
    enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };
    for (;; reap_ended_threads(tracer->pid)) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_nsec += (long)REAPING_MS * NS_PER_MS;
        until.tv_sec += until.tv_nsec / NS_PER_SECOND;
        until.tv_nsec %= NS_PER_SECOND;
        if (sem_clockwait(&tracer->has_stopped, CLOCK_MONOTONIC, &until) == 0)
            break;
    }
#ifdef __SANITIZE_THREAD__
    __tsan_acquire(&tracer->has_stopped); /* clang 14's TSan knows sem_post, but not this wait */
#endif
}

bool tracer_stop(struct tracer *tracer)
{
    tracer_deinit(tracer);
    *tracer =
        (struct tracer){tracer->pid,    tracer->holds,   tracer->on_stop,
                        tracer->spares, tracer->context, .is_following = tracer->is_following};
    if (tracer->is_following) {
        stop_all(tracer);
        tracer->is_running = true;
        if (tracer->on_stop)
            tracer->on_stop(tracer->context);
        return true;
    }
    sem_init(&tracer->has_stopped, 0, 0);
    sem_init(&tracer->may_end, 0, 0);
    /* Ctrl-Z must not suspend us while the process waits for us. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&tracer->thread, NULL, trace, tracer);
    tracer->is_running = !error;
    if (error)
        tracer->refusal = error;
    else
        await_stop(tracer);
    if (!tracer->holds || tracer->refusal)
        tracer_release(tracer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !tracer->refusal;
}

void tracer_release(struct tracer *tracer)
{
    if (!tracer->is_running)
        return;
    if (!tracer->is_following) {
        sem_post(&tracer->may_end);
        pthread_join(tracer->thread, NULL);
        /* The kernel wakes a joiner before it detaches the tracees, and frees the id after. */
        while (tgkill(getpid(), tracer->own_tid, 0) == 0)
            usleep(POLL_US);
    }
    tracer->released_at = clock_milliseconds();
    tracer->is_running = false;
}

void tracer_deinit(struct tracer *tracer)
{
    tracer_release(tracer);
    array_deinit(&tracer->tracees);
    map_deinit(&tracer->seen);
}
