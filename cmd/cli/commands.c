#include "cmd/cli/commands.h"

#include "cmd/cli/spelling.h"

/* The commonest first. */
static const struct subcommand subcommands[] = {
    {"run", run_main, "run a command, and report what crashes beneath it, with no core"},
    {"coredump", coredump_main, "report or list the crashes that systemd-coredump stored"},
    {"debug", debug_main, "ask gdb's questions at a prompt, in the frame that crashed"},
    {"triage", triage_main, "group many crashes into bugs, the most frequent first"},
    {"heap", heap_main, "count what fills the heap"},
    {"slim", slim_main, "write a small core that gives the same backtrace"},
    {"symbolize", symbolize_main, "add names and lines to logs and stripped programs' reports"},
    {"index", index_main, "index programs ahead of their crashes; list or clear the cache"},
    {"watch", watch_main, "write the backtrace of each new crash to the journal"},
    {"capture", capture_main, "keep a report and a slim core, as the handler in core_pattern"},
    {"addr2line", addr2line_main, "turn addresses into functions, files and lines"},
    {"inspect", inspect_main, "say what debug information a program has, and what it lacks"},
    {"compare", compare_main, "check that two links of a program, or two cores, agree"},
};

void append_subcommand_names(struct buffer *out)
{
    buffer_string(out, "Subcommands, each with its own --help:\n");
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        buffer_format(out, "  %-10s %s\n", subcommands[i].name, subcommands[i].purpose);
    buffer_byte(out, '\n');
}

const struct subcommand *subcommand_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return &subcommands[i];
    return NULL;
}

const char *subcommand_like(const char *word)
{
    struct spelling spelling = {word, .length = strlen(word)};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        spelling_consider(&spelling, subcommands[i].name);
    return spelling.nearest;
}
