/* The words of a command, abbreviated as gdb allows. */
#pragma once

#include "core/base/buffer.h"

#define SPACES " \t\r\n"

/* Consumes the first word of `*text`, and the spaces after it, if it is that keyword. The spelling
 * "back|trace" is anything from "back" to the whole word. */
bool take_keyword(const char **text, const char *spelling);
/* The same for a command's name, which may have several spellings with spaces between. */
bool take_spellings(const char **text, const char *spellings);
/* The length of the command's name that `text` opens with: "p" in "p/x" and in "p*this". */
size_t command_word_length(const char *text);
/* Appends the first of the spellings, in full. */
void append_command_name(const char *spellings, struct buffer *out);

/* Consumes a number, which may be negative. */
bool take_number(const char **text, int64_t *out);
/* Consumes an expression up to a comma outside all brackets. The caller frees it. */
char *take_argument(const char **text);
/* Appends the character that follows a backslash as C reads it, and returns what follows that. */
const char *append_escape(const char *at, struct buffer *out);
/* The first `length` bytes without the spaces at their end, for the caller to free. */
char *string_trimmed(const char *text, size_t length);
