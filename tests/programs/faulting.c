/* Faults at the instruction just after a call, and writes its stack with backtrace_symbols_fd. With
 * SHIFT, it is another build, whose code lies so many bytes further on. */
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

char *find(void);
void upload(void);

static void dying(int number)
{
    (void)number;
    void *pcs[32];
    /* NOLINTNEXTLINE(bugprone-signal-handler): real programs do it too. */
    backtrace_symbols_fd(pcs, backtrace(pcs, 32), 2);
    _exit(0);
}

char *volatile nowhere;

__attribute__((noinline)) char *find(void)
{
    return nowhere;
}

__attribute__((noinline)) void upload(void)
{
#ifdef SHIFT
    __asm__ volatile(".skip " SHIFT ", 0x90");
#endif
#ifdef IN_LIBRARY
    volatile char *cell = getenv("NO_SUCH_VARIABLE");
#else
    volatile char *cell = find();
#endif
    nowhere += *cell; /* in upload */
}

int main(void)
{
    signal(SIGSEGV, dying);
    upload(); /* in main */
    return 1;
}
