/* A crash on a stack from makecontext: store, coroutine. */
#include <ucontext.h>

#include "marks.h"

static NOT_INLINED void store(void)
{
    FAULT(1);
}

static void coroutine(void)
{
    store();
    KEEP_FRAME();
}

int main(void)
{
    static char stack[64 << 10];
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&context, coroutine, 0);
    return setcontext(&context);
}
