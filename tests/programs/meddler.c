/* Preloaded into fastbt, it runs the command $MEDDLE just before each stop of a process and just
 * after, to make races certain. It knows a stop by the semaphores that the tracer makes for it, and
 * its end by the tracer's thread being gone. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int turn;

static void meddle(void)
{
    char command[1024];
    unsetenv("LD_PRELOAD");
    snprintf(command, sizeof command, "TURN=%d; %s", ++turn, getenv("MEDDLE"));
    if (system(command)) /* NOLINT(cert-env33-c) */
        abort();
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int sem_init(sem_t *semaphore, int is_shared, unsigned value)
{
    if (turn % 2 == 0)
        meddle();
    return ((__typeof__(sem_init) *)dlsym(RTLD_NEXT, "sem_init"))(semaphore, is_shared, value);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int tgkill(pid_t process, pid_t thread, int number)
{
    const bool is_gone = syscall(SYS_tgkill, process, thread, number);
    if (is_gone && turn % 2)
        meddle();
    return -is_gone;
}
