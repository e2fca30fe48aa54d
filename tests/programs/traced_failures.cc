// One failure for each argument. A handler writes a trace, and with a second argument the address.
#include <assert.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <stdexcept>
#include <vector>

#define KEEP __attribute__((noipa))

namespace store
{
struct full : std::runtime_error {
    using runtime_error::runtime_error;
};
template <typename T> struct missing {
};
} // namespace store

static bool tells_address;
static int *volatile nowhere;
static volatile int zero;

static void dying(int number, siginfo_t *info, void *)
{
    void *pcs[32];
    if (tells_address)
        dprintf(2, "fatal signal %d, si_addr %p\n", number, info->si_addr);
    else
        dprintf(2, "fatal signal %d\n", number);
    backtrace_symbols_fd(pcs, backtrace(pcs, 32), 2);
    raise(number);
}

KEEP static void store_in(int *cell)
{
    cell[2] = 1;
}

KEEP static void store_twice(int *first, int *second)
{
    *(volatile int *)first = 1;
    *(volatile int *)second = 2;
}

KEEP static size_t measure(const char *text)
{
    return strlen(text) + 1;
}

KEEP static int share(int whole)
{
    return whole / zero;
}

KEEP static void verify_sizes(int width, int height)
{
    assert(width > 0);
    assert(height > 0);
}

KEEP static void put(int which)
{
    if (which == 0)
        throw store::full("no room");
    if (which == 1)
        throw store::missing<std::vector<int>>();
    throw which;
}

KEEP __attribute__((noreturn)) static void die(const char *why)
{
    fprintf(stderr, "%s\n", why);
    abort();
}

KEEP static void open_files(int which)
{
    if (which == 0)
        die("cannot open the index");
    if (which == 1)
        die("cannot open the journal");
}

KEEP static void release_twice(void)
{
    void *volatile block = malloc(8);
    free(block);
    free(block);
    zero = 0;
}

KEEP static void stop_here(void)
{
    __builtin_trap();
}

KEEP static int descend(int depth)
{
    const int below = descend(depth + 1);
    zero = below;
    return below;
}

static void (*volatile callback)(void);
static char handler_stack[1 << 16];

int main(int count, char **words)
{
    const stack_t stack = {handler_stack, 0, sizeof handler_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = dying;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND | SA_NODEFER | SA_ONSTACK;
    for (int number : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGTRAP})
        sigaction(number, &action, nullptr);
    tells_address = count > 2;
    const auto is = [&](const char *name) { return strcmp(words[1], name) == 0; };
    int cell;
    if (is("null") || is("wild"))
        store_in(is("null") ? nowhere : (int *)0x7000000000);
    if (is("first") || is("second"))
        store_twice(is("first") ? nowhere : &cell, nowhere);
    if (is("strlen"))
        zero = measure((const char *)(nowhere + 2));
    if (is("divide"))
        zero = share(count);
    if (is("width") || is("height"))
        verify_sizes(is("height"), 0);
    if (is("class") || is("template") || is("int"))
        put(is("class") ? 0 : is("template") ? 1 : 2);
    if (is("index") || is("journal"))
        open_files(is("journal"));
    if (is("free"))
        release_twice();
    if (is("trap"))
        stop_here();
    if (is("deep"))
        zero = descend(0);
    if (is("jump"))
        callback();
    if (is("harmless")) {
        void *pcs[32];
        dprintf(2, "a worker died of signal 11\n");
        backtrace_symbols_fd(pcs, backtrace(pcs, 32), 2);
    }
    return 0;
}
