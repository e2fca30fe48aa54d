/* recursion [DEPTH]: faults DEPTH calls below main, or else when the stack overflows. */
#include <limits.h>
#include <stdlib.h>

#include "marks.h"

static void pong(int left);

static NOT_INLINED void ping(int left)
{
    if (left == 1)
        FAULT(1);
    else
        pong(left - 1);
    KEEP_FRAME();
}

static NOT_INLINED void pong(int left)
{
    if (left == 1)
        FAULT(2);
    else
        ping(left - 1);
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    ping(argc > 1 ? (int)strtol(argv[1], NULL, 10) : INT_MAX);
    return 0;
}
