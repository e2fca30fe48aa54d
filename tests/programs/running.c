/* A process to attach to. The first argument says what it does; it prints "ready" once it does. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "marks.h"

static char **arguments;
static atomic_long started, longest_pause;
static volatile long turns;
static volatile int *volatile nowhere;

static void say_ready(void)
{
    puts("ready");
    fflush(stdout);
}

static NOT_INLINED void wait_for_job(const char *queue, long worker)
{
    started++;
    while (*queue + worker)
        pause();
}

static void *work(void *number)
{
    pthread_setname_np(pthread_self(), "worker\033");
    wait_for_job("orders", (long)number);
    KEEP_FRAME();
    return NULL;
}

static void start(void *(*function)(void *), long number)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, (void *)number);
}

static void start_workers(long count)
{
    for (long number = 1; number <= count; number++)
        start(work, number);
    while (started < count)
        usleep(1000);
}

static long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Where it may, it comes before other work, so that only a stop counts as a pause. */
static void *beat(void *unused)
{
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){1});
    for (long before = microseconds(); usleep(100) == 0; turns++) {
        const long after = microseconds();
        if (after - before > longest_pause)
            longest_pause = after - before;
        before = after;
    }
    return unused;
}

/* Answers each line of input with the longest pause since the last, in microseconds. */
static void report_pauses(void)
{
    start(beat, 0);
    say_ready();
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout))
        printf("%ld\n", atomic_exchange(&longest_pause, 0));
    exit(0);
}

static NOT_INLINED void spin(long rounds)
{
    while (rounds--)
        turns++;
}

static NOT_INLINED void heavy(void)
{
    spin(90000);
    KEEP_FRAME();
}

static NOT_INLINED void light(void)
{
    spin(10000);
    KEEP_FRAME();
}

/* Each level is far from the next, and always has the level's number. */
static NOT_INLINED void descend(long level) /* NOLINT(misc-no-recursion) */
{
    volatile char room[20000];
    room[0] = 1;
    if (level < 10)
        descend(level + 1);
    else
        spin(2000);
    room[1] = room[0];
}

static NOT_INLINED void scribble(void)
{
    volatile char room[300000];
    for (size_t i = 0; i < sizeof room; i += 8)
        *(volatile long *)&room[i] = -1;
}

static void fiber(void)
{
    for (;;) {
        for (int i = 0; i < 20; i++)
            descend(0);
        scribble();
    }
}

static void run_fiber(void)
{
    enum { SIZE = 1 << 20 };
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = malloc(SIZE), .ss_size = SIZE};
    makecontext(&context, fiber, 0);
    setcontext(&context);
}

/* Runs the rest of the command line on this process. */
static void on_fault(int number)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    const pid_t child = fork();
    if (!child)
        _exit(execl(arguments[2], arguments[2], arguments[3], "-p", pid, NULL));
    int status = number;
    waitpid(child, &status, 0);
    _exit(WEXITSTATUS(status));
}

static void *fault(void *unused)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
    turns = *nowhere;
    return unused;
}

/* vfork's parent sleeps in state D until its child has ended, here at the end of the input. */
static void *await_child(void *unused)
{
    if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        char byte;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork) */
        _exit(write(STDOUT_FILENO, "ready\n", 6) + read(STDIN_FILENO, &byte, 1) < 0);
    }
    exit(0);
    return unused;
}

static void *contend(void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    while (pthread_mutex_lock(&lock) == 0) {
        usleep(50);
        pthread_mutex_unlock(&lock);
        usleep(1);
    }
    return unused;
}

static void *start_again(void *unused)
{
    say_ready();
    usleep(2000);
    execl("/proc/self/exe", arguments[0], "exec", NULL);
    return unused;
}

static void load_and_unload(void)
{
    for (int i = 0;; i = !i) {
        void *library = dlopen(arguments[2 + i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "enter"))();
        dlclose(library);
    }
}

static NOT_INLINED void serve(long id, const char *user)
{
    usleep(200);
    turns = id + *user;
    __asm__ volatile("" : : "r"(user));
}

/* Each name lies in another page than the last few thousand. */
static void serve_users(void)
{
    enum { PAGE = 4096, PAGES = 4096 };
    char *names = malloc((size_t)PAGE * PAGES);
    for (long id = 0;; id++) {
        char *user = names + id % PAGES * PAGE;
        snprintf(user, PAGE, "user%ld", id);
        serve(id, user);
        *user = 0;
    }
}

static void *relay(void *unused)
{
    pthread_detach(pthread_self());
    usleep(50);
    start(relay, 0);
    return unused;
}

/* Only one page of each is touched. */
static char *volatile private_room, *volatile shared_room;

static void map_rooms(void)
{
    enum { SIZE = 64 << 20 };
    private_room = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    shared_room = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    private_room[SIZE / 2] = shared_room[SIZE / 2] = 'x';
    madvise(shared_room, SIZE, MADV_DONTNEED); /* it keeps its contents, outside the page tables */
}

static int is(const char *mode)
{
    return strcmp(arguments[1], mode) == 0;
}

int main(int count, char **words)
{
    arguments = words;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (is("relay")) {
        start(relay, 0);
        say_ready();
        pthread_exit(NULL);
    }
    start_workers(is("parked") || is("beat") ? strtol(words[count - 1], NULL, 10) : 2);
    if (is("beat"))
        report_pauses();
    if (is("fault") || is("vfork") || is("exec")) {
        start(is("fault") ? fault : is("vfork") ? await_child : start_again, 0);
        pause();
    }
    for (int i = 0; is("contend") && i < 6; i++)
        start(contend, 0);
    if (is("undumpable"))
        prctl(PR_SET_DUMPABLE, 0);
    if (is("rooms"))
        map_rooms();
    for (int i = 2; is("libraries") && i < count; i++)
        start((void *(*)(void *))dlsym(dlopen(words[i], RTLD_NOW), "enter"), 0);
    say_ready();
    if (is("users"))
        serve_users();
    if (is("leaderless"))
        pthread_exit(NULL);
    if (is("fiber"))
        run_fiber();
    if (is("plugins"))
        load_and_unload();
    while (is("spin"))
        for (int i = 0; i < 1000; i++)
            heavy(), light();
    wait_for_job("signals", 0);
}
