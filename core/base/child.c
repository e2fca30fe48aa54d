#include "core/base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/proc_file.h"

enum { MEGABYTE = 1000000, WORK_DONE = 0, WORK_FAILED = 10, OUT_OF_MEMORY };

static int answer_pipe = -1; /* in a child of child_ask */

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
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#else
    (void)bytes; /* the sanitizer's shadow memory is past any limit */
#endif
    signal(SIGALRM, SIG_DFL);
    alarm(limits.seconds);
}

static bool check_end(int status, struct child_limits limits, struct error *error)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return error_format(error, ERROR_LIMIT,
                            "fastbt reached its limit of %u s; raise --time-limit", limits.seconds);
    if (WIFSIGNALED(status))
        return error_format(error, ERROR_SYSTEM, "fastbt was ended by a signal: %s",
                            strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == OUT_OF_MEMORY)
        return error_format(error, ERROR_LIMIT,
                            "fastbt reached its limit of %u MB; raise --memory-limit",
                            limits.megabytes);
    return WEXITSTATUS(status) == WORK_DONE ||
           error_format(error, ERROR_SYSTEM, "fastbt failed; its standard error says why");
}

bool child_run(struct child_limits limits, bool (*work)(const void *context), const void *context,
               struct error *error)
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
        return error_format(error, ERROR_SYSTEM, "fastbt cannot run a child process: %s",
                            strerror(errno));
    return check_end(status, limits, error);
}

/* What counts towards RLIMIT_DATA already. */
static uint32_t megabytes_held(void)
{
    AUTO_FREE char *status = proc_file_read("/proc/self/status");
    const char *field = strstr(status, "VmData:");
    return field ? (uint32_t)(strtoull(field + strlen("VmData:"), NULL, 10) * 1024 / MEGABYTE) : 0;
}

void child_send(struct buffer *answer)
{
    for (size_t sent = 0; sent < answer->size;) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(write(answer_pipe, answer->data + sent, answer->size - sent));
        if (count <= 0)
            _exit(WORK_FAILED);
        sent += (size_t)count;
    }
    answer->size = 0;
}

static void receive(pid_t child, int descriptor, const struct cancel *cancel, struct buffer *out)
{
    enum { CHUNK = 1 << 16, POLL_MILLISECONDS = 20 };
    while (!is_cancelled(cancel)) {
        if (poll(&(struct pollfd){descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer_room(out, CHUNK), CHUNK));
        if (count <= 0)
            return;
        out->size += (size_t)count;
    }
    kill(child, SIGKILL);
}

static bool check_library_end(int status, struct child_limits limits, struct error *error)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return error_format(error, ERROR_LIMIT, "did not finish in %u s", limits.seconds);
    if (WIFSIGNALED(status))
        return error_format(error, ERROR_SYSTEM, "was ended by a signal: %s",
                            strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == WORK_DONE ||
           error_format(error, ERROR_LIMIT, "gave up, perhaps at its limit of %u MB",
                        limits.megabytes);
}

bool child_ask(struct child_limits limits, void (*work)(const void *context, struct buffer *answer),
               const void *context, struct buffer *out, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_format(error, ERROR_SYSTEM, "cannot be run: %s", strerror(errno));
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        answer_pipe = ends[1];
        /* A library that calls exit would write our buffered output a second time. */
        close(STDOUT_FILENO);
        open("/dev/null", O_WRONLY);
        limits.megabytes += megabytes_held();
        confine(limits);
        struct buffer answer = {0};
        work(context, &answer);
        child_send(&answer);
        _exit(WORK_DONE);
    }
    close(ends[1]);
    if (child > 0)
        receive(child, ends[0], limits.cancel, out);
    close(ends[0]);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return error_format(error, ERROR_SYSTEM, "cannot be run: %s", strerror(errno));
    return is_cancelled(limits.cancel) ? error_cancelled(error)
                                       : check_library_end(status, limits, error);
}
