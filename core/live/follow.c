/* The kinds of stop, and what each needs, are from ptrace(2), "Stopped states". */
#include "core/live/follow.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "core/live/exemption.h"
#include "core/live/state.h"

struct task {
    uint64_t age; /* first, to sort by */
    uint32_t tid;
    uint32_t pid; /* 0 if it is not followed */
    bool is_listening;
    handled_array handled; /* the newest last */

    /* Of its process, in the first thread's record. */
    bool has_handled, has_crashed, is_leaving;
};

struct follower {
    struct map tasks; /* by id; a record serves again when its id does */
    uint64_t task_count;
    struct task *current; /* waits to go on */
    int signal;           /* with this */
    struct exemptions exemptions;
    bool is_debugger;
};

static struct task *task_of(struct follower *follower, uint32_t tid)
{
    struct task *task = map_get(&follower->tasks, tid).pointer;
    if (!task) {
        task = allocate_zeroed(1, sizeof *task);
        task->tid = tid;
        map_put_pointer(&follower->tasks, tid, task);
    }
    return task;
}

/* Keeps the age, since execve also starts a record anew. */
static void reset_task(struct task *task, uint32_t pid)
{
    handled_array emptied = task->handled;
    emptied.count = 0;
    *task = (struct task){task->age, task->tid, .pid = pid, .handled = emptied};
}

struct follower *follow_start(uint32_t pid, struct error *error)
{
    const unsigned long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                                  PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
    if (!check_procfs(error))
        return NULL;
    if (ptrace(PTRACE_SEIZE, (pid_t)pid, NULL, options)) {
        explain_refusal(pid, pid, errno, error);
        return NULL;
    }
    struct follower *follower = allocate_zeroed(1, sizeof *follower);
    reset_task(task_of(follower, pid), pid);
    return follower;
}

void follow_as_debugger(struct follower *follower)
{
    follower->is_debugger = true;
}

static void resume(struct follower *follower)
{
    struct task *task = follower->current;
    if (!task)
        return;
    const pid_t tid = (pid_t)task->tid;
    const unsigned long signal = (unsigned long)follower->signal;
    if (!task_of(follower, task->pid)->is_leaving)
        ptrace(task->is_listening ? PTRACE_LISTEN : PTRACE_CONT, tid, NULL, signal);
    else if (ptrace(PTRACE_DETACH, tid, NULL, signal) == 0)
        task->pid = 0;
    follower->current = NULL;
    follower->signal = 0;
}

bool is_reported_signal(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

/* The last alone would not do: a crash handler may itself survive faults, as the JVM's does. */
static void note_handled(handled_array *handled, struct handled_signal signal)
{
    enum { MOST_KEPT = 64 };
    size_t kept = 0;
    for (size_t i = handled->count == MOST_KEPT; i < handled->count; i++)
        if (handled->items[i].pc != signal.pc)
            handled->items[kept++] = handled->items[i];
    handled->count = kept;
    array_push(handled, signal);
}

static bool take_signal(struct follower *follower, struct task *task, struct follow_event *out)
{
    siginfo_t *signal = &out->halt.signal;
    if (ptrace(PTRACE_GETSIGINFO, (pid_t)task->tid, NULL, signal))
        return false;
    out->kind = FOLLOW_SIGNAL;
    struct task_status status;
    if (!is_reported_signal(signal->si_signo) || !task_status(task->tid, &status))
        return true;
    struct task *process = task_of(follower, task->pid);
    const uint64_t bit = UINT64_C(1) << (signal->si_signo - 1);
    struct task_call call;
    if (!((status.caught | status.ignored) & bit)) {
        /* The first process of a pid namespace is immune to what is merely sent. */
        const bool is_immune = status.own_id == 1 && signal->si_code <= 0;
        out->is_crash = !process->has_crashed && !is_immune;
        process->has_crashed |= out->is_crash;
    } else if (status.caught & bit && task_call(task->tid, &call)) {
        note_handled(&task->handled, (struct handled_signal){call.pc, *signal});
        process->has_handled = true;
    }
    return true;
}

static bool is_in_call(uint32_t tid, uint64_t number)
{
    struct task_call call;
    return task_call(tid, &call) && call.number == number;
}

/* A 32-bit process has other numbers: i386's and ARM's. */
static bool is_ending_process(uint32_t tid)
{
    return is_in_call(tid, SYS_exit_group) || is_in_call(tid, 252) || is_in_call(tid, 248);
}

/* The threads that exit_group kills may stop before the one that called it. All are held until
 * that one is known, so that a report has them. */
static bool find_exit_after_signal(struct follower *follower, struct follow_event *out)
{
    struct tracer tracer = {.pid = out->halt.pid, .is_following = true};
    tracer_stop(&tracer);
    const struct task *caller = NULL;
    array_each (tracee, &tracer.tracees) {
        const struct task *task = task_of(follower, tracee->tid);
        if (task->handled.count && is_ending_process(task->tid))
            caller = task;
    }
    tracer_deinit(&tracer);
    if (!caller)
        return false;
    out->kind = FOLLOW_EXIT_AFTER_SIGNAL;
    out->halt.tid = caller->tid;
    out->handled = &caller->handled;
    return true;
}

static bool take_exit(struct follower *follower, const struct task *task, struct follow_event *out)
{
    struct task *process = task_of(follower, task->pid);
    unsigned long status;
    if (process->has_crashed || ptrace(PTRACE_GETEVENTMSG, (pid_t)task->tid, NULL, &status))
        return false;
    out->status = (int)status;
    if (WIFSIGNALED(out->status)) {
        out->kind = FOLLOW_KILLED;
        out->halt.signal.si_signo = WTERMSIG(out->status);
        out->halt.has_only_number = true;
        process->has_crashed = is_reported_signal(WTERMSIG(out->status));
        return process->has_crashed;
    }
    if (!process->has_handled || is_in_call(task->tid, SYS_exit))
        return false;
    const bool is_found = find_exit_after_signal(follower, out);
    enum { EXIT_IN_32_BITS = 1 };
    process->has_handled = !is_found && is_in_call(task->tid, EXIT_IN_32_BITS);
    return is_found;
}

/* A thread that calls execve takes over the first thread's id, and no event ends its own. */
static bool take_exec(struct follower *follower, struct task *task, struct follow_event *out)
{
    siginfo_t unused;
    waitid(P_PID, task->tid, &unused, WSTOPPED | WNOHANG | __WALL); /* or ptrace may refuse it */
    unsigned long former;
    if (ptrace(PTRACE_GETEVENTMSG, (pid_t)task->tid, NULL, &former) == 0 && former != task->tid)
        reset_task(task_of(follower, (uint32_t)former), 0);
    const bool is_leaving = task->is_leaving;
    reset_task(task, task->tid);
    if (!follower->is_debugger)
        out->reason = exempt_process(&follower->exemptions, task->tid, &out->program);
    out->kind = out->reason ? FOLLOW_EXEMPTED : FOLLOW_EXEC;
    task->is_leaving = is_leaving || out->reason;
    return !is_leaving;
}

static bool take_new_task(struct follower *follower, struct task *task, struct follow_event *out)
{
    struct task_status status = {.process = task->tid};
    task_status(task->tid, &status);
    reset_task(task, status.process);
    task->age = ++follower->task_count;
    out->halt.pid = task->pid;
    out->parent = status.parent;
    out->kind = task->pid == task->tid ? FOLLOW_PROCESS : FOLLOW_THREAD;
    return true;
}

static bool take_creation(const struct task *task, int event, struct follow_event *out)
{
    unsigned long child;
    if (ptrace(PTRACE_GETEVENTMSG, (pid_t)task->tid, NULL, &child))
        return false;
    out->kind = event == PTRACE_EVENT_CLONE ? FOLLOW_CLONED : FOLLOW_FORKED;
    out->child = (uint32_t)child;
    out->is_vfork = event == PTRACE_EVENT_VFORK;
    return true;
}

/* False if it is nothing to tell of. */
static bool take_stop(struct follower *follower, struct task *task, int code,
                      struct follow_event *out)
{
    const int event = code >> 8, number = code & 0xff;
    const bool was_listening = task->is_listening;
    const bool is_new = !task->pid && take_new_task(follower, task, out);
    follower->current = task;
    task->is_listening = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    switch (event) {
    case 0:
        follower->signal = number;
        return take_signal(follower, task, out);
    case PTRACE_EVENT_EXEC:
        return take_exec(follower, task, out);
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE:
        return follower->is_debugger && take_creation(task, event, out);
    case PTRACE_EVENT_EXIT:
        return take_exit(follower, task, out);
    default:
        if (!was_listening || task->is_listening)
            return is_new;
        out->kind = FOLLOW_CONTINUED;
        return true;
    }
}

static bool take_end(struct task *task, struct follow_event *out)
{
    if (waitpid((pid_t)task->tid, &out->status, WNOHANG | __WALL) <= 0)
        return false;
    out->halt.pid = task->pid ?: task->tid;
    out->kind = out->halt.pid == task->tid ? FOLLOW_ENDED : FOLLOW_THREAD_ENDED;
    reset_task(task, 0);
    return true;
}

bool follow_next(struct follower *follower, bool waits, struct follow_event *out)
{
    for (;;) {
        resume(follower);
        /* A tracee's stops come without WSTOPPED. With WNOWAIT its signal outlives us. */
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | __WALL | (waits ? 0 : WNOHANG)))
            return false;
        if (!info.si_pid) {
            errno = EAGAIN;
            return false;
        }
        struct task *task = task_of(follower, (uint32_t)info.si_pid);
        *out = (struct follow_event){.halt = {task->pid, .tid = task->tid}};
        if (info.si_code == CLD_TRAPPED ? take_stop(follower, task, info.si_status, out)
                                        : take_end(task, out))
            return true;
    }
}

void follow_replace_signal(struct follower *follower, int number)
{
    follower->signal = number;
}

void follow_let_go(struct follower *follower, uint32_t pid)
{
    task_of(follower, pid)->is_leaving = true;
    tid_array tids = {0};
    task_list(pid, &tids);
    array_each (tid, &tids)
        ptrace(PTRACE_INTERRUPT, (pid_t)*tid, NULL, NULL);
    array_deinit(&tids);
}

void follow_list(const struct follower *follower, tid_array *out)
{
    ARRAY(struct task) processes = {0};
    for (size_t i = 0; i < follower->tasks.capacity; i++) {
        const struct task *task = follower->tasks.entries[i].value.pointer;
        if (task && task->pid == task->tid)
            array_push(&processes, *task);
    }
    array_sort_by_key(&processes);
    array_each (process, &processes)
        array_push(out, process->pid);
    array_deinit(&processes);
}

static void free_task(void *task)
{
    array_deinit(&((struct task *)task)->handled);
    free(task);
}

void follow_free(struct follower *follower)
{
    if (!follower)
        return;
    map_destroy_values(&follower->tasks, free_task);
    exemptions_deinit(&follower->exemptions);
    free(follower);
}
