/* Threads that wait as the first argument says, with mutexes of the type that the second names.
 * Once all are asleep, a child process sends SIGQUIT; or, with STAY set, "asleep" is printed. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

enum { LONGEST_RING = 10000, PRIVATE_FUTEX_WAIT = 128 };

static pthread_mutex_t jobs, ring[LONGEST_RING], *common;
static pthread_rwlock_t users = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t all_hold_one;
static const char *mode, *type;
static long ring_size = 2;
static struct timespec later;

static int is(const char *name)
{
    return strcmp(mode, name) == 0 || strcmp(type, name) == 0;
}

static void init_mutex(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, is("recursive")  ? PTHREAD_MUTEX_RECURSIVE
                                     : is("checking") ? PTHREAD_MUTEX_ERRORCHECK
                                                      : PTHREAD_MUTEX_NORMAL);
    if (is("robust"))
        pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    if (is("inheriting"))
        pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
    if (is("shared"))
        pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(mutex, &kind);
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 17);
    if (pthread_create(&thread, &attributes, function, argument))
        exit(1);
    return thread;
}

KEEP static void *take(void *mutex)
{
    if (is("timed"))
        pthread_mutex_timedlock(mutex, &later);
    else
        pthread_mutex_lock(mutex);
    return NULL;
}

KEEP static void *pass_on(void *own)
{
    pthread_mutex_lock(own);
    pthread_barrier_wait(&all_hold_one);
    return take(&ring[((pthread_mutex_t *)own - ring + 1) % ring_size]);
}

KEEP static void *read_users(void *held)
{
    if (held)
        pthread_mutex_lock(held);
    pthread_barrier_wait(&all_hold_one);
    pthread_rwlock_rdlock(&users);
    return NULL;
}

KEEP static void *write_users(void *held)
{
    if (held)
        pthread_mutex_lock(held);
    pthread_barrier_wait(&all_hold_one);
    pthread_rwlock_wrlock(&users);
    return NULL;
}

KEEP static void *idle(void *on_semaphore)
{
    pthread_cond_t more = PTHREAD_COND_INITIALIZER;
    sem_t posts;
    sem_init(&posts, 0, 0);
    if (on_semaphore)
        sem_wait(&posts);
    pthread_mutex_lock(&jobs);
    pthread_barrier_wait(&all_hold_one);
    while (mode)
        pthread_cond_wait(&more, &jobs);
    return NULL;
}

/* Another library's lock, followed by data that reads as an owner that is gone. */
KEEP static void *imitate(void *unused)
{
    static int words[10] = {2, 0, 77, 1, 0};
    words[4] = sizeof(long) == 4;
    words[3] = !words[4];
    syscall(SYS_futex, words, PRIVATE_FUTEX_WAIT, 2, NULL);
    return unused;
}

static int count_awake(pid_t process)
{
    char path[300];
    int awake = 0;
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *tasks = opendir(path);
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char line[300] = "";
        snprintf(path, sizeof path, "/proc/%d/task/%s/stat", process, task->d_name);
        FILE *file = task->d_name[0] == '.' ? NULL : fopen(path, "r");
        awake += file && fgets(line, sizeof line, file) && !strstr(line, ") S ");
        if (file)
            fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return awake;
}

static void watch(pid_t process)
{
    for (int calm = 0; calm < 3; usleep(5000))
        calm = count_awake(process) ? 0 : calm + 1;
    if (getenv("STAY"))
        puts("asleep");
    else
        kill(process, is("segv") ? SIGSEGV : SIGQUIT);
    exit(0);
}

static void pass_signal_on(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

KEEP static void *hang(void *unused)
{
    if (is("ring")) {
        for (long i = 1; i < ring_size; i++)
            start(pass_on, &ring[i]);
        pass_on(ring);
    } else if (is("slow") || is("join")) {
        pthread_mutex_lock(&jobs);
#ifdef __GLIBC__
        if (is("moved")) {
            jobs.__data.__count = jobs.__data.__owner;
            jobs.__data.__owner = 0;
        }
#endif
        const pthread_t thread = start(take, &jobs);
        if (is("join"))
            pthread_join(thread, NULL);
        start(take, &jobs);
    } else if (is("orphan")) {
        pthread_join(start(take, &jobs), NULL);
        take(&jobs);
    } else if (is("shared")) {
        take(common);
    } else if (is("rwlock") || is("rwlock-slow")) {
        pthread_rwlock_wrlock(&users);
        start(is("reader") ? read_users : write_users, &jobs);
        pthread_barrier_wait(&all_hold_one);
        if (is("rwlock"))
            take(&jobs);
    } else if (is("upgrade") || is("readers")) {
        pthread_rwlock_rdlock(&users);
        start(write_users, NULL);
        if (is("upgrade"))
            write_users(NULL);
        pthread_barrier_wait(&all_hold_one);
    } else if (is("idle")) {
        start(idle, &jobs);
        start(imitate, NULL);
        const pthread_t thread = start(idle, NULL);
        pthread_barrier_wait(&all_hold_one);
        pthread_mutex_lock(&jobs);
        pthread_join(thread, NULL);
    }
#ifdef SYS_pause
    /* The registers are as a wait for the mutex would have left them. */
    if (is("stale"))
        syscall(SYS_pause, &jobs, PRIVATE_FUTEX_WAIT, 2, NULL);
#endif
    pause();
    return unused;
}

int main(int count, char **words)
{
    mode = words[1];
    type = count > 2 ? words[2] : "";
    ring_size = count > 3 ? strtol(words[3], NULL, 10) : 2;
    later.tv_sec = time(NULL) + 1000;
    common = mmap(NULL, sizeof *common, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    init_mutex(common);
    init_mutex(&jobs);
    for (long i = 0; i < ring_size; i++)
        init_mutex(&ring[i]);
    pthread_barrier_init(&all_hold_one, NULL, (unsigned)ring_size);
    signal(SIGQUIT, SIG_DFL);
    if (is("handled"))
        sigaction(SIGQUIT,
                  &(struct sigaction){.sa_handler = pass_signal_on, .sa_flags = SA_NODEFER}, NULL);
    int ready[2];
    const pid_t process = getpid();
    if (pipe(ready))
        return 1;
    if (!fork()) {
        pthread_mutex_lock(common);
        close(ready[1]);
        watch(process);
    }
    close(ready[1]);
    if (read(ready[0], &count, 1) != 0)
        return 1;
    /* qemu ends the call of the thread that takes the signal, which loses its first argument. */
    if (is("bystander")) {
        start(hang, NULL);
        pause();
    }
    return hang(NULL) != NULL;
}
