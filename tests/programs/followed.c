/* Ways to crash, or to survive, beneath `fastbt run`. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static int *volatile nowhere;
static sigjmp_buf recovery;
static char *own_path;
static volatile sig_atomic_t signal_count;

static void *fault(void *unused)
{
    *nowhere = 1;
    return unused;
}

static void *rest(void *unused)
{
    while (pause())
        continue;
    return unused;
}

static void *replace_program(void *unused)
{
    execl(own_path, own_path, "fault", NULL);
    return unused;
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void leave(int number)
{
    _exit(number + 30);
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void count(int number)
{
    signal_count += number > 0;
}

static void start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
}

static int count_signals(void)
{
    signal(SIGUSR1, count);
    puts("ready");
    fflush(stdout);
    while (!signal_count)
        usleep(1000);
    for (int i = 0; i < 10; i++)
        usleep(10000);
    return signal_count;
}

static void forbid_all_calls(void)
{
    struct sock_filter verdict = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &verdict});
    getppid();
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    own_path = argv[0];
    if (strcmp(mode, "count") == 0)
        return count_signals();
    if (strcmp(mode, "user") == 0)
        return printf("%u %s %s\n", geteuid(), argv[argc - 1], getenv("WORD")) < 0;
#ifdef TRACES
    return ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0;
#endif
    if (strcmp(mode, "filter") == 0)
        forbid_all_calls();
    start(rest);
    if (strcmp(mode, "threads") == 0) {
        for (int i = 0; i < 4; i++)
            start(fault);
        rest(NULL);
    }
    if (strcmp(mode, "exec") == 0)
        start(replace_program);
    if (strcmp(mode, "exec") == 0 || strcmp(mode, "hang") == 0)
        rest(NULL);
    if (strcmp(mode, "survive") == 0)
        signal(SIGSEGV, recover);
    if (strcmp(mode, "exit") == 0)
        signal(SIGSEGV, leave);
    if (strcmp(mode, "raise") == 0)
        signal(SIGSEGV, raise_again);
    if (!sigsetjmp(recovery, 1))
        fault(NULL);
    return 5;
}
