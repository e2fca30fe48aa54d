#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/commands.h"

static void on_memory_failure(void)
{
    fputs("fastbt: out of memory\n", stderr);
    _exit(STATUS_NO_ANSWER);
}

int main(int count, char **words)
{
    /* Text is UTF-8 whatever the user's locale, so that one core always gives one report. */
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    memory_set_failure_handler(on_memory_failure);
    return (int)backtrace_main(count, words);
}
