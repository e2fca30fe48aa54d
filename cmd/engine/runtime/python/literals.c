/* Numbers, strings and bytes, as Python writes them. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmd/engine/runtime/python/contents.h"
#include "core/base/text.h"

enum { DIGIT_BITS = 30, BILLION = 1000000000 };
/* Python itself refuses to write more than 4,300 decimal digits, since the time is quadratic. */
enum { MOST_DIGITS = 480 };

/* Divides the digits, least significant first, by a billion. Returns the remainder. */
static uint32_t divide(uint32_t *digits, size_t count)
{
    uint64_t rest = 0;
    while (count--) {
        rest = rest << DIGIT_BITS | digits[count];
        digits[count] = (uint32_t)(rest / BILLION);
        rest %= BILLION;
    }
    return (uint32_t)rest;
}

bool python_append_int(struct python_heap *heap, uint64_t object, struct buffer *out)
{
    enum { SIGN = 3, NEGATIVE = 2, TAG_BITS = 3 }; /* of lv_tag, since 3.12 */
    uint64_t size;
    if (!python_body_word(heap, object, 0, &size))
        return false;
    const bool is_tagged = heap->layout->minor >= 12,
               is_negative = is_tagged ? (size & SIGN) == NEGATIVE : (int64_t)size < 0;
    uint64_t count = is_tagged ? size >> TAG_BITS : is_negative ? -size : size;
    if (count > UINT32_MAX)
        return false;
    if (count > MOST_DIGITS) {
        buffer_format(out, "<int of about %" PRIu64 " bits>", count * DIGIT_BITS);
        return true;
    }
    uint32_t digits[MOST_DIGITS], groups[2 * MOST_DIGITS];
    for (uint64_t i = 0, digit; i < count; i++) {
        if (!process_read_uint(heap->process, python_body(heap, object, 8 + 4 * i), 4, &digit) ||
            digit >> DIGIT_BITS)
            return false;
        digits[i] = (uint32_t)digit;
    }
    size_t group_count = 0;
    do {
        groups[group_count++] = divide(digits, count);
        while (count && !digits[count - 1])
            count--;
    } while (count);
    buffer_format(out, "%s%" PRIu32, is_negative ? "-" : "", groups[--group_count]);
    while (group_count--)
        buffer_format(out, "%09" PRIu32, groups[group_count]);
    return true;
}

/* With the fewest digits that read back as the same number. */
static void append_double(double number, const char *after_whole, struct buffer *out)
{
    enum { MOST_DECIMALS = 16, LEAST_PLAIN = -4, MOST_PLAIN = 15 };
    if (!isfinite(number)) {
        buffer_string(out, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
        return;
    }
    char text[32];
    int decimals = 0;
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, number);
        if (decimals == MOST_DECIMALS || strtod(text, NULL) == number)
            break;
    }
    const int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < LEAST_PLAIN || exponent > MOST_PLAIN)
        buffer_string(out, text);
    else
        buffer_format(out, "%.*f%s", MAX(decimals - exponent, 0), number,
                      decimals > exponent ? "" : after_whole);
}

static bool read_double(struct python_heap *heap, uint64_t object, uint64_t offset, double *out)
{
    uint64_t bits;
    if (!python_body_word(heap, object, offset, &bits))
        return false;
    memcpy(out, &bits, sizeof *out);
    return true;
}

bool python_append_float(struct python_heap *heap, uint64_t object, struct buffer *out)
{
    double number;
    if (!read_double(heap, object, 0, &number))
        return false;
    append_double(number, ".0", out);
    return true;
}

bool python_append_complex(struct python_heap *heap, uint64_t object, struct buffer *out)
{
    double real, imaginary;
    if (!read_double(heap, object, 0, &real) || !read_double(heap, object, 8, &imaginary))
        return false;
    const bool has_real = real != 0 || signbit(real);
    if (has_real) {
        buffer_byte(out, '(');
        append_double(real, "", out);
        buffer_string(out, signbit(imaginary) && !isnan(imaginary) ? "" : "+");
    }
    append_double(imaginary, "", out);
    buffer_string(out, has_real ? "j)" : "j");
    return true;
}

/* The C library also prints spaces, marks of formatting and private characters; Python does not. */
static bool prints_as_itself(uint32_t character)
{
    static const struct range escaped[] = {
        {0xa0, 0xa1},       {0xad, 0xae},         {0x600, 0x606},   {0x1680, 0x1681},
        {0x180e, 0x180f},   {0x2000, 0x2010},     {0x2028, 0x2030}, {0x205f, 0x2070},
        {0x3000, 0x3001},   {0xd800, 0xf900},     {0xfeff, 0xff00}, {0xfff9, 0xfffc},
        {0xe0000, 0xe0080}, {0xf0000, UINT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(escaped); i++)
        if (range_holds(escaped[i], character))
            return false;
    return is_printable(character);
}

static void append_character(uint32_t character, char quote, bool is_bytes, struct buffer *out)
{
    if (character == '\\' || character == (uint32_t)quote)
        buffer_format(out, "\\%c", (char)character);
    else if (character == '\n' || character == '\r' || character == '\t')
        buffer_string(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
    else if (character >= ' ' && character <= '~')
        buffer_byte(out, (uint8_t)character);
    else if (!is_bytes && prints_as_itself(character))
        append_wide_character(character, out);
    else if (character <= UINT8_MAX)
        buffer_format(out, "\\x%02" PRIx32, character);
    else if (character <= UINT16_MAX)
        buffer_format(out, "\\u%04" PRIx32, character);
    else
        buffer_format(out, "\\U%08" PRIx32, character);
}

bool python_append_quoted(struct python_heap *heap, struct python_text text, bool is_bytes,
                          uint64_t most, struct buffer *out)
{
    const uint64_t count = MIN(text.length, most);
    AUTO_BUFFER units = {0};
    if (text.length > INT64_MAX || !python_read_bytes(heap, text.data, count * text.width, &units))
        return false;
    bool has_single = false, has_double = false;
    for (uint64_t i = 0; i < count; i++) {
        has_single |= span_element(buffer_span(&units), i, text.width) == '\'';
        has_double |= span_element(buffer_span(&units), i, text.width) == '"';
    }
    const char quote = has_single && !has_double ? '"' : '\'';
    buffer_format(out, "%s%c", is_bytes ? "b" : "", quote);
    for (uint64_t i = 0; i < count; i++)
        append_character((uint32_t)span_element(buffer_span(&units), i, text.width), quote,
                         is_bytes, out);
    buffer_format(out, "%c%s", quote, count < text.length ? "..." : "");
    return true;
}
