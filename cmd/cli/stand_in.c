#include "cmd/cli/stand_in.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/live/follow.h"

/* A signal to our process group has reached the command too, and must not come twice. Nothing in a
 * signal says where it was sent, so an idle child in the group is asked whether it got one. */
struct witness {
    pid_t pid;
    int socket;
};

void give_up_descriptors(int kept)
{
    const int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < kept; descriptor++)
        close(descriptor);
    closefrom(MAX(kept, STDERR_FILENO) + 1);
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static struct witness start_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        return (struct witness){-1, -1};
    const pid_t pid = fork();
    if (pid) {
        close(ends[1]);
        return (struct witness){pid, ends[0]};
    }
    prctl(PR_SET_NAME, "witness"); /* so that a signal to every fastbt is not taken for a group's */
    give_up_descriptors(ends[1]);
    for (uint8_t number; read(ends[1], &number, 1) == 1;) {
        const sigset_t set = only(number);
        const uint8_t has_come = sigtimedwait(&set, NULL, &(struct timespec){0}) > 0;
        send(ends[1], &has_come, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

/* The kernel signals a group's newest member first (__kill_pgrp_info, in kernel/signal.c). */
static bool went_to_group(const struct witness *witness, int number)
{
    uint8_t byte = (uint8_t)number;
    return send(witness->socket, &byte, 1, MSG_NOSIGNAL) == 1 &&
           read(witness->socket, &byte, 1) == 1 && byte;
}

/* With the group that it has made for itself, if it has. */
static pid_t whole_job(pid_t command)
{
    return getpgid(command) == command ? -command : command;
}

static void pass_on(const siginfo_t *signal, pid_t command, pid_t tracer,
                    const struct witness *witness)
{
    const int number = signal->si_signo;
    const pid_t sender = signal->si_code <= 0 ? signal->si_pid : 0;
    struct task_status status;
    if (number == SIGINT && tracer)
        kill(tracer, SIGINT);
    if (number == SIGCONT) {
        /* The witness may be stopped itself, and so cannot be asked. */
        if (witness->pid > 0)
            kill(witness->pid, SIGCONT);
        const bool is_stopped =
            task_status((uint32_t)command, &status) && (status.state == 'T' || status.state == 't');
        siginfo_t change = {0};
        waitid(P_PID, (id_t)command, &change, WCONTINUED | WNOHANG);
        if (is_stopped && !change.si_pid && (!sender || sender != tracer))
            kill(whole_job(command), SIGCONT);
    } else if (went_to_group(witness, number)) {
        if (getpgid(command) != getpgrp())
            kill(whole_job(command), number);
    } else if (sender != command) {
        kill(command, number);
    }
}

static void raise_unhandled(int number)
{
    const sigset_t set = only(number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

/* A shell's `fg` gives the terminal to our group, but the command may have had it in its own. */
static void stop_like(pid_t command, int number)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK);
    const bool had_terminal = tcgetpgrp(terminal) == command;
    raise_unhandled(number);
    if (had_terminal && tcgetpgrp(terminal) == getpgrp())
        tcsetpgrp(terminal, command);
    if (terminal >= 0)
        close(terminal);
}

int stand_in(const struct launch *launch, uint32_t *tracer, int *tracer_status)
{
    const pid_t command = (pid_t)launch->pid;
    struct witness witness = start_witness();
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        int status;
        const pid_t child = waitpid(-1, &status, WNOHANG | WUNTRACED);
        siginfo_t signal;
        if (child <= 0) {
            if (sigwaitinfo(&all, &signal) > 0 && signal.si_signo != SIGCHLD)
                pass_on(&signal, command, (pid_t)*tracer, &witness);
        } else if (WIFSTOPPED(status)) {
            if (child == command)
                stop_like(command, WSTOPSIG(status));
        } else if (child == witness.pid) {
            witness.pid = -1;
        } else if (child == (pid_t)*tracer) {
            *tracer = 0;
            *tracer_status = status;
            if (WIFSIGNALED(status))
                launch_open_gate(launch);
        } else if (child == command) {
            if (witness.pid > 0 && kill(witness.pid, SIGKILL) == 0)
                waitpid(witness.pid, NULL, 0);
            return status;
        }
    }
}

/* A shell ends its loop or script only if Ctrl-C has killed the child. */
int end_like(int status)
{
    enum { SIGNALED = 128 };
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    prctl(PR_SET_DUMPABLE, 0);
    if (!is_reported_signal(WTERMSIG(status)))
        raise_unhandled(WTERMSIG(status));
    return SIGNALED + WTERMSIG(status);
}
