/* The tables of gdb's commands, which running, help and completion all read. */
#pragma once

#include "cmd/gdb/debugger.h"

enum completion {
    COMPLETE_NOTHING,
    COMPLETE_EXPRESSION,
    COMPLETE_FILE,
    COMPLETE_COMMAND,
    COMPLETE_SETTING
};

struct command {
    /* The name and then its aliases, with spaces between. "ba|cktrace" is anything from "ba" to
     * the whole word. The first row that matches wins. */
    const char *spellings;
    bool (*run)(struct debugger *debugger, const char *arguments);
    const char *help; /* one line; NULL hides the row from help and completion */
    enum completion completion;
    /* What Enter runs after it at the prompt. */
    enum { REPEAT_WHOLE, REPEAT_NAME, REPEAT_NEVER } repeat;
    unsigned needs; /* of the source of stacks: enum source_ability */
};

/* Each ends in a zeroed row. The settings are in setting.c. */
extern const struct command gdb_commands[], info_commands[];

/* Consumes the name. NULL if the table has no such command. */
const struct command *take_command(const struct command *table, const char **text);
/* `kind` goes into the error for an unknown word: "info ", for example. */
bool run_from_table(struct debugger *debugger, const struct command *table, const char *kind,
                    const char *text);
bool undefined_command(struct debugger *debugger, const char *kind, const char *text);
bool run_command(struct debugger *debugger, const char *text);

bool complete_command(struct debugger *debugger, const char *arguments);
bool echo_command(struct debugger *debugger, const char *text);
bool help_command(struct debugger *debugger, const char *arguments);
/* Refuses what would step or change a process. */
bool live_command(struct debugger *debugger, const char *arguments);
bool quit_command(struct debugger *debugger, const char *arguments);

/* The ways to finish the last word of a line. */
struct completions {
    const char *word; /* where that starts in the line */
    string_array matches;
    struct arena arena;
};

/* Fills a zeroed `out`, in order and without repeats. */
void complete_line(struct debugger *debugger, const char *line, struct completions *out);
/* Variables, members and names with a $. */
void complete_expression(struct debugger *debugger, const char *text, struct completions *out);
/* Adds a copy of the name, if it begins with the word. */
void completions_offer(struct completions *completions, const char *name);
/* The length of what all matches begin with. There must be one. */
size_t completions_shared_length(const struct completions *completions);
void completions_deinit(struct completions *completions);
