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
    unsigned __int128 bits = value_bits(value);
    const __int128 number = sign_extend_wide(bits, value->bytes.size);
    if ((value->type->flags & TYPE_IS_SIGNED) && number < 0) {
        bits = -(unsigned __int128)number;
        buffer_byte(out, '-');
    }
    format_magnitude(bits, out);
}

static void format_enumerator(const struct type *type, const struct member *member,
                              struct buffer *out)
{
    buffer_format(out, "%s%s", type->prefix ?: "", member->name ?: "?");
}

static void format_flags(const struct type *type, uint64_t bits, struct buffer *out)
{
    const char *separator = "(";
    array_each (member, type_members(type)) {
        if (!(bits & (uint64_t)member->number))
            continue;
        buffer_string(out, separator);
        format_enumerator(type, member, out);
        bits &= ~(uint64_t)member->number;
        separator = " | ";
    }
    if (bits)
        buffer_format(out, "%sunknown: 0x%" PRIx64, separator, bits);
    buffer_byte(out, ')');
}

/* gdb takes an enumeration for flags unless some enumerator is negative or has several bits. */
static bool is_flag_enumeration(const struct type *type)
{
    array_each (member, type_members(type))
        if (member->number < 0 || __builtin_popcountll((uint64_t)member->number) > 1)
            return false;
    return true;
}

/* Where in a long list to start looking for a value: at its first enumerator, or at the end. */
static size_t enumerator_number(struct program *program, const struct value *value)
{
    const struct members *members = type_members(value->type);
    const uint64_t list = hash_mix(0, (uintptr_t)members);
    for (size_t i = map_get(&program->enumerators, list).number ? 0 : members->count; i--;)
        map_put_number(
            &program->enumerators,
            hash_mix(list, truncate_to((uint64_t)members->items[i].number, value->bytes.size)),
            i + 1);
    map_put_number(&program->enumerators, list, 1);
    return map_get(&program->enumerators, hash_mix(list, (uint64_t)value_bits(value))).number - 1;
}

static const struct member *find_enumerator(struct program *program, const struct value *value)
{
    enum { LONG_LIST = 100 };
    const struct members *members = type_members(value->type);
    const bool is_long = members->count > LONG_LIST && value->bytes.size <= 8;
    for (size_t i = is_long ? enumerator_number(program, value) : 0; i < members->count; i++)
        if (member_has_value(&members->items[i], value_bits(value), value->bytes.size,
                             value->type->flags & TYPE_IS_SIGNED))
            return &members->items[i];
    return NULL;
}

static void format_enumeration(struct formatter *formatter, const struct value *value)
{
    const uint64_t bits = (uint64_t)value_bits(value);
    const struct member *member = find_enumerator(formatter->context->program, value);
    if (member)
        format_enumerator(value->type, member, formatter->out);
    else if (bits && value->bytes.size <= sizeof bits && is_flag_enumeration(value->type))
        format_flags(value->type, bits, formatter->out);
    else
        format_integer(value, formatter->out);
}

static void format_complex(const struct value *value, struct buffer *out)
{
    const size_t half = value->bytes.size / 2;
    const bool has_integers = value->type->target->kind == TYPE_INTEGER;
    for (size_t i = 0; i < 2; i++) {
        const struct value part = value_of_bytes(has_integers ? value->type->target : value->type,
                                                 span_slice(value->bytes, i * half, half));
        (has_integers ? format_integer : format_float)(&part, out);
        buffer_string(out, i ? "i" : " + ");
    }
}

void format_scalar(struct formatter *formatter, const struct value *value)
{
    struct buffer *out = formatter->out;
    const enum type_kind kind = value->type->kind;
    if (kind == TYPE_UNKNOWN || (kind != TYPE_COMPLEX && value->bytes.size > 16)) {
        buffer_string(out, "<unknown type>");
    } else if (kind == TYPE_VOID) {
        buffer_string(out, "void");
    } else if (!value->bytes.size) {
        buffer_string(out, formats_rust(formatter) || strcmp(value->type->name ?: "()", "()") == 0
                               ? "()"
                               : "0");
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
            if (formats_rust(formatter))
                format_rust_character((uint32_t)value_bits(value), out);
            else
                format_character(formatter, (uint32_t)value_bits(value), value->type);
        }
    }
}
