/* Crashes with a string among its arguments. Given an argument, it waits instead: systemd-coredump
 * describes a crash from a live process. */
#include <unistd.h>

#include "marks.h"

static NOT_INLINED void log_in(const char *password, int attempt)
{
    FAULT(password[attempt] != 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        pause();
    log_in("hunter2", argc);
    return 0;
}
