/* GLib's ways to end a program, chosen by the first argument. */
#include <glib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))

static sigjmp_buf survived;

KEEP static void store(const char *how, int row)
{
    if (g_str_equal(how, "assert"))
        g_assert(row < 0);
    if (g_str_equal(how, "other"))
        g_assert(row > 9);
    if (g_str_equal(how, "compare"))
        g_assert_cmpint(row, ==, 70);
    if (g_str_equal(how, "error"))
        g_error("row %d is lost", row);
    if (g_str_equal(how, "abort"))
        abort();
}

static void survive(int signal)
{
    siglongjmp(survived, signal);
}

int main(int argc, char **argv)
{
    if (g_strcmp0(argv[2], "stale") == 0 && !sigsetjmp(survived, 1)) {
        signal(SIGABRT, survive);
        store("assert", argc);
    }
    signal(SIGABRT, SIG_DFL);
    store(argv[1], argc);
    return 0;
}
