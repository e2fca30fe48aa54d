/* Crashes whose signatures rest on more than one name. The argument chooses one. */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "marks.h"

static int *volatile nowhere;
static volatile int depth;

static NOT_INLINED _Noreturn void die(const char *why)
{
    fputs(why, stderr);
    abort();
}

static NOT_INLINED void load(const char *how)
{
    if (!strcmp(how, "first"))
        die("no such table\n");
    if (!strcmp(how, "second"))
        die("the table is full\n");
    assert(strcmp(how, "assert") != 0);
}

/* The fault is at its first instruction, so the byte before is another function's. */
static NOT_INLINED void poke(int *at)
{
    *at = 1;
}

static NOT_INLINED void descend(void)
{
    if (++depth)
        descend();
    KEEP_FRAME();
}

static void on_fault(int number)
{
    (void)number;
    abort();
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    load(how);
    if (!strcmp(how, "deep"))
        descend();
    if (!strcmp(how, "handled"))
        signal(SIGSEGV, on_fault);
    poke(nowhere);
    return 0;
}
