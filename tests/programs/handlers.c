/* Usage: BUG HANDLER WHERE [FLAGS]. A bug happens under a handler, in `main` or in a `worker`. */
#define _GNU_SOURCE 1
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
enum { GUARD_INSTALL = 102, PAGE = 4096, STACK_SIZE = 256 << 10 };

static const char *bug, *handler, *flags;
static int *volatile nowhere, *volatile not_canonical = (int *)(1ULL << (8 * sizeof(int *) - 1));
static volatile int sink, self;
static int reports[2];

static int is(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

KEEP static void idle(void)
{
    for (;;)
        pause();
}

static void on_tick(int number)
{
    sink = number;
}

KEEP static void on_signal(int number)
{
    if (is(handler, "abort"))
        abort();
    if (is(handler, "crash") && number != SIGSEGV)
        sink = *nowhere;
    if (strstr(handler, "report")) {
        sink = (int)write(reports[1], &number, sizeof number);
        idle();
    }
    signal(number, SIG_DFL);
    if (strstr(handler, "kill"))
        kill(getpid(), number);
    if (is(handler, "kill"))
        idle();
    if (is(handler, "raise") || is(handler, "crash"))
        sink = raise(number);
}

/* Goes on once the handler has surely begun to wait. */
KEEP static void report(void)
{
    int number;
    sink = (int)read(reports[0], &number, sizeof number);
    usleep(50000);
    assert(!is(handler, "report-assert"));
    if (is(handler, "report-abort"))
        abort();
    signal(number, SIG_DFL);
    sink = raise(number);
}

/* NOLINTBEGIN(misc-no-recursion): the faults */
KEEP static int descend(int depth, int wild_depth, int ticks)
{
    volatile char room[200];
    room[0] = (char)depth;
    if (depth == wild_depth)
        sink = *not_canonical;
    if (ticks)
        syscall(SYS_tgkill, self, gettid(), SIGPROF);
    return depth < 0 ? 0 : descend(depth + 1, wild_depth, ticks) + room[0];
}
/* NOLINTEND(misc-no-recursion) */

/* Its stack pointer is past the end of a stack that would have grown. */
KEEP static int spread(void)
{
    volatile char room[160 << 10];
    room[0] = (char)*not_canonical;
    return room[0];
}

KEEP static void await_signal(int number)
{
    if (!fork()) {
        usleep(50000);
        printf("%d\n", getpid());
        fflush(stdout);
        _exit(kill(self, number));
    }
    for (;;)
        pause();
}

KEEP static void *work(void *unused)
{
    static char alternate[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    usleep(20000);
    assert(!is(bug, "assert"));
    if (is(bug, "null"))
        sink = *nowhere;
    else if (is(bug, "barrier"))
        sink = *(volatile int *)mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    else if (is(bug, "harmless"))
        sink = raise(SIGUSR1);
    else if (is(bug, "raise"))
        sink = raise(SIGSEGV);
    else if (is(bug, "outside"))
        await_signal(SIGSEGV);
    else if (strstr(bug, "code"))
        syscall(SYS_rt_tgsigqueueinfo, self, gettid(), SIGSEGV,
                &(siginfo_t){.si_signo = SIGSEGV, .si_code = (int)strtol(bug + 4, NULL, 10)});
    else if (is(bug, "wide-wild"))
        sink = spread();
    else
        sink = descend(0, is(bug, "deep-wild") ? 2000 : -1, is(bug, "ticks"));
    return unused;
}

/* As glibc 2.42 lays out the second of two stacks. Older kernels have only mprotect. */
static void give_guarded_stack(pthread_attr_t *attributes)
{
    char *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, PAGE, PROT_NONE);
    if (madvise(stack + PAGE, PAGE, GUARD_INSTALL))
        mprotect(stack + PAGE, PAGE, PROT_NONE);
    pthread_attr_setstack(attributes, stack + PAGE + PAGE, STACK_SIZE - PAGE - PAGE);
}

int main(int count, char **words)
{
    bug = words[1], handler = words[2], flags = count > 4 ? words[4] : "", self = getpid();
    const struct sigaction action = {.sa_handler = on_signal,
                                     .sa_flags = (strstr(flags, "info") ? SA_SIGINFO : 0) |
                                                 (strstr(flags, "stack") ? SA_ONSTACK : 0) |
                                                 (strstr(flags, "nodefer") ? SA_NODEFER : 0)};
    signal(SIGPROF, on_tick);
    if (!is(handler, "none")) {
        sigaction(SIGSEGV, &action, NULL);
        sigaction(is(handler, "abort") || strstr(handler, "report-") ? SIGBUS : SIGABRT, &action,
                  NULL);
        sigaction(SIGUSR1, &action, NULL);
    }
    if (pipe(reports) || is(words[3], "main"))
        return work(NULL) != NULL;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    give_guarded_stack(&attributes);
    pthread_create(&thread, &attributes, work, NULL);
    report();
    return 0;
}
