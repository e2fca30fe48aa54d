/* The character set of a program's narrow strings, where it is not the locale's. Its name is one
 * that iconv knows. */
#pragma once

#include "core/base/buffer.h"

/* As mbrtowc: how many bytes the first character has; (size_t)-1 if they are none, or (size_t)-2
 * if the text ends within it. */
size_t charset_decode(const char *charset, struct span text, uint32_t *code);
/* False if the set lacks the character. */
bool charset_encode(const char *charset, uint32_t code, struct buffer *out);
