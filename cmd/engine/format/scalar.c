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

/* gdb takes an enumeration for flags unless some enumerator is negative or has several bits. */
static bool is_flag_enumeration(const struct type *type)
{
    struct cursor in = cursor_over(type->members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);)
        if (member.number < 0 || __builtin_popcountll((uint64_t)member.number) > 1)
            return false;
    return type->members.size;
}

/* Where in a long list to start looking for a value: at its first enumerator, or at the end. */
static uint64_t enumerator_offset(struct program *program, const struct value *value)
{
    const struct span members = value->type.members;
    const uint64_t list = hash_mix(0, (uintptr_t)members.data);
    struct cursor in =
        cursor_over(map_get(&program->enumerators, list).number ? (struct span){0} : members);
    map_put_number(&program->enumerators, list, 1);
    for (struct member member; cursor_left(&in);) {
        const uint64_t offset = members.size - cursor_left(&in);
        type_next_member(&in, &member);
        const uint64_t key =
            hash_mix(list, truncate_to((uint64_t)member.number, value->bytes.size));
        if (!map_get(&program->enumerators, key).number)
            map_put_number(&program->enumerators, key, offset + 1);
    }
    return map_get(&program->enumerators, hash_mix(list, (uint64_t)value_bits(value))).number - 1;
}

static bool find_enumerator(struct program *program, const struct value *value, struct member *out)
{
    enum { LONG_LIST = 1024 };
    const bool is_long = value->type.members.size > LONG_LIST && value->bytes.size <= 8;
    struct cursor in =
        cursor_at(value->type.members, is_long ? enumerator_offset(program, value) : 0);
    while (cursor_left(&in) && type_next_member(&in, out))
        if (member_has_value(out, value_bits(value), value->bytes.size,
                             value->type.flags & TYPE_IS_SIGNED))
            return true;
    return false;
}

static void format_enumeration(struct formatter *formatter, const struct value *value)
{
    const uint64_t bits = (uint64_t)value_bits(value);
    struct member member;
    if (find_enumerator(formatter->context->program, value, &member))
        format_enumerator(formatter, &value->type, &member);
    else if (bits && value->bytes.size <= sizeof bits && is_flag_enumeration(&value->type))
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
