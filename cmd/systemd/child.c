#include "cmd/systemd/child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/memory.h"

enum { MEGABYTE = 1000000, WORK_DONE = 0, WORK_FAILED = 10, OUT_OF_MEMORY };

static void on_memory_failure(void)
{
    _exit(OUT_OF_MEMORY);
}

void child_tether(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A core of ours would come back to us as another crash. */
    prctl(PR_SET_DUMPABLE, 0);
}

static void confine(struct child_limits limits)
{
    child_tether();
    memory_set_failure_handler(on_memory_failure);
    /* Unlike a limit on address space, this leaves mapped cores and debug files out. */
    const rlim_t bytes = (rlim_t)limits.megabytes * MEGABYTE;
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#else
    (void)bytes; /* the sanitizer's shadow memory is past any limit */
#endif
    signal(SIGALRM, SIG_DFL);
    alarm(limits.seconds);
}

static char *describe_end(int status, struct child_limits limits)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return string_format("fastbt reached its limit of %u s; raise --time-limit",
                             limits.seconds);
    if (WIFSIGNALED(status))
        return string_format("fastbt was ended by a signal: %s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == OUT_OF_MEMORY)
        return string_format("fastbt reached its limit of %u MB; raise --memory-limit",
                             limits.megabytes);
    return WEXITSTATUS(status) == WORK_DONE
               ? NULL
               : string_format("fastbt failed; its standard error says why");
}

char *child_run(struct child_limits limits, bool (*work)(const void *context), const void *context)
{
    const pid_t child = fork();
    if (child == 0) {
        confine(limits);
        _exit(work(context) ? WORK_DONE : WORK_FAILED);
    }
    if (limits.takes_input)
        dup2(STDERR_FILENO, STDIN_FILENO);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return string_format("fastbt cannot run a child process: %s", strerror(errno));
    return describe_end(status, limits);
}
