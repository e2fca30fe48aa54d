/* Starting the inferior, and gdb's words for what then happens to it. */
#include "cmd/gdb/inferior.h"

#include <errno.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/engine/signals.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/values.h"
#include "core/live/launch.h"

enum { LONGEST_DETACH_MS = 1000, DETACH_POLL_US = 200 };

/* A signal's handler is given no argument of ours. 0 while there is no inferior. */
static volatile sig_atomic_t inferior_pid;

/* A terminal's Ctrl-C has reached the inferior too. */
static void pass_interrupt(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (inferior_pid && info->si_code != SI_KERNEL)
        kill(inferior_pid, number);
}

static void end_with_inferior(int number)
{
    if (inferior_pid)
        kill(inferior_pid, SIGKILL);
    signal(number, SIG_DFL);
    raise(number);
}

static void follow_only(struct inferior *inferior, uint32_t pid)
{
    inferior->pid = pid;
    inferior_pid = (sig_atomic_t)pid;
    inferior->number++;
    map_deinit(&inferior->thread_numbers);
    inferior->thread_numbers = (struct map){0};
    inferior->last_thread_number = 0;
    inferior_thread_number(inferior, pid);
}

uint32_t inferior_thread_number(struct inferior *inferior, uint32_t tid)
{
    if (!map_get(&inferior->thread_numbers, tid).number)
        map_put_number(&inferior->thread_numbers, tid, ++inferior->last_thread_number);
    return (uint32_t)map_get(&inferior->thread_numbers, tid).number;
}

const char *signal_in_words(struct debugger *debugger, int32_t number)
{
    AUTO_BUFFER text = {0};
    append_signal_name(number, &text);
    buffer_string(&text, ", ");
    append_signal_description(number, &text);
    return debugger_keep(debugger, buffer_text(&text));
}

static void let_stranger_go(struct inferior *inferior, const struct follow_event *event)
{
    if (event->kind != FOLLOW_ENDED && event->kind != FOLLOW_THREAD_ENDED)
        follow_let_go(inferior->follower, event->halt.pid);
}

static void take_waiting_events(struct inferior *inferior)
{
    for (struct follow_event event; follow_next(inferior->follower, false, &event);)
        let_stranger_go(inferior, &event);
}

static void forget_inferior(struct debugger *debugger)
{
    struct inferior *inferior = debugger->inferior;
    inferior_pid = 0;
    take_waiting_events(inferior);
    follow_free(inferior->follower);
    map_deinit(&inferior->thread_numbers);
    free(inferior);
    debugger->inferior = NULL;
    debugger->files.pid = 0;
    convenience_forget(debugger->kept, "_thread");
}

/* Of the inferior, or with `may_switch` of a new child of it. False if it has vanished. */
static bool next_event(struct inferior *inferior, bool may_switch, struct follow_event *out)
{
    for (;;) {
        if (!follow_next(inferior->follower, true, out)) {
            if (errno != EINTR)
                return false;
        } else if (out->halt.pid == inferior->pid ||
                   (may_switch && out->kind == FOLLOW_PROCESS && out->parent == inferior->pid)) {
            return true;
        } else {
            let_stranger_go(inferior, out);
        }
    }
}

void inferior_kill(struct debugger *debugger)
{
    kill((pid_t)debugger->inferior->pid, SIGKILL);
    struct follow_event event;
    while (next_event(debugger->inferior, false, &event) && event.kind != FOLLOW_ENDED)
        continue;
    forget_inferior(debugger);
}

/* A signal that would only suspend it is dropped, since nobody would wake it. */
static void decide_signal(struct debugger *debugger, const struct halt *halt)
{
    const int32_t number = halt->signal.si_signo;
    struct task_status status;
    const bool suspends =
        (number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) &&
        task_status(halt->tid, &status) && !signal_set_has(status.caught, number);
    if (suspends || !signal_set_has(debugger->startup.signals.passes, number))
        follow_replace_signal(debugger->inferior->follower, 0);
}

static bool is_followed(const struct inferior *inferior)
{
    tid_array threads = {0};
    bool is_traced = false;
    struct task_status status;
    task_list(inferior->pid, &threads);
    array_each (tid, &threads)
        is_traced |= task_status(*tid, &status) && status.tracer && !task_has_ended(&status);
    array_deinit(&threads);
    return is_traced;
}

void inferior_detach(struct debugger *debugger)
{
    struct inferior *inferior = debugger->inferior;
    decide_signal(debugger, &inferior->halt);
    follow_let_go(inferior->follower, inferior->pid);
    for (const double start = clock_milliseconds();
         is_followed(inferior) && clock_milliseconds() - start < LONGEST_DETACH_MS;) {
        take_waiting_events(inferior);
        usleep(DETACH_POLL_US);
    }
    forget_inferior(debugger);
}

struct child_setup {
    const struct startup *startup;
    const char *folder;
};

/* Where a sandbox forbids the personality, addresses stay random. */
static void set_up_child(void *context)
{
    const struct child_setup *setup = context;
    environ = (char **)setup->startup->environment.items;
    if (!setup->startup->randomizes)
        personality((unsigned long)personality(UINT32_MAX) | ADDR_NO_RANDOMIZE);
    if (*setup->folder && chdir(setup->folder)) {
        dprintf(STDERR_FILENO, "Error changing to %s: %m\n", setup->folder);
        _exit(EXIT_NOT_FOUND);
    }
}

static bool launch_inferior(struct debugger *debugger, struct launch *launch, struct error *error)
{
    struct startup *startup = &debugger->startup;
    struct child_setup setup = {startup, debugger_path(debugger, startup->folder)};
    string_array words = {0};
    startup_command(debugger, &words);
    array_push(&startup->environment, NULL);
    const struct launch_request request = {words.items, startup->inheritance, set_up_child, &setup};
    const bool is_launched = launch_start(launch, &request, error);
    startup->environment.count--;
    array_deinit(&words);
    if (!is_launched)
        return false;
    struct follower *follower = follow_start(launch->pid, error);
    if (!follower) {
        kill((pid_t)launch->pid, SIGKILL);
        waitpid((pid_t)launch->pid, NULL, 0);
        launch_finish(launch);
        return false;
    }
    follow_as_debugger(follower);
    debugger->inferior = allocate_zeroed(1, sizeof *debugger->inferior);
    debugger->inferior->follower = follower;
    follow_only(debugger->inferior, launch->pid);
    static const int endings[] = {SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], end_with_inferior) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    launch_open_gate(launch);
    return true;
}

bool inferior_start(struct debugger *debugger)
{
    const struct startup *startup = &debugger->startup;
    struct launch launch;
    AUTO_ERROR error = {0};
    sink_flush(debugger->settings->sink, &debugger->out);
    if (!launch_inferior(debugger, &launch, &error))
        return debugger_error(debugger, "Cannot run the program: %s.", error.message);
    /* The shell and a wrapper each load the next program in their own place. */
    int execs_left = startup->lacks_shell ? 1 : *startup->wrapper ? 3 : 2;
    struct follow_event event = {0};
    while (execs_left && next_event(debugger->inferior, false, &event) &&
           event.kind != FOLLOW_ENDED)
        execs_left -= event.kind == FOLLOW_EXEC;
    const int failure = launch_finish(&launch);
    if (!execs_left)
        return true;
    forget_inferior(debugger);
    if (failure)
        debugger_error(debugger, "Cannot exec %s: %s.",
                       startup->lacks_shell ? debugger->files.executable : "the shell",
                       strerror(failure));
    if (WIFSIGNALED(event.status))
        return debugger_error(debugger, "During startup program terminated with signal %s.",
                              signal_in_words(debugger, WTERMSIG(event.status)));
    if (!WEXITSTATUS(event.status))
        return debugger_error(debugger, "During startup program exited normally.");
    return debugger_error(debugger, "During startup program exited with code %d.",
                          WEXITSTATUS(event.status));
}

static void tell_of_signal(struct debugger *debugger, const struct halt *halt)
{
    struct inferior *inferior = debugger->inferior;
    const char *words = signal_in_words(debugger, halt->signal.si_signo);
    buffer_byte(&debugger->out, '\n');
    if (inferior->number == 1 && inferior->last_thread_number == 1) {
        debugger_print(debugger, "Program received signal %s.", words);
        return;
    }
    CLEANUP(arena_deinit) struct arena arena = {0};
    buffer_string(&debugger->out, "Thread ");
    if (inferior->number > 1)
        buffer_format(&debugger->out, "%u.", inferior->number);
    debugger_print(debugger, "%u \"%s\" received signal %s.",
                   inferior_thread_number(inferior, halt->tid), task_name(halt->tid, &arena),
                   words);
}

static void take_end(struct debugger *debugger, int status)
{
    const struct inferior *inferior = debugger->inferior;
    convenience_forget(debugger->kept, "_exitcode");
    convenience_forget(debugger->kept, "_exitsignal");
    if (WIFSIGNALED(status)) {
        debugger_set_number(debugger, "_exitsignal", WTERMSIG(status));
        buffer_format(&debugger->out,
                      "\nProgram terminated with signal %s.\nThe program no longer exists.\n",
                      signal_in_words(debugger, WTERMSIG(status)));
    } else {
        const int code = WEXITSTATUS(status);
        debugger->child_status = code;
        debugger_set_number(debugger, "_exitcode", code);
        buffer_format(&debugger->out, "[Inferior %u (process %u) ", inferior->number,
                      inferior->pid);
        if (code)
            debugger_print(debugger, "exited with code 0%o]", (unsigned)code);
        else
            debugger_print(debugger, "exited normally]");
    }
    forget_inferior(debugger);
}

static void take_fork(struct debugger *debugger, uint32_t child, bool is_vfork)
{
    struct inferior *inferior = debugger->inferior;
    const char *call = is_vfork ? "vfork" : "fork";
    const bool tells = !debugger->startup.hides_process_events;
    if (!debugger->startup.follows_child) {
        if (tells)
            debugger_print(debugger, "[Detaching after %s from child process %u]", call, child);
        return;
    }
    if (tells)
        buffer_format(&debugger->out,
                      "[Attaching after process %u %s to child process %u]\n"
                      "[New inferior %u (process %u)]\n"
                      "[Detaching after %s from parent process %u]\n"
                      "[Inferior %u (process %u) detached]\n",
                      inferior->pid, call, child, inferior->number + 1, child, call, inferior->pid,
                      inferior->number, inferior->pid);
    follow_let_go(inferior->follower, inferior->pid);
    follow_only(inferior, child);
}

/* It is told of twice, by itself and by its creator, in either order. */
static void take_thread(struct debugger *debugger, uint32_t tid)
{
    const uint32_t last = debugger->inferior->last_thread_number;
    if (inferior_thread_number(debugger->inferior, tid) > last &&
        !debugger->startup.hides_thread_events)
        debugger_print(debugger, "[New LWP %u]", tid);
}

static void tell_of_exec(struct debugger *debugger, uint32_t pid)
{
    AUTO_FREE char *link = string_format("/proc/%u/exe", pid);
    AUTO_FREE char *path = path_real(NULL, link);
    debugger_print(debugger, "process %u is executing new program: %s", pid, path);
}

/* True if the inferior stands, or has ended. */
static bool take_event(struct debugger *debugger, const struct follow_event *event)
{
    const struct startup *startup = &debugger->startup;
    struct inferior *inferior = debugger->inferior;
    const struct halt *halt = &event->halt;
    switch (event->kind) {
    case FOLLOW_SIGNAL:
        if (signal_set_has(startup->signals.prints, halt->signal.si_signo))
            tell_of_signal(debugger, halt);
        inferior->halt = *halt;
        if (signal_set_has(startup->signals.stops, halt->signal.si_signo))
            return true;
        decide_signal(debugger, halt);
        return false;
    case FOLLOW_THREAD:
        take_thread(debugger, halt->tid);
        return false;
    case FOLLOW_CLONED:
        take_thread(debugger, event->child);
        return false;
    case FOLLOW_THREAD_ENDED:
        if (!startup->hides_thread_events)
            debugger_print(debugger, "[LWP %u exited]", halt->tid);
        return false;
    case FOLLOW_FORKED:
        take_fork(debugger, event->child, event->is_vfork);
        return false;
    case FOLLOW_PROCESS: /* a child may stop before its parent does */
        if (halt->pid != inferior->pid)
            take_fork(debugger, halt->pid, false);
        return false;
    case FOLLOW_EXEC:
        tell_of_exec(debugger, halt->pid);
        return false;
    case FOLLOW_ENDED:
        take_end(debugger, event->status);
        return true;
    default:
        return false;
    }
}

bool inferior_resume(struct debugger *debugger)
{
    struct inferior *inferior = debugger->inferior;
    const struct sigaction passing = {.sa_sigaction = pass_interrupt,
                                      .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    sigaction(SIGINT, &passing, &before);
    decide_signal(debugger, &inferior->halt);
    struct follow_event event;
    bool has_event;
    do {
        sink_flush(debugger->settings->sink, &debugger->out);
        has_event = next_event(inferior, debugger->startup.follows_child, &event);
    } while (has_event && !take_event(debugger, &event));
    sigaction(SIGINT, &before, NULL);
    if (!has_event)
        forget_inferior(debugger);
    return has_event || debugger_error(debugger, "The program's process has vanished.");
}
