/* The words of a command, abbreviated as gdb allows. */
#pragma once

#include "core/base/buffer.h"

#define SPACES " \t\r\n"

static inline const char *skip_spaces(const char *text)
{
    return text + strspn(text, SPACES);
}

static inline const char *next_word(const char *text)
{
    return skip_spaces(text + strcspn(text, SPACES));
}

/* Consumes the first word of `*text`, and the spaces after it, if it is that keyword. The spelling
 * "back|trace" is anything from "back" to the whole word. */
bool take_keyword(const char **text, const char *spelling);
/* The same for a command's name, which may have several spellings with spaces between. */
bool take_spellings(const char **text, const char *spellings);
/* The same for a table whose rows each begin with spellings, and whose last is zeroed. Returns the
 * first row that matches, or NULL. */
const void *take_row(const char **text, const void *table, size_t row_size);
/* The length of the command's name that `text` opens with: "p" in "p/x" and in "p*this". */
size_t command_word_length(const char *text);
/* Appends the first of the spellings, in full. */
void append_command_name(const char *spellings, struct buffer *out);

/* Consumes a number, which may be negative. */
bool take_number(const char **text, int64_t *out);
/* Consumes the "-5" of "3-5", once `first` has been taken. Returns `first` if it stands alone. */
int64_t take_range_end(const char **text, int64_t first);
/* Consumes a word, and appends it without its quotes and backslashes. */
void take_quoted_word(const char **text, struct buffer *out);
/* Consumes an expression up to a comma outside all brackets. The caller frees it. */
char *take_argument(const char **text);
/* Appends the character that follows a backslash as C reads it, and returns what follows that. */
const char *append_escape(const char *at, struct buffer *out);
/* The first `length` bytes without the spaces at their end, for the caller to free. */
char *string_trimmed(const char *text, size_t length);
