/* Floating-point numbers of the core's formats, whatever this machine's are. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/engine/format/format.h"
#include "cmd/engine/value/decimal.h"
#include "cmd/engine/value/real.h"

struct float_format {
    uint8_t exponent_bits, fraction_bits;
    bool stores_leading_bit;
    uint8_t digits; /* that tell any two values apart */
};

static const struct float_format *format_of(const struct value *value)
{
    static const struct float_format half = {5, 10, false, 5}, brain = {8, 7, false, 4},
                                     single = {8, 23, false, 9}, twice = {11, 52, false, 17},
                                     extended = {15, 64, true, 21},
                                     quadruple = {15, 112, false, 36};
    switch (value->bytes.size) {
    case 2:
        return value->type->flags & TYPE_IS_BRAIN_FLOAT ? &brain : &half;
    case 4:
        return &single;
    case 8:
        return &twice;
    case 12:
    case 16:
        return value->type->flags & TYPE_IS_QUAD ? &quadruple : &extended;
    default:
        return NULL;
    }
}

static void format_not_a_number(unsigned __int128 fraction, struct buffer *out)
{
    if (fraction >> 64)
        buffer_format(out, "nan(0x%" PRIx64 "%016" PRIx64 ")", (uint64_t)(fraction >> 64),
                      (uint64_t)fraction);
    else
        buffer_format(out, "nan(0x%" PRIx64 ")", (uint64_t)fraction);
}

static void format_finite(unsigned __int128 significand, int exponent, int digits,
                          struct buffer *out)
{
    char exact[64], format[16], text[64];
    snprintf(exact, sizeof exact, "0x%" PRIx64 "%016" PRIx64 "p%d", (uint64_t)(significand >> 64),
             (uint64_t)significand, exponent);
    snprintf(format, sizeof format, "%%.%dg", digits);
    real_to_text(text, sizeof text, format, real_from_text(exact, NULL));
    buffer_string(out, text);
}

void format_float(const struct value *value, struct buffer *out)
{
    if (value->type->flags & TYPE_IS_DECIMAL) {
        decimal_append(decimal_decode(value_bits(value), value->bytes.size), out);
        return;
    }
    const struct float_format *format = format_of(value);
    if (!format) {
        buffer_string(out, "<unknown type>");
        return;
    }
    const unsigned __int128 bits = value_bits(value),
                            one = (unsigned __int128)1 << format->fraction_bits;
    const unsigned __int128 fraction = bits & (one - 1);
    const int all_ones = (1 << format->exponent_bits) - 1;
    const int exponent = (int)(bits >> format->fraction_bits) & all_ones;
    const int point = format->fraction_bits - format->stores_leading_bit;
    if (bits >> (format->fraction_bits + format->exponent_bits) & 1)
        buffer_byte(out, '-');
    if (exponent != all_ones)
        format_finite(exponent && !format->stores_leading_bit ? fraction | one : fraction,
                      MAX(exponent, 1) - all_ones / 2 - point, format->digits, out);
    else if (fraction << (128 - point))
        format_not_a_number(fraction, out);
    else
        buffer_string(out, "inf");
}
