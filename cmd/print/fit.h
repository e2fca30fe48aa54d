/* Frames and places, each on a line of a writer's width.
 *
 * What tells most is cut last: the name without its template arguments, then the file's own name,
 * the arguments, the folders, and the template arguments. */
#pragma once

#include "cmd/print/text.h"

struct named_place {
    const char *function;
    const char *path; /* of a source file, or of a module */
    uint32_t line;
    bool is_in_source; /* even if its line is 0 */
};

struct named_place named_place_of(const struct source_location *location);
/* "function at file:line" or "function in module", leaving `taken` columns for the rest of its
 * line. A writer without a width cuts nothing. */
void append_fitted_place(const struct text_writer *writer, struct named_place place,
                         enum style style, size_t taken);
/* Without the last newline. The place, and own frames if the writer says so, may take two lines. */
void append_fitted_frame(const struct text_writer *writer, const struct report_frame *frame,
                         size_t level);
