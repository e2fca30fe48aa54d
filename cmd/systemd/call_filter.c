#include "cmd/systemd/call_filter.h"

#include <asm/termbits.h>
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/library.h"
#include "core/base/memory.h"

#define LIBSECCOMP_FUNCTIONS(each)                                                                 \
    each(seccomp_init) each(seccomp_release) each(seccomp_load) each(seccomp_rule_add_array)       \
        each(seccomp_syscall_resolve_name)

struct libseccomp {
    LIBSECCOMP_FUNCTIONS(LIBRARY_MEMBER)
};

/* By name, with the variants that only some processors have. */
static const char *const calls[] = {
    [REACH_FILES] =
        /* descriptors */
    "read readv pread64 preadv write writev pwrite64 pwritev lseek _llseek close close_range dup "
    "dup2 dup3 fcntl fcntl64 pipe pipe2 poll ppoll ppoll_time64 memfd_create "
    /* finding files */
    "open openat openat2 stat stat64 lstat lstat64 fstat fstat64 fstatat64 newfstatat statx statfs "
    "statfs64 fstatfs fstatfs64 access faccessat faccessat2 readlink readlinkat getdents64 getcwd "
    "getxattr lgetxattr fgetxattr fadvise64 fadvise64_64 arm_fadvise64_64 readahead "
    /* the cache and temporary files */
    "mkdir mkdirat rmdir rename renameat renameat2 unlink unlinkat ftruncate ftruncate64 fallocate "
    "fsync fdatasync flock fchmod fremovexattr utimensat utimensat_time64 umask "
    /* memory */
    "brk mmap mmap2 mremap munmap mprotect madvise mincore msync "
    /* threads and children */
    "futex futex_time64 set_robust_list set_tid_address rseq sched_yield sched_getaffinity "
    "sched_setaffinity getcpu wait4 waitid exit exit_group "
    /* signals and time */
    "rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall alarm "
    "setitimer clock_gettime clock_gettime64 clock_getres gettimeofday time nanosleep "
    "clock_nanosleep clock_nanosleep_time64 "
    /* about itself */
    "getpid getppid gettid getuid getuid32 geteuid geteuid32 getgid getgid32 getegid getegid32 "
    "getrlimit ugetrlimit setrlimit getrusage getrandom sysinfo uname",
    [REACH_JOURNAL] = "sendmsg getsockopt setsockopt",
    [REACH_NETWORK] =
        "socket socketpair connect bind shutdown getsockname getpeername send sendto sendmmsg recv "
        "recvfrom recvmsg select _newselect pselect6 pselect6_time64 eventfd2 chmod fchmodat utime "
        "utimes fchdir",
};

struct filter {
    const struct libseccomp *library;
    scmp_filter_ctx context;
    int failure; /* the first, as a negative errno */
};

static void allow_where(struct filter *filter, const char *name, unsigned count,
                        const struct scmp_arg_cmp *conditions)
{
    const int number = filter->library->seccomp_syscall_resolve_name(name);
    if (number != __NR_SCMP_ERROR && !filter->failure)
        filter->failure = filter->library->seccomp_rule_add_array(filter->context, SCMP_ACT_ALLOW,
                                                                  number, count, conditions);
}

static void allow_with(struct filter *filter, const char *name, unsigned argument, uint64_t value)
{
    allow_where(filter, name, 1, &SCMP_CMP(argument, SCMP_CMP_EQ, value, 0));
}

static void allow_all(struct filter *filter, const char *names)
{
    AUTO_FREE char *copy = string_format("%s", names);
    for (char *rest = copy; rest;)
        allow_where(filter, strsep(&rest, " "), 0, NULL);
}

/* A filter cannot see clone3's flags. glibc falls back on clone. */
static void allow_clone(struct filter *filter)
{
#ifdef __s390__
    enum { FLAGS = 1 }; /* clone(2), "C library/kernel differences" */
#else
    enum { FLAGS = 0 };
#endif
    const uint64_t namespaces = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                                CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
    allow_where(filter, "clone", 1, &SCMP_CMP(FLAGS, SCMP_CMP_MASKED_EQ, namespaces, 0));
}

static void add_rules(struct filter *filter, enum reach reach)
{
    static const uint64_t requests[] = {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO};
    static const uint64_t options[] = {PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_NAME, PR_GET_NAME};
    for (size_t each = 0; each < COUNT_OF(calls) && each <= reach; each++)
        allow_all(filter, calls[each]);
    allow_clone(filter);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        allow_with(filter, "ioctl", 1, requests[i]);
#ifdef TCGETS2 /* which a newer glibc's isatty uses, with no older way to fall back on */
    allow_with(filter, "ioctl", 1, TCGETS2);
#endif
    for (size_t i = 0; i < COUNT_OF(options); i++)
        allow_with(filter, "prctl", 0, options[i]);
    allow_with(filter, "prlimit64", 0, 0);
    allow_with(filter, "tgkill", 0, (uint64_t)getpid()); /* for abort */
    if (reach == REACH_JOURNAL)
        allow_with(filter, "socket", 0, AF_UNIX);
}

bool call_filter_install(enum reach reach, struct error *error)
{
    static const char *const names[] = {LIBSECCOMP_FUNCTIONS(LIBRARY_NAME) NULL};
    static struct library library = {SONAME_seccomp, .names = names};
    struct filter filter = {.library = library_functions(&library)};
    if (!filter.library)
        return error_set(error, ERROR_NOT_FOUND, SONAME_seccomp " is not installed");
    /* As from an older kernel, so that a newer C library tries its older way. */
    filter.context = filter.library->seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    if (!filter.context)
        return error_set(error, ERROR_UNSUPPORTED, "the kernel has no seccomp");
    add_rules(&filter, reach);
    const int failure = filter.failure ?: filter.library->seccomp_load(filter.context);
    filter.library->seccomp_release(filter.context);
    return !failure || error_from_errno(error, -failure);
}
