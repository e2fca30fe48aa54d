/* Faults inside the vdso, whose only copy is in the core. */
#include <time.h>

#include "marks.h"

static struct timespec *volatile nowhere;

static NOT_INLINED void read_clock(void)
{
    /* The coarse clock never falls back on a system call, which would just return EFAULT. */
    clock_gettime(CLOCK_MONOTONIC_COARSE, nowhere);
    KEEP_FRAME();
}

int main(void)
{
    read_clock();
    return 0;
}
