/* The screen: how wide it is, the styles of its text, and text cut to fit it.
 *
 * Every text here is already safe to print, so its only escape sequences are our own styles. A
 * width is in columns: a wide character takes two, and a style none. A cut is marked by "...". */
#pragma once

#include "cmd/print/output.h"

enum style {
    STYLE_PLAIN,
    STYLE_ADDRESS,
    STYLE_FUNCTION,
    STYLE_FILE,
    STYLE_VARIABLE,
    STYLE_OWN_FUNCTION, /* of the program's own code */
    STYLE_STRONG,       /* a cause, a heading */
    STYLE_FAINT,        /* a library's frame, a fold, a hint */
    STYLE_FAULT,        /* the place, and the line that failed */
    STYLE_COUNT
};

/* The width of the terminal that the output goes to; 0 if it goes to none. */
size_t screen_columns(const struct sink *sink);
/* Whether that is a terminal, and neither NO_COLOR nor TERM=dumb forbids colour. */
bool screen_has_color(const struct sink *sink);

/* Styles do not nest. Without `uses_color` these add no escapes. */
void style_begin(bool uses_color, enum style style, struct buffer *out);
void style_end(bool uses_color, enum style style, struct buffer *out);
void append_styled(bool uses_color, enum style style, const char *text, struct buffer *out);

static inline size_t columns_left(size_t columns, size_t taken)
{
    return columns - MIN(columns, taken);
}

/* Of one line. */
size_t text_columns(const char *text);
/* These append at most `columns` of one line. A text loses its end. */
void append_cut(const char *text, size_t columns, struct buffer *out);
/* A path loses its first folders. */
void append_cut_path(const char *path, size_t columns, struct buffer *out);
/* A C++ or Rust name loses what its brackets hold, from the inside out, and then its first scopes.
 */
void append_cut_name(const char *name, size_t columns, struct buffer *out);
/* Its width with all its brackets emptied. */
size_t bare_name_columns(const char *name);
size_t count_lines(const struct buffer *text);
/* The first lines of a text, each cut. If there are too many, the last is only the mark. */
void append_first_lines(const char *text, size_t columns, size_t most_lines, struct buffer *out);
/* A line broken at spaces into at most `most_lines`, each with a newline, and all but the first
 * indented. If they are too few, it loses its middle. */
void append_wrapped(const char *text, size_t columns, size_t most_lines, struct buffer *out);
