#include "cmd/cli/commands.h"

#include "cmd/cli/spelling.h"

static const struct subcommand subcommands[] = {
    {"index", index_main},         {"slim", slim_main},         {"inspect", inspect_main},
    {"compare", compare_main},     {"coredump", coredump_main}, {"watch", watch_main},
    {"addr2line", addr2line_main}, {"triage", triage_main},
};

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
