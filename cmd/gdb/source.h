/* Source files, and the linespecs by which commands name a line of one: LINE, FILE:LINE, FUNCTION
 * or *ADDRESS. */
#pragma once

#include "cmd/gdb/debugger.h"

struct linespec {
    struct source_location location; /* without a file, if the address has no line */
    uint64_t address;                /* its own; for a line, some code from the same file */
    enum { NAMED_BY_LINE, NAMED_BY_FUNCTION, NAMED_BY_ADDRESS } named_by;
};

/* Where `list` would go on from. */
bool linespec_current(struct debugger *debugger, struct linespec *out);
/* A line alone is one of the file that `spec` has on entry, if it has one. */
bool linespec_parse(struct debugger *debugger, const char *text, struct linespec *spec);
/* The entry of a function on the selected thread's stack, or else of any by that name. */
bool debugger_find_function(struct debugger *debugger, const char *name, uint64_t *address);

/* A source file, which lasts until the next is asked for. It is read again only if it changes. */
const struct source_text *debugger_open_source(struct debugger *debugger, const char *path,
                                               struct error *error);
/* The same, found by `directory` and `set substitute-path`. */
const struct source_text *debugger_read_source(struct debugger *debugger,
                                               const struct source_location *location,
                                               struct buffer *path, struct error *error);
void listing_deinit(struct listing *listing);
/* Prints a frame's line, and makes it the one that `list` shows. */
void print_source_line(struct debugger *debugger, const struct source_location *location,
                       uint64_t pc);

bool list_command(struct debugger *debugger, const char *arguments);
bool directory_command(struct debugger *debugger, const char *arguments);
bool info_line_command(struct debugger *debugger, const char *arguments);
bool info_source_command(struct debugger *debugger, const char *arguments);
