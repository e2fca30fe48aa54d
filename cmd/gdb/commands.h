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

/* The length of the command's name that `text` opens with: "p" in "p/x" and in "p*this". */
size_t command_word_length(const char *text);
/* Consumes the first word of `*text`, and the spaces after it, if it is one of the spellings. */
bool take_spellings(const char **text, const char *spellings);
/* Consumes the name. NULL if the table has no such command. */
const struct command *take_command(const struct command *table, const char **text);
/* Appends the first of the spellings, in full. */
void append_command_name(const char *spellings, struct buffer *out);
/* `kind` goes into the error for an unknown word: "info ", for example. */
bool run_from_table(struct debugger *debugger, const struct command *table, const char *kind,
                    const char *text);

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
void completions_deinit(struct completions *completions);
