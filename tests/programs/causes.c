/* Dies in the way that its first argument names. Later ones choose a handler or a route. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

struct user {
    int padding[6], quota;
};

static struct user *volatile nobody;
static volatile int zero, minus_one = -1, smallest = INT_MIN, balance = -40;
static volatile size_t too_long = 64;
static const int table[] = {1, 2, 3};
static sigjmp_buf survive;

KEEP static int null(void)
{
    return nobody->quota;
}
KEEP static int wild(void)
{
    return ((struct user *)(0x12340000L + zero))->quota;
}
KEEP static int not_canonical(void)
{
    return *(int *)(LONG_MIN + zero);
}
KEEP static int call_null(void)
{
    return ((int (*)(void))(long)zero)() + 1;
}
KEEP static int call_data(void)
{
    return ((int (*)(void))((long)&survive + zero))() + 1;
}
KEEP static int call_not_canonical(void)
{
    return ((int (*)(void))(LONG_MIN + zero))() + 1;
}
KEEP static int write_constant(void)
{
    return *(volatile int *)&table[1 + zero] = 5;
}
KEEP static int divide(void)
{
    return balance / zero;
}
KEEP static int divide_smallest(void)
{
    return smallest / minus_one;
}
KEEP static int trap(void)
{
    __builtin_trap();
}
KEEP static int give_up(void)
{
    abort();
}
KEEP static int raise_segv(void)
{
    return raise(SIGSEGV) + 1;
}
KEEP static int raise_bus(void)
{
    return raise(SIGBUS) + 1;
}

KEEP static int read_protected(void)
{
    return *(int *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

KEEP static int read_cut_file(void)
{
    return ((int *)mmap(NULL, 8192, PROT_READ, MAP_SHARED, open("data", O_RDWR | O_CREAT, 0600),
                        0))[1024];
}

KEEP static int check_balance(void)
{
    assert(zero ? zero > 1 : 1);
    assert(balance >= 0);
    return 1;
}

KEEP static int check_other_condition(void)
{
    zero = 1;
    return check_balance() + 1;
}

KEEP static int free_twice(void)
{
    char *volatile order = malloc(32);
    free(order);
    free(order); /* NOLINT(clang-analyzer-unix.Malloc) */
    return 1;
}

KEEP static int smash(void)
{
    char name[16];
    for (size_t i = 0; i < 32 + (size_t)zero; i++)
        ((volatile char *)name)[i] = 'x';
    return name[zero];
}

KEEP static int overrun(void)
{
    char name[16];
    __builtin___memset_chk(name, 1, too_long, sizeof name);
    return name[zero];
}

static int ping(int depth);
KEEP static int pong(int depth)
{
    return zero ? 0 : ping(depth + 1) * balance;
}
KEEP static int ping(int depth)
{
    return zero ? 0 : pong(depth + 1) * minus_one;
}
KEEP static int recurse(void)
{
    return ping(0) + 1;
}

KEEP static int big_frame(void)
{
    volatile char huge[(64 << 20) + zero]; /* NOLINT(*-vla): the fault */
    huge[0] = 1;
    return huge[0];
}

KEEP static int descend(int depth)
{
    return (depth ? descend(depth - 1) : null()) * balance;
}
KEEP static int deep_null(void)
{
    return descend(5000) + 1;
}

KEEP static int wander(unsigned seed, int depth)
{
    if (!depth)
        return null();
    if (rand_r(&seed) % 2)
        return wander(seed, depth - 1) * balance;
    return wander(seed + 1, depth - 1) - minus_one;
}

KEEP static int irregular(void)
{
    return wander(1, 300) + 1;
}

static void jump_out(int number)
{
    siglongjmp(survive, number);
}

KEEP static int abort_after_survived_assertion(void)
{
    signal(SIGABRT, jump_out);
    if (!sigsetjmp(survive, 1))
        check_balance();
    signal(SIGABRT, SIG_DFL);
    abort();
}

KEEP static void on_alarm(int number)
{
    assert(number != SIGALRM); /* NOLINT(bugprone-signal-handler): the fault */
}

KEEP static int alarm_after_survived_fault(void)
{
    signal(SIGSEGV, jump_out);
    signal(SIGALRM, on_alarm);
    if (!sigsetjmp(survive, 1))
        balance = null();
    return raise(SIGALRM) + 1;
}

static int parent_sleeps(void)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", getppid());
    FILE *file = fopen(path, "r");
    if (!file)
        return 1;
    const int is_read = fscanf(file, "%*s %*s %c", &state) == 1;
    fclose(file);
    return !is_read || state == 'S';
}

/* A process that is killed while it runs may be in a hang. */
KEEP static int killed(void)
{
    if (!fork()) {
        while (!parent_sleeps())
            usleep(1000);
        printf("%d\n", getpid());
        fflush(stdout);
        _exit(kill(getppid(), SIGABRT));
    }
    return pause() + 1;
}

KEEP static void die(void)
{
    abort();
}
KEEP static int die_here(void)
{
    die();
    return 1;
}
KEEP static int die_there(void)
{
    balance++;
    die();
    return 2;
}

KEEP static void aborting_handler(int number)
{
    balance = number;
    abort();
}

KEEP static void raising_handler(int number)
{
    signal(number, SIG_DFL);
    balance = raise(number);
}

static void install_handler(const char *kind)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler =
                                         strstr(kind, "abort") ? aborting_handler : raising_handler,
                                     .sa_flags = (strstr(kind, "info") ? SA_SIGINFO : 0) |
                                                 (strstr(kind, "stack") ? SA_ONSTACK : 0) |
                                                 (strstr(kind, "nodefer") ? SA_NODEFER : 0)};
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL,
                           strstr(kind, "abort") ? SIGTRAP : SIGABRT};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}

KEEP static int by_request(int (*bug)(void))
{
    return bug() + 1;
}
KEEP static int by_timer(int (*bug)(void))
{
    return bug() + 2;
}

#define BUG(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }
static const struct {
    const char *name;
    int (*run)(void);
} bugs[] = {
    BUG(null),
    BUG(wild),
    BUG(not_canonical),
    BUG(call_null),
    BUG(call_data),
    BUG(call_not_canonical),
    BUG(write_constant),
    BUG(divide),
    BUG(divide_smallest),
    BUG(trap),
    BUG(give_up),
    BUG(raise_segv),
    BUG(raise_bus),
    BUG(read_protected),
    BUG(read_cut_file),
    BUG(check_balance),
    BUG(check_other_condition),
    BUG(free_twice),
    BUG(smash),
    BUG(overrun),
    BUG(recurse),
    BUG(big_frame),
    BUG(deep_null),
    BUG(irregular),
    BUG(abort_after_survived_assertion),
    BUG(alarm_after_survived_fault),
    BUG(killed),
    BUG(die_here),
    BUG(die_there),
};

int main(int count, char **words)
{
    const char *how = count > 2 ? words[2] : "";
    if (strstr(how, "handler"))
        install_handler(how);
    for (size_t i = 0; i < sizeof bugs / sizeof *bugs; i++)
        if (strcmp(words[1], bugs[i].name) == 0)
            return (strstr(how, "timer") ? by_timer : by_request)(bugs[i].run) + 1;
    return 0;
}
