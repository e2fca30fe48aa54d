/* A thread whose stack and frame pointers lead nowhere. It is the one that crashes, unless there
 * is an argument: then it spins while main crashes with a sound stack. */
#include <pthread.h>
#include <sched.h>

#include "marks.h"

#define LOSE_STACK "mov $4096, %%rsp; mov $4096, %%rbp;"

static volatile int stack_is_lost;

static NOT_INLINED void crash_without_stack(void)
{
    __asm__ volatile(LOSE_STACK "push %%rax" ::: "memory");
}

static void *spin_without_stack(void *unused)
{
    __asm__ volatile(LOSE_STACK "movl $1, %0; 1: jmp 1b" : "=m"(stack_is_lost));
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    (void)argv;
    if (argc == 1)
        crash_without_stack();
    if (pthread_create(&thread, NULL, spin_without_stack, NULL) != 0)
        return 1;
    while (!stack_is_lost)
        sched_yield();
    FAULT(1);
    return 0;
}
