/* Three threads, inlining, a tail call and a shared library; a fault whose handler aborts. */
#include <signal.h>
#include <stdlib.h>

#include "library.h"
#include "marks.h"

static NOT_INLINED void on_fault(int signal_number)
{
    if (signal_number == SIGSEGV)
        abort();
}

INLINED void put_cell(int value)
{
    FAULT(value);
}

INLINED void put_row(int row)
{
    put_cell(row * 5);
    KEEP_FRAME();
}

static NOT_INLINED void store(int row)
{
    put_row(row + 1);
    KEEP_FRAME();
}

static NOT_INLINED void forward(int request)
{
    relay(store, request + 3);
}

INLINED void serve(int request)
{
    forward(request * 7);
    KEEP_FRAME();
}

/* The array's size is unknown, so this frame has a frame pointer even among frames without. */
static NOT_INLINED void wait_for_work(size_t queue_size)
{
    volatile char *queue = __builtin_alloca(queue_size);

    queue[0] = 0;
    park();
    queue[0] = 1;
}

static void *worker(void *queue_size)
{
    wait_for_work(*(size_t *)queue_size);
    return NULL;
}

int main(int argc, char **argv)
{
    size_t queue_size = 100;

    (void)argv;
    signal(SIGSEGV, on_fault);
    start_parked_thread(worker, &queue_size);
    start_parked_thread(worker, &queue_size);
    serve(argc);
    return 0;
}
