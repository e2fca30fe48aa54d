/* Does what its first argument says, for gdb's `run`. Without one, it faults. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK_SIZE = 3 << 20 };

static int *volatile nowhere;
static char *block;

static void fault(int value)
{
    *nowhere = value;
}

static void *end_at_once(void *argument)
{
    return argument;
}

static void *fault_in_thread(void *argument)
{
    fault(3);
    return argument;
}

static void run_thread(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    pthread_join(thread, NULL);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    const int number = count > 2 ? (int)strtol(words[2], NULL, 10) : 0;
    if (strcmp(mode, "exit") == 0)
        return number;
    if (strcmp(mode, "raise") == 0)
        return raise(number);
    if (strcmp(mode, "echo") == 0) {
        for (int i = 2; i < count; i++)
            printf("<%s>", words[i]);
        return printf("%s\n", getenv("GREETING") ?: "") < 0;
    }
    if (strcmp(mode, "hang") == 0) {
        kill(getppid(), number);
        return pause();
    }
    if (strcmp(mode, "fork") == 0 && fork())
        return wait(NULL) > 0 ? 4 : 1;
    if (strcmp(mode, "thread") == 0) {
        run_thread(end_at_once);
        run_thread(fault_in_thread);
    }
    block = calloc(BLOCK_SIZE, 1);
    if (block)
        block[BLOCK_SIZE - 1] = 'z';
    fault(41);
    return 0;
}
