/* big MEGABYTES [far|alternate]: fills a heap, then faults in a thread. With `far`, the argument is
 * a string far into the heap. With `alternate`, a handler on an alternate stack aborts. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "marks.h"

static int *volatile nowhere;
static int uses_handler;

static void on_fault(int signal_number)
{
    (void)signal_number;
    abort();
}

static NOT_INLINED void touch(const char *text)
{
    *nowhere = (unsigned char)*text;
}

static void *run(void *text)
{
    const stack_t stack = {.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
    sigaltstack(&stack, NULL);
    if (uses_handler)
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK},
                  NULL);
    touch(text);
    return text;
}

/* One word in eight is random, so that it compresses about as a real heap does. */
static char *fill_heap(size_t count)
{
    uint64_t *words = malloc(count * sizeof *words), random = 1;
    for (size_t i = 0; i < count; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        words[i] = i % 8 ? i % 64 : random;
    }
    return memcpy(&words[count / 8 * 7], "far away", sizeof "far away");
}

int main(int count, char **arguments)
{
    static char near[] = "near";
    pthread_t thread;
    static char *far;
    far = fill_heap(strtoul(arguments[1], NULL, 10) << 17);
    uses_handler = count > 2 && strcmp(arguments[2], "alternate") == 0;
    pthread_create(&thread, NULL, run, count > 2 && strcmp(arguments[2], "far") == 0 ? far : near);
    return pthread_join(thread, NULL);
}
