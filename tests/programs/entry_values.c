/* An inline frame whose arguments were 11 and 22 on entry. The caller passed the 22 from a register
 * that `outer` has since reused, so it is right only if it is read from the caller's registers. */
#include "marks.h"

#define OPAQUE __attribute__((noipa)) /* NOLINT(clang-diagnostic-unknown-attributes) */

/* With 0, the arguments are no longer in any register when the program faults. */
#ifndef KEEPS_ARGUMENTS
#define KEEPS_ARGUMENTS 1
#endif

static volatile int sink;

static OPAQUE void fault(int value)
{
    FAULT(value);
}

INLINED void inlined(int constant, int computed)
{
    const int product = constant * computed;

    fault(product);
    sink = product;
    if (KEEPS_ARGUMENTS)
        sink = constant + computed;
}

static OPAQUE void outer(int first, int second)
{
    inlined(first, second);
}

static OPAQUE void caller(int seed)
{
    outer(11, seed + 1);
    sink = seed;
}

int main(int argc, char **argv)
{
    (void)argv;
    caller(argc + 20);
    return 0;
}
