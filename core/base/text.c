#include "core/base/text.h"

#include <limits.h>
#include <wchar.h>
#include <wctype.h>

bool is_printable(uint32_t character)
{
    const bool reorders = (character >= 0x202a && character <= 0x202e) ||
                          (character >= 0x2066 && character <= 0x2069);
    return iswprint(character) && !reorders;
}

/* From ' ' to '~'. A byte outside that range has its top bit set in one of the three words. */
static bool are_all_plain(const uint8_t *eight)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t word;
    memcpy(&word, eight, sizeof word);
    return !((word | (word - ' ' * ones) | (word + ones)) & 0x80 * ones);
}

static size_t plain_prefix(struct span bytes)
{
    size_t size = 0;
    while (bytes.size - size >= sizeof(uint64_t) && are_all_plain(bytes.data + size))
        size += sizeof(uint64_t);
    while (size < bytes.size && bytes.data[size] >= ' ' && bytes.data[size] <= '~')
        size++;
    return size;
}

void append_printable(struct span bytes, struct buffer *out)
{
    for (size_t at = 0; at < bytes.size;) {
        size_t size = plain_prefix(span_slice(bytes, at, UINT64_MAX));
        wchar_t character = ' ';
        if (!size)
            size = mbrtowc(&character, (const char *)bytes.data + at, bytes.size - at,
                           &(mbstate_t){0});
        if (size && size <= bytes.size - at && is_printable((uint32_t)character)) {
            buffer_append(out, span_slice(bytes, at, size));
            at += size;
        } else {
            buffer_format(out, "\\%03o", bytes.data[at++]);
        }
    }
}

void append_printable_lines(const char *text, struct buffer *out)
{
    while (*text) {
        const size_t length = strcspn(text, "\t\n");
        append_printable((struct span){(const uint8_t *)text, length}, out);
        text += length;
        if (*text)
            buffer_byte(out, (uint8_t)*text++);
    }
}

void append_printable_vformat(struct buffer *out, const char *format, va_list arguments)
{
    AUTO_BUFFER text = {0};
    buffer_vformat(&text, format, arguments);
    append_printable(buffer_span(&text), out);
}

char *arena_printable(struct arena *arena, struct span bytes)
{
    if (plain_prefix(bytes) == bytes.size)
        return arena_text(arena, bytes);
    AUTO_BUFFER text = {0};
    append_printable(bytes, &text);
    return arena_text(arena, buffer_span(&text));
}

char *arena_printable_string(struct arena *arena, const char *text)
{
    return text ? arena_printable(arena, span_of_string(text)) : NULL;
}

void address_text(uint64_t address, uint8_t word_size, char out[ADDRESS_TEXT_SIZE])
{
    int digits = 2 * word_size;
    while (digits < 16 && address >> 4 * digits)
        digits++;
    out = stpcpy(out, "0x");
    while (digits--)
        *out++ = "0123456789abcdef"[address >> 4 * digits & 15];
    *out = 0;
}

void append_wide_character(uint64_t code, struct buffer *out)
{
    const size_t size =
        wcrtomb((char *)buffer_room(out, MB_LEN_MAX), (wchar_t)code, &(mbstate_t){0});
    if (size == (size_t)-1)
        buffer_byte(out, '?');
    else
        out->size += size;
}
