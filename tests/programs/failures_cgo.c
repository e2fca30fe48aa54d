/* The C side of failures_cgo.go. */
#include <pthread.h>
#include <stdlib.h>

void calledBack(int depth), abort_in_c(void), call_back_on_thread(void);
int fault_in_c(int row), call_back(int depth);

static int *volatile cells;

int fault_in_c(int row)
{
    cells[2] = row;
    return row + 1;
}

void abort_in_c(void)
{
    abort();
}

__attribute__((noinline)) int call_back(int depth)
{
    calledBack(depth);
    return depth + 1;
}

static void *run_thread(void *unused)
{
    call_back(0);
    return unused;
}

void call_back_on_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_thread, NULL);
    pthread_join(thread, NULL);
}
