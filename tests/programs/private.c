/* Crashes with secrets in its environment and its arguments, and points at one of each. With
 * "lock", it waits for ever for a lock in an array; with "assert", it formats an assertion. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "marks.h"

static pthread_mutex_t locks[1000];

static NOT_INLINED void serve(const char *variable, const char *argument, const char *neighbour)
{
    FAULT(*variable + *argument + *neighbour);
}

int main(int argc, char **argv)
{
    assert(argc > 2);
    if (strcmp(argv[1], "lock") == 0) {
        pthread_mutex_t *lock = &locks[strtoul(argv[2], NULL, 10)];
        prctl(PR_SET_NAME, argv[2]);
        pthread_mutex_lock(lock);
        timer_t timer;
        timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGQUIT},
                     &timer);
        signal(SIGQUIT, SIG_DFL);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 200000000}, NULL);
        pthread_mutex_lock(lock);
    }
    if (strcmp(argv[1], "assert") == 0)
        __assert_fail(argv[2], __FILE__, __LINE__, __func__);
    setenv("LATER", "afterwards", 1);
    serve(getenv("SHOWN"), argv[2], strdup("beside the copy"));
    KEEP_FRAME();
    return 0;
}
