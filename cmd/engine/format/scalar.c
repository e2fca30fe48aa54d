/* Integers, characters, booleans and enumerations. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"

static void format_magnitude(unsigned __int128 number, struct buffer *out)
{
    if (number > UINT64_MAX) {
        format_magnitude(number / 10, out);
        number %= 10;
    }
    buffer_decimal(out, (uint64_t)number);
}

static void format_integer(const struct value *value, struct buffer *out)
{
    const unsigned spare = 128 - 8 * (unsigned)MIN(MAX(value->bytes.size, 1), 16);
    unsigned __int128 bits = value_bits(value);
    if ((value->type.flags & TYPE_IS_SIGNED) && (__int128)(bits << spare) < 0) {
        bits = -(bits << spare) >> spare;
        buffer_byte(out, '-');
    }
    format_magnitude(bits, out);
}

static void format_enumerator(struct formatter *formatter, const struct type *type,
                              const struct member *member)
{
    const struct pool *pool = context_pool(formatter->context);
    buffer_format(formatter->out, "%s%s", pool_string(pool, type->name) ?: "",
                  pool_string(pool, member->name) ?: "?");
}

static void format_flags(struct formatter *formatter, const struct type *type, uint64_t bits)
{
    const char *separator = "(";
    struct cursor in = cursor_over(type->members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);) {
        if (!(bits & (uint64_t)member.number))
            continue;
        buffer_string(formatter->out, separator);
        format_enumerator(formatter, type, &member);
        bits &= ~(uint64_t)member.number;
        separator = " | ";
    }
    if (bits)
        buffer_format(formatter->out, "%sunknown: 0x%" PRIx64, separator, bits);
    buffer_byte(formatter->out, ')');
}

static void format_enumeration(struct formatter *formatter, const struct value *value)
{
    const uint64_t bits = (uint64_t)value_bits(value);
    bool is_flags = true;
    struct cursor in = cursor_over(value->type.members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);) {
        if (truncate_to((uint64_t)member.number, value->bytes.size) == bits) {
            format_enumerator(formatter, &value->type, &member);
            return;
        }
        is_flags &= member.number >= 0 && __builtin_popcountll((uint64_t)member.number) <= 1;
    }
    if (is_flags && bits && value->type.members.size)
        format_flags(formatter, &value->type, bits);
    else
        format_integer(value, formatter->out);
}

static void format_complex(const struct value *value, struct buffer *out)
{
    const size_t half = value->bytes.size / 2;
    const struct value real = value_part(value, value->type, 0, half);
    const struct value imaginary = value_part(value, value->type, half, half);
    format_float(&real, out);
    buffer_string(out, " + ");
    format_float(&imaginary, out);
    buffer_byte(out, 'i');
}

void format_scalar(struct formatter *formatter, const struct value *value)
{
    struct buffer *out = formatter->out;
    const enum type_kind kind = value->type.kind;
    if (kind == TYPE_UNKNOWN || (kind != TYPE_COMPLEX && value->bytes.size > 16)) {
        buffer_string(out, "<unknown type>");
    } else if (!value->bytes.size) {
        buffer_string(out, "()");
    } else if (kind == TYPE_BOOLEAN && value_bits(value) <= 1) {
        buffer_string(out, value_bits(value) ? "true" : "false");
    } else if (kind == TYPE_ENUMERATION) {
        format_enumeration(formatter, value);
    } else if (kind == TYPE_FLOAT) {
        format_float(value, out);
    } else if (kind == TYPE_COMPLEX) {
        format_complex(value, out);
    } else {
        format_integer(value, out);
        if (kind == TYPE_CHARACTER) {
            buffer_byte(out, ' ');
            format_character((uint32_t)value_bits(value), &value->type, out);
        }
    }
}
