/* threads COUNT: parks COUNT threads five calls deep, then faults in a thread of its own. */
#include <pthread.h>
#include <stdlib.h>

#include "library.h"
#include "marks.h"

static NOT_INLINED void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        park();
    KEEP_FRAME();
}

static void *idler(void *unused)
{
    descend(5);
    return unused;
}

static void *culprit(void *unused)
{
    wait_until_parked();
    FAULT(1);
    return unused;
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        start_parked_thread(idler, NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, culprit, NULL) == 0)
        park();
    return 0;
}
