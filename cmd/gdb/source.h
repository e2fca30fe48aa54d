/* Source files, and the linespecs by which commands name a line of one: [FILE:]LINE,
 * [FILE:]FUNCTION[:LABEL], +N, -N, *ADDRESS, or the same as options such as `-function`. */
#pragma once

#include "cmd/engine/code.h"
#include "cmd/engine/site.h"
#include "cmd/gdb/debugger.h"
#include "core/base/pattern.h"

/* A line's text is the same in every unit, but its code is not. */
enum linespec_use { LINESPEC_FOR_TEXT, LINESPEC_FOR_CODE };

/* Where `list` would go on from. */
bool linespec_current(struct debugger *debugger, struct site *out);
/* Replaces `out` with one site or more, which last for the command. A line alone counts in the file
 * of `from`, or if that is NULL in the current one. */
bool linespec_find(struct debugger *debugger, const char *text, enum linespec_use use,
                   const struct site *from, site_array *out);
/* Replaces `out` with a source file, once for each unit that has it. */
bool linespec_find_file(struct debugger *debugger, const char *name, site_array *out);
/* How much of a text comes before a mark that is outside names and quotes. */
size_t linespec_length_until(const char *text, char mark);
typedef ARRAY(struct line_code) line_code_array;
/* Of one line in several units: its code in each that has some, or else that of the next line. */
bool find_code_of_lines(struct debugger *debugger, const site_array *sites, line_code_array *out);
/* False after an error, if nothing is loaded that could have lines. */
bool debugger_has_source(struct debugger *debugger);
/* The entry of a function on the selected thread's stack, or else of any by that name. */
bool debugger_find_function(struct debugger *debugger, const char *name, uint64_t *address);

/* A source file, which lasts until the next is asked for. It is read again only if it changes. */
const struct source_text *debugger_open_source(struct debugger *debugger, const char *path,
                                               struct error *error);
/* The same, found by `directory` and `set substitute-path`. */
const struct source_text *debugger_read_source(struct debugger *debugger,
                                               const struct source_location *location,
                                               struct buffer *path, struct error *error);
/* The real path of that file, which is not read; or where it should be. The caller frees it. */
char *debugger_locate_source(struct debugger *debugger, const struct source_location *location);
enum path_part { PATH_WHOLE, PATH_FOLDER, PATH_NAME };
bool path_matches(struct pattern *pattern, const char *path, enum path_part part);
void listing_deinit(struct listing *listing);
/* Prints a frame's line, and makes it the one that `list` shows. */
void print_source_line(struct debugger *debugger, const struct source_location *location,
                       uint64_t pc);

bool list_command(struct debugger *debugger, const char *arguments);
bool forward_search_command(struct debugger *debugger, const char *arguments);
bool reverse_search_command(struct debugger *debugger, const char *arguments);
bool macro_command(struct debugger *debugger, const char *arguments);
bool info_macro_command(struct debugger *debugger, const char *arguments);
bool info_macros_command(struct debugger *debugger, const char *arguments);
bool directory_command(struct debugger *debugger, const char *arguments);
bool info_line_command(struct debugger *debugger, const char *arguments);
bool info_sources_command(struct debugger *debugger, const char *arguments);
bool info_scope_command(struct debugger *debugger, const char *arguments);
bool info_source_command(struct debugger *debugger, const char *arguments);
