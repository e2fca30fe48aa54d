/* The kernel gives one error for every reason not to trace a process. These are the reasons of
 * ptrace(2), "Ptrace access mode checking". */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/live/state.h"

static bool explain_tracer(uint32_t tracer, struct error *error)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct task_status status;
    tracer = task_status(tracer, &status) ? status.process : tracer;
    return error_format(error, ERROR_REFUSED, "another tracer has it: process %" PRIu32 " (%s)",
                        tracer, task_name(tracer, &arena));
}

/* '0' also where the kernel has no Yama. */
static char yama_scope(void)
{
    char scope = '0';
    int descriptor;
    struct stat status;
    if (file_open(NULL, "/proc/sys/kernel/yama/ptrace_scope", &descriptor, &status, NULL)) {
        file_read_at(descriptor, &scope, 1, 0);
        close(descriptor);
    }
    return scope;
}

/* A process that is not dumpable has its files in /proc owned by root, but not its folder. */
static uid_t owner_of(uint32_t tid, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/%s", tid, name);
    struct stat status;
    return stat(path, &status) ? geteuid() : status.st_uid;
}

static bool explain_permission(uint32_t tid, struct error *error)
{
    const char scope = yama_scope();
    if (scope == '3')
        return error_format(error, ERROR_REFUSED,
                            "Yama forbids all tracing: kernel.yama.ptrace_scope is 3");
    if (geteuid() && owner_of(tid, "") != geteuid())
        return error_format(error, ERROR_REFUSED,
                            "permission denied: it belongs to user %u; run fastbt as that user, "
                            "or as root",
                            owner_of(tid, ""));
    if (geteuid() && owner_of(tid, "mem") != geteuid())
        return error_format(error, ERROR_REFUSED,
                            "permission denied: it is set-user-ID, has changed its user, or has "
                            "made itself undumpable; run fastbt as root");
    if (geteuid() && scope != '0')
        return error_format(error, ERROR_REFUSED,
                            "Yama forbids it: kernel.yama.ptrace_scope is %c; run fastbt as root",
                            scope);
    return error_format(error, ERROR_REFUSED,
                        "permission denied: fastbt lacks CAP_SYS_PTRACE, as in most containers, "
                        "or a seccomp filter or a security module forbids ptrace");
}

bool explain_refusal(uint32_t tid, int system_code, struct error *error)
{
    struct task_status status;
    if (!task_status(tid, &status) || task_has_ended(&status))
        return error_set(error, ERROR_NOT_FOUND, "it has exited");
    if (!status.has_memory)
        return error_set(error, ERROR_UNSUPPORTED, "it is a kernel thread, or is exiting");
    if (system_code != EPERM && system_code != EACCES)
        return error_from_errno(error, system_code);
    return status.tracer ? explain_tracer(status.tracer, error) : explain_permission(tid, error);
}
