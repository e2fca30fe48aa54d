/* Text is UTF-8 whatever the user's locale, so that one core always gives one report. Loading the
 * C library's tables would slow every start, so that waits for a character beyond ASCII. */
#pragma once

#include <locale.h>

#include "core/base/cursor.h"

#define UTF8_LOCALE_NAME "C.UTF-8"

/* For the C library's functions that end in _l. Any thread may ask. */
locale_t utf8_locale(void);

/* As mbrtowc, wcrtomb, wcwidth and fnmatch. `out` has room for MB_LEN_MAX bytes. */
size_t utf8_read(struct span text, uint32_t *character);
size_t utf8_write(uint32_t character, char *out);
int utf8_columns(uint32_t character);
bool utf8_matches(const char *pattern, const char *text, int flags);
/* The number of characters, or SIZE_MAX if it is not UTF-8. */
size_t utf8_length(const char *text);
