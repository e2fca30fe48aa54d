/* A fault in a leaf, below a frame of unknown size. With an argument, a call through null instead;
 * with two, beneath a handler that takes a siginfo. */
#include <signal.h>
#include <stdlib.h>

#include "marks.h"

static void (*volatile missing)(void);

static void on_fault(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)info, (void)context;
    abort();
}

static NOT_INLINED void leaf(int value)
{
    FAULT(value);
}

static NOT_INLINED void middle(int count)
{
    volatile char *room = __builtin_alloca((size_t)count * 40);
    room[0] = 1;
    if (count == 2)
        missing();
    leaf(count);
    room[1] = 2;
}

static NOT_INLINED void outer(int count)
{
    middle(count);
    KEEP_FRAME();
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count == 3)
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
                  NULL);
    outer(count);
    KEEP_FRAME();
    return 0;
}
