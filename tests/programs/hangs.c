/* Threads that wait in the way that the argument names. Once all are asleep, the process aborts. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static pthread_mutex_t accounts, ledger, queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t more = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t both_hold_one;
static const char *mode;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

KEEP static void *transfer(void *unused)
{
    pthread_mutex_lock(&accounts);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(is("self") ? &accounts : &ledger);
    return unused;
}

KEEP static void *audit(void *unused)
{
    pthread_mutex_lock(&ledger);
    pthread_barrier_wait(&both_hold_one);
    if (is("slow") || is("self"))
        pause();
    if (is("timed"))
        pthread_mutex_timedlock(&accounts, &(struct timespec){.tv_sec = time(NULL) + 1000});
    pthread_mutex_lock(&accounts);
    return unused;
}

KEEP static void *worker(void *unused)
{
    pthread_mutex_lock(&queue);
    while (mode)
        pthread_cond_wait(&more, &queue);
    return unused;
}

KEEP static void *flusher(void *unused)
{
    pause();
    return unused;
}

static int count_awake(void)
{
    int awake = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char path[300], line[300] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = task->d_name[0] == '.' ? NULL : fopen(path, "r");
        awake += file && fgets(line, sizeof line, file) && !strstr(line, ") S ");
        if (file)
            fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return awake;
}

static void start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 17);
    pthread_create(&thread, &attributes, function, NULL);
}

int main(int count, char **words)
{
    pthread_mutexattr_t kind;
    mode = words[count - 1];
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setrobust(&kind, is("robust") ? PTHREAD_MUTEX_ROBUST : PTHREAD_MUTEX_STALLED);
    pthread_mutex_init(&accounts, &kind);
    pthread_mutex_init(&ledger, &kind);
    pthread_barrier_init(&both_hold_one, NULL, 2);
    for (int i = 0; i < (is("pool") ? 201 : 2); i++)
        start(is("pool") ? i == 137 ? flusher : worker : (i == is("swapped")) ? transfer : audit);
    for (int calm = 0; calm<3; calm = count_awake()> 1 ? 0 : calm + 1)
        usleep(5000);
    if (is("fault"))
        return *(volatile int *)(long)(count - 2);
    abort();
}
