/* Starting the inferior, and gdb's words for what then happens to it. */
#include "cmd/gdb/inferior.h"

#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/engine/signals.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/values.h"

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

const char *signal_in_words(struct debugger *debugger, int32_t number)
{
    AUTO_BUFFER text = {0};
    append_signal_name(number, &text);
    buffer_string(&text, ", ");
    append_signal_description(number, &text);
    return debugger_keep(debugger, buffer_text(&text));
}

static void forget_inferior(struct debugger *debugger)
{
    inferior_pid = 0;
    inferior_free(debugger->inferior);
    debugger->inferior = NULL;
    debugger->files.pid = 0;
    convenience_forget(debugger->kept, "_thread");
}

void debugger_kill_inferior(struct debugger *debugger)
{
    inferior_kill(debugger->inferior);
    forget_inferior(debugger);
}

static void decide_signal(struct debugger *debugger)
{
    const int32_t number = debugger->inferior->halt.signal.si_signo;
    inferior_pass_signal(debugger->inferior,
                         signal_set_has(debugger->startup.signals.passes, number));
}

void debugger_detach_inferior(struct debugger *debugger)
{
    decide_signal(debugger);
    inferior_detach(debugger->inferior);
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

static bool tell_of_early_end(struct debugger *debugger, int status)
{
    if (WIFSIGNALED(status))
        return debugger_error(debugger, "During startup program terminated with signal %s.",
                              signal_in_words(debugger, WTERMSIG(status)));
    if (!WEXITSTATUS(status))
        return debugger_error(debugger, "During startup program exited normally.");
    return debugger_error(debugger, "During startup program exited with code %d.",
                          WEXITSTATUS(status));
}

bool debugger_start_inferior(struct debugger *debugger)
{
    struct startup *startup = &debugger->startup;
    struct child_setup setup = {startup, debugger_path(debugger, startup->folder)};
    string_array words = {0};
    startup_command(debugger, &words);
    const char *first = words.items[0];
    const struct launch_request request = {words.items, startup->inheritance, set_up_child, &setup};
    /* The shell and a wrapper each load the next program in their own place. */
    const int execs = startup->lacks_shell ? 1 : *startup->wrapper ? 3 : 2;
    int status = 0;
    AUTO_ERROR error = {0};
    sink_flush(debugger->settings->sink, &debugger->out);
    array_push(&startup->environment, NULL);
    debugger->inferior = inferior_start(&request, execs, &status, &error);
    startup->environment.count--;
    array_deinit(&words);
    if (!debugger->inferior)
        return error.message ? debugger_error(debugger, "Cannot run %s: %s.", first, error.message)
                             : tell_of_early_end(debugger, status);
    inferior_pid = (sig_atomic_t)debugger->inferior->pid;
    static const int endings[] = {SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], end_with_inferior) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    return true;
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
                   inferior_thread_number(inferior, halt->tid),
                   inferior_thread_name(inferior, &arena), words);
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
    inferior_switch(inferior, child);
    inferior_pid = (sig_atomic_t)child;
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
        if (signal_set_has(startup->signals.stops, halt->signal.si_signo))
            return true;
        decide_signal(debugger);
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

bool debugger_resume_inferior(struct debugger *debugger)
{
    struct inferior *inferior = debugger->inferior;
    const struct sigaction passing = {.sa_sigaction = pass_interrupt,
                                      .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    sigaction(SIGINT, &passing, &before);
    decide_signal(debugger);
    struct follow_event event;
    bool has_event;
    do {
        sink_flush(debugger->settings->sink, &debugger->out);
        has_event = inferior_next(inferior, debugger->startup.follows_child, &event);
    } while (has_event && !take_event(debugger, &event));
    sigaction(SIGINT, &before, NULL);
    if (has_event && event.kind == FOLLOW_ENDED)
        debugger_notify(debugger, EVENT_EXIT,
                        WIFEXITED(event.status) ? WEXITSTATUS(event.status) : -1);
    if (!has_event)
        forget_inferior(debugger);
    return has_event || debugger_error(debugger, "The program's process has vanished.");
}
