#include "core/base/utf8.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <wchar.h>

#include "core/base/memory.h"

static _Atomic locale_t loaded_locale;

locale_t utf8_locale(void)
{
    locale_t published = loaded_locale;
    if (published)
        return published;
    const locale_t made =
        newlocale(LC_CTYPE_MASK, UTF8_LOCALE_NAME, NULL) ?: newlocale(LC_CTYPE_MASK, "C", NULL);
    if (!made)
        memory_failed();
    if (!atomic_compare_exchange_strong(&loaded_locale, &published, made))
        freelocale(made);
    return loaded_locale;
}

static void restore_locale(const locale_t *outer)
{
    uselocale(*outer);
}

/* For the rest of the block, on this thread. */
#define USE_UTF8                                                                                   \
    CLEANUP(restore_locale) __attribute__((unused)) const locale_t outer = uselocale(utf8_locale())

static bool is_ascii_text(const char *text)
{
    while (*text && isascii(*text))
        text++;
    return !*text;
}

size_t utf8_read(struct span text, uint32_t *character)
{
    if (text.size && isascii(text.data[0])) {
        *character = text.data[0];
        return *character != 0;
    }
    USE_UTF8;
    wchar_t wide = 0;
    const size_t size = mbrtowc(&wide, (const char *)text.data, text.size, &(mbstate_t){0});
    *character = (uint32_t)wide;
    return size;
}

size_t utf8_write(uint32_t character, char *out)
{
    if (isascii(character)) {
        *out = (char)character;
        return 1;
    }
    USE_UTF8;
    return wcrtomb(out, (wchar_t)character, &(mbstate_t){0});
}

int utf8_columns(uint32_t character)
{
    USE_UTF8;
    return wcwidth((wchar_t)character);
}

bool utf8_matches(const char *pattern, const char *text, int flags)
{
    if (is_ascii_text(pattern) && is_ascii_text(text))
        return fnmatch(pattern, text, flags) == 0;
    USE_UTF8;
    return fnmatch(pattern, text, flags) == 0;
}

size_t utf8_length(const char *text)
{
    if (is_ascii_text(text))
        return strlen(text);
    USE_UTF8;
    return mbstowcs(NULL, text, 0);
}
