#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/llvm/symbolizer.h"
#include "core/base/parallel.h"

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

/* A running process may have more libraries than the usual limit on descriptors. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* glibc would grow a heap by a system call for every few pages. To set the step also fixes the size
 * from which a block is mapped by itself, which is too small by default. */
static void grow_heaps_in_large_steps(void)
{
    enum { STEP = 4 << 20 };
    mallopt(M_TOP_PAD, STEP);
    mallopt(M_MMAP_THRESHOLD, STEP);
}

static enum status show_help(const char *topic)
{
    static char name[] = "fastbt", option[] = "--help";
    const struct subcommand *subcommand = topic ? subcommand_named(topic) : NULL;
    return (subcommand ? subcommand->run : backtrace_main)(2, (char *[]){name, option, NULL});
}

static enum status dispatch(int count, char **words)
{
    const char *name = count ? path_basename(words[0]) : "";
    if (strcmp(name, "addr2line") == 0)
        return addr2line_main(count, words);
    if (is_llvm_symbolizer_name(name))
        return llvm_symbolizer_main(count, words);
    if (strcmp(name, "gstack") == 0 || strcmp(name, "pstack") == 0)
        return gstack_main(count, words);
    if (count > 1 && is_llvm_symbolizer_name(words[1]) && operand_is_absent(words[1]))
        return llvm_symbolizer_main(count - 1, words + 1);
    if (count > 1 && strcmp(words[1], "help") == 0)
        return show_help(words[2]);
    const struct subcommand *subcommand = count > 1 ? subcommand_named(words[1]) : NULL;
    return subcommand ? subcommand->run(count - 1, words + 1) : backtrace_main(count, words);
}

/* A function that starts on another stack cannot be given pointers. */
static struct {
    int count;
    char **words;
    enum status status;
} invocation;

static void run_invocation(void)
{
    invocation.status = dispatch(invocation.count, invocation.words);
}

int main(int count, char **words)
{
    remember_inheritance();
    /* Text is UTF-8 whatever the user's locale, so that one core always gives one report. */
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* An ignored SIGCHLD is inherited, and would lose our children's statuses. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGBUS, on_bus_error);
    memory_set_failure_handler(on_memory_failure);
    allow_many_files();
    grow_heaps_in_large_steps();
    invocation.count = count;
    invocation.words = words;
    run_with_full_stack(run_invocation);
    return (int)invocation.status;
}
