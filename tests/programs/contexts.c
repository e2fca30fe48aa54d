/* Crashes with a fiber that waits, and with contexts that are fresh, stale and empty. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#define NOT_INLINED __attribute__((noinline, used))

ucontext_t scheduler, fiber, fresh, empty, *interrupted;
jmp_buf mark, active, returned;
static char stacks[2][65536];
volatile int sink;
int *volatile nowhere;

static NOT_INLINED void await_reply(int request)
{
    volatile int doubled = request * 2;
    if (!setjmp(mark))
        swapcontext(&fiber, &scheduler);
    sink = doubled + request;
}

static NOT_INLINED void serve(void)
{
    await_reply(42);
    sink++;
}

static NOT_INLINED void leave_mark(int gone)
{
    if (setjmp(returned))
        sink = gone;
}

static void prepare(ucontext_t *context, char *stack)
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stacks[0]};
    makecontext(context, serve, 0);
}

static void handle(int number, siginfo_t *info, void *context)
{
    interrupted = context;
    sink = number + info->si_code;
    abort();
}

static NOT_INLINED void fail(int *pointer)
{
    *pointer = 1;
    sink++;
}

int main(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, NULL);
    prepare(&fiber, stacks[0]);
    prepare(&fresh, stacks[1]);
    swapcontext(&scheduler, &fiber);
    leave_mark(7);
    if (!setjmp(active))
        fail(nowhere);
    return sink;
}
