#include "cmd/engine/value/charset.h"

#include <endian.h>
#include <errno.h>
#include <iconv.h>

#include "cmd/engine/value.h"

#define CODE_POINTS "UTF-32LE"

enum { LONGEST_CHARACTER = 4 };

/* Returns how many bytes it wrote. If none, `errno` may say why. */
static size_t convert(const char *to, const char *from, struct span text,
                      uint8_t out[static LONGEST_CHARACTER])
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return 0;
    char input[LONGEST_CHARACTER], *next = memcpy(input, text.data, text.size), *end = (char *)out;
    size_t room = LONGEST_CHARACTER;
    errno = 0;
    const bool is_exact = iconv(converter, &next, &text.size, &end, &room) == 0 &&
                          iconv(converter, NULL, NULL, &end, &room) == 0;
    const int reason = errno;
    iconv_close(converter);
    errno = reason;
    return is_exact ? LONGEST_CHARACTER - room : 0;
}

size_t charset_decode(const char *charset, struct span text, uint32_t *code)
{
    for (size_t size = 1; size <= LONGEST_CHARACTER; size++) {
        uint8_t bytes[LONGEST_CHARACTER];
        if (size > text.size)
            return (size_t)-2;
        if (convert(CODE_POINTS, charset, span_slice(text, 0, size), bytes) == sizeof bytes) {
            *code = (uint32_t)span_element((struct span){bytes, sizeof bytes}, 0, sizeof bytes);
            return size;
        }
        if (errno != EINVAL)
            break;
    }
    return (size_t)-1;
}

bool charset_encode(const char *charset, uint32_t code, struct buffer *out)
{
    const uint32_t stored = htole32(code);
    uint8_t bytes[LONGEST_CHARACTER];
    const size_t size = convert(charset, CODE_POINTS,
                                (struct span){(const uint8_t *)&stored, sizeof stored}, bytes);
    buffer_append(out, (struct span){bytes, size});
    return size;
}

enum charset_kind charset_kind_of(const char *name)
{
    AUTO_BUFFER letter = {0};
    if (!*name || strchr(name, '/') || !charset_encode(name, 'A', &letter))
        return strcmp(name, "UTF-32") == 0 ? CHARSET_OTHER : CHARSET_UNKNOWN;
    /* In these, what a byte means depends on the shifts before it. */
    const bool shifts = strstr(name, "2022") || strstr(name, "UTF-7") || strstr(name, "UTF7");
    return letter.size == 1 && !shifts ? CHARSET_NARROW : CHARSET_OTHER;
}
