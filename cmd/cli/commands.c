#include "cmd/cli/commands.h"

#include "cmd/cli/spelling.h"

static const struct subcommand subcommands[] = {
    {"index", index_main},         {"addr2line", addr2line_main}, {"slim", slim_main},
    {"coredump", coredump_main},   {"watch", watch_main},         {"triage", triage_main},
    {"inspect", inspect_main},     {"compare", compare_main},     {"debug", debug_main},
    {"symbolize", symbolize_main}, {"capture", capture_main},     {"heap", heap_main},
};

void append_subcommand_names(struct buffer *out)
{
    enum { WIDTH = 76 };
    const char *opening = "Subcommands, each with its own --help:";
    size_t column = strlen(opening);
    buffer_string(out, opening);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        const size_t size = strlen(subcommands[i].name) + strlen(" ,");
        const bool wraps = column + size > WIDTH;
        column = wraps ? size : column + size;
        buffer_format(out, "%c%s%c", wraps ? '\n' : ' ', subcommands[i].name,
                      i + 1 < COUNT_OF(subcommands) ? ',' : '\n');
    }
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
