#include "core/live/launch.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

struct inheritance inheritance_now(void)
{
    struct inheritance now = {0};
    sigprocmask(SIG_BLOCK, NULL, &now.blocked);
    getrlimit(RLIMIT_NOFILE, &now.files);
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&now.ignored, number);
    return now;
}

static void restore(const struct inheritance *inheritance)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&inheritance->ignored, number) ? SIG_IGN : SIG_DFL);
    setrlimit(RLIMIT_NOFILE, &inheritance->files);
    sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
}

static void send_word(int gate, uint32_t word)
{
    send(gate, &word, sizeof word, MSG_NOSIGNAL);
}

/* 0 also if there is none. */
static uint32_t receive_word(int gate, int flags)
{
    uint32_t word = 0;
    while (recv(gate, &word, sizeof word, flags) < 0 && errno == EINTR)
        continue;
    return word;
}

/* Returns the status to exit with. */
static int run_child(int gate, const struct launch_request *request)
{
    for (uint32_t tracer; (tracer = receive_word(gate, 0));) {
        prctl(PR_SET_PTRACER, (unsigned long)tracer);
        send_word(gate, tracer);
    }
    if (request->inheritance)
        restore(request->inheritance);
    if (request->prepare)
        request->prepare(request->context);
    execvp(request->words[0], (char *const *)request->words);
    const int failure = errno;
    send_word(gate, (uint32_t)failure);
    return failure == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

bool launch_start(struct launch *launch, const struct launch_request *request, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return error_from_errno(error, errno);
    const pid_t pid = fork();
    if (!pid) {
        close(ends[0]);
        _exit(run_child(ends[1], request));
    }
    const int failure = errno;
    close(ends[1]);
    *launch = (struct launch){(uint32_t)pid, ends[0]};
    if (pid > 0)
        return true;
    close(ends[0]);
    return error_from_errno(error, failure);
}

void launch_allow_tracer(const struct launch *launch, uint32_t tracer)
{
    send_word(launch->gate, tracer);
    receive_word(launch->gate, 0);
}

void launch_open_gate(const struct launch *launch)
{
    send_word(launch->gate, 0);
}

int launch_finish(struct launch *launch)
{
    const int failure = (int)receive_word(launch->gate, MSG_DONTWAIT);
    close(launch->gate);
    launch->gate = -1;
    return failure;
}
