/* scattered thread|coroutine|strings: memory that one pass over a stream does not keep, behind a
 * heap that uses up the spare pages. A stack of 24 MB, or 600 strings far from each other. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "marks.h"

enum { HEAP_PIECE = 100000, HEAP_PIECES = 700, STRINGS = 600, STACK_SIZE = 32 << 20, DEPTH = 240 };

static char *volatile piece;

static NOT_INLINED void descend(int depth)
{
    char pad[HEAP_PIECE];
    memset(pad, 1, sizeof pad);
    if (depth == DEPTH)
        FAULT((unsigned char)pad[0]);
    else
        descend(depth + 1);
}

static NOT_INLINED void hold(const char *text, int count)
{
    if (count == STRINGS)
        FAULT((unsigned char)*text);
    piece = memset(malloc(HEAP_PIECE), 'x', HEAP_PIECE);
    snprintf(piece, HEAP_PIECE, "job %d", count);
    if (count < STRINGS)
        hold(piece, count + 1);
}

static void run_coroutine(void)
{
    descend(0);
}

static void *run_thread(void *unused)
{
    descend(0);
    return unused;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < HEAP_PIECES; i++)
        piece = memset(malloc(HEAP_PIECE), 7, HEAP_PIECE);
    if (count < 2 || strcmp(arguments[1], "strings") == 0) {
        hold("first", 0);
    } else if (strcmp(arguments[1], "thread") == 0) {
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        pthread_create(&thread, &attributes, run_thread, NULL);
        pthread_join(thread, NULL);
    } else {
        static ucontext_t coroutine, caller;
        getcontext(&coroutine);
        /* The guard above keeps it apart from the mapping that holds the thread's own data. */
        void *stack = mmap(NULL, STACK_SIZE + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE);
        coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
        makecontext(&coroutine, run_coroutine, 0);
        swapcontext(&caller, &coroutine);
    }
    return 0;
}
