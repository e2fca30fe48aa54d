#include "library.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "marks.h"

/* gcore writes every page of a stack, used or not. */
enum { STACK_SIZE = 64 * 1024 };

static atomic_long parking_thread;

static NOT_INLINED void deliver(void (*callback)(int), int value)
{
    callback(value + 1);
    KEEP_FRAME();
}

NOT_INLINED void relay(void (*callback)(int), int value)
{
    deliver(callback, value * 2);
    KEEP_FRAME();
}

NOT_INLINED void park(void)
{
    parking_thread = syscall(SYS_gettid);
    while (pause() == -1)
        KEEP_FRAME();
}

static bool is_asleep(long thread)
{
    char path[64];
    char status[128] = "";

    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", thread);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(status, sizeof status, file))
        exit(EXIT_FAILURE);
    fclose(file);
    return strstr(status, ") S ") != NULL;
}

void start_parked_thread(void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;

    parking_thread = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, body, argument) != 0)
        exit(EXIT_FAILURE);
    pthread_attr_destroy(&attributes);

    /* A thread caught on its way there would give each run a different stack. */
    while (!parking_thread || !is_asleep(parking_thread))
        sched_yield();
}

void wait_until_parked(void)
{
    while (parking_thread != getpid() || !is_asleep(parking_thread))
        sched_yield();
}
