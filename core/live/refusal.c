/* The kernel gives one error for every reason not to trace a process. These are the reasons of
 * ptrace(2), "Ptrace access mode checking". */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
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
static struct stat owner_of(uint32_t tid, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/%s", tid, name);
    struct stat status;
    return stat(path, &status) ? (struct stat){.st_uid = geteuid(), .st_gid = getegid()} : status;
}

static bool explain_permission(uint32_t tid, struct error *error)
{
    const char scope = yama_scope();
    const struct stat owner = owner_of(tid, "");
    if (scope == '3')
        return error_format(error, ERROR_REFUSED,
                            "Yama forbids all tracing: kernel.yama.ptrace_scope is 3");
    if (geteuid() && owner.st_uid != geteuid())
        return error_format(error, ERROR_REFUSED,
                            "permission denied: it belongs to user %u; run fastbt as that user, "
                            "or as root",
                            owner.st_uid);
    if (geteuid() && owner.st_gid != getegid())
        return error_format(
            error, ERROR_REFUSED,
            "permission denied: it runs in group %u; run fastbt in that group, or as root",
            owner.st_gid);
    if (geteuid() && owner_of(tid, "mem").st_uid != geteuid())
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

bool explain_refusal(uint32_t pid, uint32_t tid, int system_code, struct error *error)
{
    struct task_status status;
    if (!process_lives(pid))
        return task_status(pid, &status) && !task_has_ended(&status)
                   ? error_set(error, ERROR_UNSUPPORTED, "it is a kernel thread, or is exiting")
                   : error_set(error, ERROR_NOT_FOUND, "it has exited");
    if (system_code == ENOEXEC)
        return error_set(error, ERROR_UNSUPPORTED,
                         "its program is for an unsupported architecture");
    if (system_code == ESRCH || system_code == ENOENT || system_code == EINTR ||
        !task_status(tid, &status))
        return error_set(error, ERROR_UNAVAILABLE, "no thread of it could be stopped");
    if (system_code != EPERM && system_code != EACCES)
        return error_from_errno(error, system_code);
    return status.tracer && task_may_be_traced(tid) ? explain_tracer(status.tracer, error)
                                                    : explain_permission(tid, error);
}

bool explain_absence(uint32_t pid, struct error *error)
{
    AUTO_BUFFER unused = {0};
    const int failure = task_read(pid, "status", &unused);
    if (kill((pid_t)pid, 0) && errno == ESRCH)
        return error_set(error, ERROR_NOT_FOUND, "no such process");
    if (failure == ENOENT || failure == EACCES || failure == EPERM)
        return error_set(error, ERROR_REFUSED,
                         "permission denied: /proc hides it, as with hidepid; run fastbt as its "
                         "user, or as root");
    return error_from_errno(error, failure ?: ESRCH);
}

bool check_procfs(struct error *error)
{
    if (access("/proc/version", F_OK) && access("/proc/1", F_OK) && access("/proc/self", F_OK))
        return error_set(error, ERROR_UNAVAILABLE, "/proc is not mounted");
    char own_id[16] = "";
    struct task_status status = {0};
    if (readlink("/proc/self", own_id, sizeof own_id - 1) <= 0 ||
        strtol(own_id, NULL, 10) != getpid() ||
        (task_status((uint32_t)getpid(), &status) && status.is_nested))
        return error_set(
            error, ERROR_REFUSED,
            "/proc is of another pid namespace than fastbt, so the id names two processes; "
            "mount a /proc of this one, or enter the mount namespace too");
    return true;
}
