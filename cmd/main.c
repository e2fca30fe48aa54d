#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/commands.h"

static const struct {
    const char *name;
    enum status (*run)(int count, char **words);
} subcommands[] = {
    {"index", index_main},         {"slim", slim_main},         {"inspect", inspect_main},
    {"compare", compare_main},     {"coredump", coredump_main}, {"watch", watch_main},
    {"addr2line", addr2line_main}, {"triage", triage_main},
};

static void on_memory_failure(void)
{
    fputs("fastbt: out of memory\n", stderr);
    _exit(STATUS_NO_ANSWER);
}

/* Every input is mapped, and touching a page that its file has since lost raises this. */
static void on_bus_error(int signal_number)
{
    static const char message[] =
        "fastbt: a file was cut short, or its disk failed, while it was being read\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_NO_ANSWER);
}

int main(int count, char **words)
{
    /* Text is UTF-8 whatever the user's locale, so that one core always gives one report. */
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGBUS, on_bus_error);
    memory_set_failure_handler(on_memory_failure);
    if (count && strcmp(path_basename(words[0]), "addr2line") == 0)
        return (int)addr2line_main(count, words);
    for (size_t i = 0; count > 1 && i < COUNT_OF(subcommands); i++)
        if (strcmp(words[1], subcommands[i].name) == 0)
            return (int)subcommands[i].run(count - 1, words + 1);
    return (int)backtrace_main(count, words);
}
