/* Where commands come from: a file, the prompt, or a block that was read before.
 *
 * A command that opens a block, such as `if`, reads the rest of it from the innermost input. A
 * block is kept as lines, and those inside it are read again each time that it runs. */
#pragma once

#include <stdio.h>

#include "cmd/gdb/debugger.h"
#include "core/base/lines.h"

struct input {
    /* The next line, which lasts until the next call; NULL at the end. `depth` counts the blocks
     * that are open. */
    const char *(*read)(struct input *input, size_t depth);
    struct input *outer;
    const char *path;    /* of a file */
    size_t line;         /* how many have been read */
    const char *problem; /* why it ended early */
};

struct file_input {
    struct input input;
    FILE *file;
    char *text; /* up to a line feed, so it may be several lines */
    size_t size, capacity;
    struct line_reader reader;
};

/* Lines, each ending in a NUL. */
struct block {
    struct buffer body, otherwise;
};
#define AUTO_BLOCK CLEANUP(block_deinit) struct block

enum block_kind { BLOCK_NONE, BLOCK_COMMANDS, BLOCK_IF, BLOCK_TEXT, BLOCK_PYTHON };

/* The caller closes the file, and frees `text`. */
struct file_input file_input_of(FILE *file, const char *path);
/* The next line in `out`, joined to those that a backslash continues it on; NULL at the end. */
const char *input_line(struct input *input, size_t depth, struct buffer *out);
/* Reads up to the matching `end`, or the end of the input. Returns NULL, or what is wrong. */
const char *block_read(struct input *input, enum block_kind kind, struct block *out);
/* The same from the innermost input, and prints the error. */
bool take_block(struct debugger *debugger, enum block_kind kind, struct block *out);
void block_deinit(struct block *block);

/* As in gdb, an error ends each of these. */
bool run_block(struct debugger *debugger, const struct buffer *lines);
bool run_file(struct debugger *debugger, const char *path);
/* Reads commands from standard input until its end or `quit`. */
void run_prompt(struct debugger *debugger);

/* What a map has for the hash of the first word; that is consumed unless it has nothing. */
uint64_t take_numbered(const struct map *numbers, const char **text);
/* Consumes the name. NULL if the user has defined no such command, or alias. */
struct user_command *take_user_command(struct debugger *debugger, const char **text);
const struct alias *take_alias(struct debugger *debugger, const char **text);
bool run_user_command(struct debugger *debugger, const struct user_command *command,
                      const char *arguments);
void control_deinit(struct control *control);
/* Appends the line with $arg0 and $argc replaced. */
bool substitute_arguments(struct debugger *debugger, const char *line, struct buffer *out);

bool alias_command(struct debugger *debugger, const char *arguments);
bool breakpoint_commands_command(struct debugger *debugger, const char *arguments);
bool define_command(struct debugger *debugger, const char *arguments);
bool document_command(struct debugger *debugger, const char *arguments);
bool end_command(struct debugger *debugger, const char *arguments);
bool guile_command(struct debugger *debugger, const char *arguments);
bool if_command(struct debugger *debugger, const char *arguments);
bool loop_break_command(struct debugger *debugger, const char *arguments);
bool loop_continue_command(struct debugger *debugger, const char *arguments);
bool source_command(struct debugger *debugger, const char *arguments);
bool while_command(struct debugger *debugger, const char *arguments);
