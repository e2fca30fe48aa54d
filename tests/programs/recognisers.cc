// One failure for each recogniser: `prog NAME SECRET`. Where a recogniser goes by a library's
// functions, small ones with the same names and data stand in, so that this builds at once.
// Build it with -O0, for x86-64.
#include <assert.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// NOLINTBEGIN
static const char *secret;
static const uintptr_t secret_number = 0x5ec2;

namespace std
{
struct Payload {
    size_t capacity;
    const char *text;
    size_t size;
    void *arguments;
};
static void end_panic(Payload)
{
    abort();
}
namespace panicking::panic_handler
{
static void closure()
{
    int arguments;
    end_panic({100, secret, strlen(secret), &arguments});
}
} // namespace panicking::panic_handler
namespace __1
{
void __libcpp_verbose_abort(const char *)
{
    abort();
}
} // namespace __1
} // namespace std

namespace __sanitizer
{
void Die()
{
    abort();
}
} // namespace __sanitizer

namespace google
{
struct LogMessage {
    static void Fail()
    {
        abort();
    }
};
struct LogMessageFatal {
    void *data;
    ~LogMessageFatal()
    {
        LogMessage::Fail();
    }
};
} // namespace google

namespace absl::raw_logging_internal
{
void RawLog()
{
    char line[96];
    snprintf(line, sizeof line, "[pool.cc : 7] RAW: %s", secret);
    abort();
}
} // namespace absl::raw_logging_internal

namespace tcmalloc
{
void Log()
{
    char line[96];
    snprintf(line, sizeof line, "src/tcmalloc.cc:3] Attempt to free invalid pointer %s \n", secret);
    abort();
}
} // namespace tcmalloc

extern "C" {
void __clang_trap_msg$Bounds$past_the_end()
{
    __builtin_trap();
}
void __ubsan_handle_add_overflow_abort()
{
    __sanitizer::Die();
}
void g_log_structured_array(const void *)
{
    abort();
}
void g_log_structured()
{
    const void *field[] = {"MESSAGE", secret, (void *)-1};
    g_log_structured_array(field);
}
void ha_backtrace_to_stderr()
{
}
void ExceptionalCondition(const char *)
{
    abort();
}
}

static pthread_mutex_t jobs = PTHREAD_MUTEX_INITIALIZER;

static bool main_thread_sleeps()
{
    char line[256] = "";
    FILE *file = fopen("/proc/self/stat", "r");
    fgets(line, sizeof line, file);
    fclose(file);
    return strstr(line, ") S");
}

static void *quit_when_stuck(void *takes_lock)
{
    enum { HAS_WAITERS = 2 };
    if (takes_lock)
        pthread_mutex_lock(&jobs);
    while (jobs.__data.__lock != HAS_WAITERS || !main_thread_sleeps())
        usleep(1000);
    signal(SIGQUIT, SIG_DFL); // a shell ignores it in a background job
    raise(SIGQUIT);
    return nullptr;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    pthread_create(&thread, &small, function, argument);
    return thread;
}

static void wait_for_jobs(bool is_held_by_watcher)
{
    start(quit_when_stuck, is_held_by_watcher ? &jobs : nullptr);
    while (!jobs.__data.__owner)
        sched_yield();
    pthread_mutex_lock(&jobs);
}

static void *leave_locked(void *)
{
    pthread_mutex_lock(&jobs);
    return nullptr;
}

static void descend()
{
    descend();
}

static void decode()
{
    volatile char pixels[16 << 20];
    pixels[0] = 1;
}

static void meet(const char *name)
{
    const auto is = [&](const char *other) { return strcmp(name, other) == 0; };
    static struct {
        int severity;
        char text[96];
    } log;
    snprintf(log.text, sizeof log.text, "F0102 10:00:00 pool.cc:7] %s", secret);
    volatile int zero = 0;

    if (is("rust-panic"))
        std::panicking::panic_handler::closure();
    if (is("seccomp")) {
        sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
        sock_fprog filter = {1, &refuse};
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
        getppid();
    }
    if (is("trapped-check"))
        asm(".byte 0x67, 0x0f, 0xb9, 0x40, 0x03"); // ud1 3(%eax), %eax
    if (is("verbose-trap"))
        __clang_trap_msg$Bounds$past_the_end();
    if (is("sanitizer"))
        __ubsan_handle_add_overflow_abort();
    if (is("glib-log"))
        g_log_structured();
    if (is("glog"))
        google::LogMessageFatal{&log.severity};
    if (is("abseil-raw-log"))
        absl::raw_logging_internal::RawLog();
    if (is("tcmalloc"))
        tcmalloc::Log();
    if (is("reported-fault")) {
        puts("FATAL: bug condition \"!pool\" matched at src/pool.c:7");
        ha_backtrace_to_stderr();
        asm("ud2");
    }
    if (is("division"))
        zero = 7 / zero;
    if (is("trap"))
        __builtin_trap();
    if (is("bad-jump"))
        ((void (*)())(secret_number << 16))();
    if (is("stack-overflow") || is("huge-frame")) {
        const rlimit small = {256 << 10, 256 << 10};
        setrlimit(RLIMIT_STACK, &small);
        is("huge-frame") ? decode() : descend();
    }
    if (is("bad-access"))
        *(volatile int *)secret_number = 0;
    if (is("other-fault"))
        asm(".byte 0x06"); // no instruction in 64-bit mode
    if (is("exception"))
        throw secret;
    if (is("exception/number"))
        throw(int) secret_number;
    if (is("hardened-libc++"))
        std::__1::__libcpp_verbose_abort("vector:9: assertion n < size() failed: out of bounds");
    if (is("failed-check"))
        assert(zero > 0);
    if (is("failed-check/formatted"))
        __assert_fail(secret, "pool.c", 7, "meet");
    if (is("assertion-helper"))
        ExceptionalCondition("pool != NULL");
    if (is("lock-cycle")) {
        pthread_mutex_lock(&jobs);
        wait_for_jobs(false);
    }
    if (is("stranded-lock")) {
        pthread_join(start(leave_locked, nullptr), nullptr);
        wait_for_jobs(false);
    }
    if (is("lock-wait"))
        wait_for_jobs(true);
    if (is("hang")) {
        pthread_barrier_t both;
        pthread_barrier_init(&both, nullptr, 2);
        signal(SIGALRM, [](int) { abort(); });
        ualarm(50000, 0);
        pthread_barrier_wait(&both);
    }
    if (is("abort"))
        abort();
    if (is("signal"))
        raise(SIGXCPU);
    if (is("nothing")) {
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        fclose(fopen("ready", "w"));
        sleep(60);
    }
}

int main(int, char **argv)
{
    secret = argv[2];
    meet(argv[1]);
}
// NOLINTEND
