/* harm FASTBT: starts a process that makes threads and counts signals, and has FASTBT attach to it
 * 200 times, killing FASTBT at random moments. Prints what was lost, and then exits with 1. */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ATTACHES = 200, PATIENCE = 100000 /* tenths of a millisecond */ };

static struct {
    atomic_long signals, threads, bytes, failed_calls;
} * counts;
static atomic_long signals_sent, bytes_sent;
static atomic_bool is_calm;
static pid_t victim;
static int channel[2];

static void count_signal(int number)
{
    counts->signals += number == SIGRTMIN;
}

static void *live_briefly(void *unused)
{
    counts->threads++;
    return unused;
}

static void *make_threads(void *unused)
{
    for (pthread_t thread; pthread_create(&thread, NULL, live_briefly, NULL) == 0; usleep(50))
        pthread_join(thread, NULL);
    counts->failed_calls++;
    return unused;
}

static void be_victim(void)
{
    pthread_t thread;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, make_threads, NULL);
    for (char byte;;)
        *(read(channel[0], &byte, 1) == 1 ? &counts->bytes : &counts->failed_calls) += 1;
}

/* Real-time signals are queued, so that each must arrive. */
static void *pester(void *unused)
{
    for (; !is_calm; usleep(20)) {
        for (int i = 0; i < 4 && signals_sent - counts->signals < 500; i++)
            signals_sent += sigqueue(victim, SIGRTMIN, (union sigval){0}) == 0;
        bytes_sent += write(channel[1], "", 1) == 1;
    }
    return unused;
}

static char status_field(const char *key)
{
    char path[32], text[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/status", victim);
    const int file = open(path, O_RDONLY);
    const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, key) : NULL;
    close(file);
    return line ? line[strlen(key)] : '?';
}

static void lose(const char *what)
{
    printf("%s: %ld of %ld signals, %ld of %ld bytes, %ld failed calls\n", what, counts->signals,
           signals_sent, counts->bytes, bytes_sent, counts->failed_calls);
    exit(1);
}

#define AWAIT(condition, what)                                                                     \
    for (int tries = 0; !(condition); usleep(100))                                                 \
        if (++tries > PATIENCE)                                                                    \
    lose(what)

/* True if the process was being traced just before the kill. */
static bool attach_and_kill(const char *fastbt, int round)
{
    static const char *const options[] = {"--no-args", "--hold", "--interval=0"};
    char pid[16];
    snprintf(pid, sizeof pid, "%d", victim);
    const pid_t tool = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (!tool)
        _exit(execl(fastbt, fastbt, options[round % 3], "-p", pid, NULL));
    int status;
    bool has_ended = false;
    while (status_field("TracerPid:\t") == '0' && !(has_ended = waitpid(tool, &status, WNOHANG)))
        continue;
    usleep((unsigned)random() % 600);
    const bool was_traced = status_field("TracerPid:\t") != '0';
    if (!has_ended) {
        kill(tool, SIGKILL);
        waitpid(tool, &status, 0);
    }
    if (WIFSIGNALED(status) ? WTERMSIG(status) != SIGKILL : WEXITSTATUS(status) % 3)
        lose("fastbt failed");
    return was_traced;
}

static bool attach_while_stopped(const char *fastbt, int round)
{
    int status;
    kill(victim, SIGSTOP);
    waitpid(victim, &status, WUNTRACED);
    const long threads = counts->threads;
    const bool was_traced = attach_and_kill(fastbt, round);
    AWAIT(status_field("State:\t") == 'T', "it did not stay stopped");
    if (counts->threads != threads || waitpid(victim, &status, WNOHANG | WCONTINUED))
        lose("it ran while it was stopped");
    kill(victim, SIGCONT);
    return was_traced;
}

int main(int count, char **words)
{
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART},
              NULL);
    if (count < 2 || pipe2(channel, O_CLOEXEC) || fcntl(channel[1], F_SETFL, O_NONBLOCK))
        return 2;
    if (!(victim = fork()))
        be_victim();
    pthread_t pest;
    pthread_create(&pest, NULL, pester, NULL);
    srandom(1);
    int hits = 0;
    for (int round = 0; round < ATTACHES; round++) {
        const long threads = counts->threads;
        AWAIT(counts->threads > threads, "it did not run on");
        hits += (round % 10 ? attach_and_kill : attach_while_stopped)(words[1], round);
        if (status_field("TracerPid:\t") != '0')
            lose("it is still traced");
    }
    is_calm = true;
    pthread_join(pest, NULL);
    AWAIT(counts->signals == signals_sent && counts->bytes == bytes_sent, "some did not arrive");
    if (counts->failed_calls || hits < ATTACHES / 10)
        lose(counts->failed_calls ? "a system call failed" : "too few kills came during a stop");
    printf("nothing lost: %d kills during a stop, %ld signals, %ld threads\n", hits, signals_sent,
           counts->threads);
    kill(victim, SIGKILL);
}
