/* More than a screen holds: idle threads, a recursion, a long chain of calls and a huge message. */
#include <assert.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IDLERS = 5, DEPTH = 300, WORDS = 150 };

int *nowhere;
static const char *chosen;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both_hold_one;
static _Atomic int arrived;

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *cross(void *own)
{
    pthread_mutex_lock(own);
    pthread_barrier_wait(&both_hold_one);
    arrived++;
    pthread_mutex_lock(&locks[own == locks]);
    return NULL;
}

static void fail(const char *mode)
{
    static const char word[] = "漢字\033[2J";
    static char message[WORDS * sizeof word];
    for (size_t i = 0; i < WORDS; i++)
        memcpy(message + i * (sizeof word - 1), word, sizeof word);
    if (strcmp(mode, "message") == 0)
        __assert_fail(message, __FILE__, __LINE__, __func__);
    if (strcmp(mode, "deadlock") == 0)
        kill(getpid(), SIGQUIT);
    *nowhere = 1;
}

static int compare(const void *a, const void *b)
{
    fail(chosen);
    return a < b;
}

static void descend(int depth)
{
    int pair[2] = {0};
    if (depth)
        descend(depth - 1);
    else
        qsort(pair, 2, sizeof *pair, compare);
}

#define STEP(name, next)                                                                           \
    static void name(int depth)                                                                    \
    {                                                                                              \
        next(depth);                                                                               \
    }
#define FOUR(name, next)                                                                           \
    STEP(name##3, next) STEP(name##2, name##3) STEP(name##1, name##2) STEP(name, name##1)
#define SIXTEEN(name, next)                                                                        \
    FOUR(name##c, next) FOUR(name##b, name##c) FOUR(name##a, name##b) FOUR(name, name##a)
SIXTEEN(inner, descend)
SIXTEEN(outer, inner)

/* A thread that runs has no number there, and the caller's is that of read. */
static size_t count_blocked(void)
{
    glob_t paths = {0};
    size_t count = 0;
    glob("/proc/self/task/*/syscall", 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char line[32] = "";
        FILE *file = fopen(paths.gl_pathv[i], "r");
        if (!file || !fgets(line, sizeof line, file))
            exit(1);
        fclose(file);
        const long call = strtol(line, NULL, 10);
        count += call > 0 && call != SYS_read && (call != SYS_futex || arrived == 2);
    }
    globfree(&paths);
    return count;
}

int main(int count, char **words)
{
    pthread_t thread;
    chosen = words[count - 1];
    signal(SIGQUIT, SIG_DFL);
    pthread_barrier_init(&both_hold_one, NULL, 2);
    for (int i = 0; i < IDLERS; i++)
        pthread_create(&thread, NULL, idle, NULL);
    const size_t crossers = strcmp(chosen, "deadlock") == 0 ? 2 : 0;
    for (size_t i = 0; i < crossers; i++)
        pthread_create(&thread, NULL, cross, &locks[i]);
    do
        usleep(10000);
    while (count_blocked() < IDLERS + crossers);
    outer(DEPTH);
}
