/* Scalars under the letter of `print/x` and its like. */
#include <limits.h>

#include "cmd/engine/format/address_name.h"
#include "cmd/engine/format/format.h"
#include "dwarf/info/names.h"

static void append_digits(unsigned __int128 bits, unsigned digit_bits, size_t least,
                          struct buffer *out)
{
    char digits[128];
    size_t count = 0;
    for (; bits || count < MAX(least, 1); bits >>= digit_bits)
        digits[count++] = "0123456789abcdef"[(unsigned)bits & ((1U << digit_bits) - 1)];
    while (count)
        buffer_byte(out, (uint8_t)digits[--count]);
}

static char digit_separator(const struct formatter *formatter)
{
    if (formats_rust(formatter))
        return '_';
    return language_is_cxx(formatter->language) ? '\'' : ' ';
}

static void append_nibbles(unsigned __int128 bits, size_t least, char separator, struct buffer *out)
{
    if (bits >> 4 || least > 1) {
        append_nibbles(bits >> 4, least ? least - 1 : 0, separator, out);
        buffer_byte(out, (uint8_t)separator);
    }
    append_digits(bits & 15, 1, 4, out);
}

/* A float loses its fraction; anything else keeps its bits. */
static uint64_t whole_number(const struct value *value)
{
    if (value->type->kind == TYPE_FLOAT) {
        AUTO_BUFFER text = {0};
        format_float(value, &text);
        const long double real = strtold(buffer_text(&text), NULL);
        if (real >= LLONG_MAX)
            return LLONG_MAX;
        return (uint64_t)(real > LLONG_MIN ? (int64_t)real : LLONG_MIN);
    }
    const uint64_t bits = (uint64_t)value_bits(value);
    return value->type->flags & TYPE_IS_SIGNED
               ? (uint64_t)sign_extend(bits, MIN(value->bytes.size, 8))
               : bits;
}

static void format_as(struct formatter *formatter, struct span bytes, enum type_kind kind,
                      bool is_signed)
{
    const struct type type = {kind, is_signed ? TYPE_IS_SIGNED : 0, .size = bytes.size};
    const struct value value = value_of_bytes(&type, bytes);
    format_scalar(formatter, &value);
}

static void format_as_character(struct formatter *formatter, const struct value *value)
{
    const uint8_t byte = (uint8_t)whole_number(value);
    format_as(formatter, (struct span){&byte, 1}, TYPE_CHARACTER,
              (value->type->flags & TYPE_IS_SIGNED) || value->type->kind == TYPE_FLOAT);
}

static void format_as_float(struct formatter *formatter, const struct value *value)
{
    const size_t size = value->bytes.size;
    if (value->type->kind == TYPE_FLOAT)
        format_float(value, formatter->out);
    else
        format_as(formatter, value->bytes,
                  size == 4 || size == 8 || size == 16 ? TYPE_FLOAT : TYPE_INTEGER,
                  value->type->flags & TYPE_IS_SIGNED);
}

static void format_as_address(const struct formatter *formatter, const struct value *value)
{
    struct program *program = formatter->context->program;
    const uint64_t address = truncate_to(whole_number(value), program->process.arch->word_size);
    buffer_format(formatter->out, "0x%jx", address);
    append_address_label(program, address, !formatter->options->demangles_code, formatter->out);
}

bool format_with_letter(struct formatter *formatter, const struct value *value)
{
    struct buffer *out = formatter->out;
    const enum type_kind kind = value->type->kind;
    const bool is_integer = kind == TYPE_INTEGER || kind == TYPE_CHARACTER || kind == TYPE_BOOLEAN;
    const int letter = has_letter(formatter) ? formatter->options->letter
                       : is_integer          ? formatter->options->integer_letter
                                             : 0;
    const size_t size = value->bytes.size, padded = formatter->options->pads_digits ? size : 0;
    if (!letter || !size || size > 16 || kind == TYPE_UNKNOWN || kind == TYPE_VOID ||
        kind == TYPE_COMPLEX)
        return false;
    const unsigned __int128 bits = value_bits(value);
    switch (letter) {
    case 'x':
    case 'z':
        buffer_string(out, "0x");
        append_digits(bits, 4, 2 * (letter == 'z' ? size : padded), out);
        break;
    case 'o':
        buffer_string(out, bits ? "0" : "");
        append_digits(bits, 3, 0, out);
        break;
    case 't':
        if (formatter->options->nibbles && (bits || padded))
            append_nibbles(bits, 2 * padded, digit_separator(formatter), out);
        else
            append_digits(bits, 1, 8 * padded, out);
        break;
    case 'c':
        format_as_character(formatter, value);
        break;
    case 'f':
        format_as_float(formatter, value);
        break;
    case 'a':
        format_as_address(formatter, value);
        break;
    default:
        format_as(formatter, value->bytes, TYPE_INTEGER, letter == 'd');
    }
    return true;
}
