/* Crashes, and writes its stack with backtrace_symbols_fd; with "symbols", with backtrace_symbols;
 * with "bare", as addresses. */
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *form = "";

static void dying(int number)
{
    void *pcs[32];
    const int count = backtrace(pcs, 32);
    dprintf(2, "fatal signal %d\n", number);
    char **lines = strcmp(form, "symbols") == 0 ? backtrace_symbols(pcs, count) : NULL;
    if (!form[0])
        backtrace_symbols_fd(pcs, count, 2);
    for (int i = 0; form[0] && i < count; i++)
        lines ? dprintf(2, "%s\n", lines[i]) : dprintf(2, "%p\n", pcs[i]);
    _exit(0);
}

static inline __attribute__((always_inline)) void put(volatile int *cell)
{
    *cell = 1; /* in put */
}

void upload(int *cell); /* -rdynamic exports it */

__attribute__((noinline)) void upload(int *cell)
{
    put(cell); /* in upload */
}

int *volatile nowhere;

int main(int count, char **words)
{
    form = count > 1 ? words[1] : "";
#ifndef __SANITIZE_ADDRESS__
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = dying}, NULL);
#endif
    upload(nowhere); /* in main */
    return 1;
}
