/* The kernel gives one error for every reason not to trace a process. These are the reasons of
 * ptrace(2), "Ptrace access mode checking". */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/live/state.h"

static char *explain_tracer(uint32_t tracer)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct task_status status;
    tracer = task_status(tracer, &status) ? status.process : tracer;
    return string_format("another tracer has it: process %" PRIu32 " (%s)", tracer,
                         task_name(tracer, &arena));
}

/* '0' also where the kernel has no Yama. */
static char yama_scope(void)
{
    char scope = '0';
    int descriptor;
    struct stat status;
    if (!file_open("/proc/sys/kernel/yama/ptrace_scope", &descriptor, &status)) {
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

static char *explain_permission(uint32_t tid)
{
    const char scope = yama_scope();
    if (scope == '3')
        return string_format("Yama forbids all tracing: kernel.yama.ptrace_scope is 3");
    if (geteuid() && owner_of(tid, "") != geteuid())
        return string_format("permission denied: it belongs to user %u; run fastbt as that user, "
                             "or as root",
                             owner_of(tid, ""));
    if (geteuid() && owner_of(tid, "mem") != geteuid())
        return string_format("permission denied: it is set-user-ID, has changed its user, or has "
                             "made itself undumpable; run fastbt as root");
    if (geteuid() && scope != '0')
        return string_format("Yama forbids it: kernel.yama.ptrace_scope is %c; run fastbt as root",
                             scope);
    return string_format("permission denied: fastbt lacks CAP_SYS_PTRACE, as in most containers, "
                         "or a seccomp filter or a security module forbids ptrace");
}

char *explain_refusal(uint32_t tid, int error)
{
    struct task_status status;
    if (!task_status(tid, &status) || task_has_ended(&status))
        return string_format("it has exited");
    if (!status.has_memory)
        return string_format("it is a kernel thread, or is exiting");
    if (error != EPERM && error != EACCES)
        return string_format("%s", strerror(error));
    return status.tracer ? explain_tracer(status.tracer) : explain_permission(tid);
}
