/* Pointers, with the symbol or the text that they point at. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"
#include "cmd/engine/stack/address_name.h"

static void format_address(struct formatter *formatter, uint64_t address)
{
    buffer_format(formatter->out, "0x%" PRIx64, address);
    append_address_name(formatter->context->program, address, formatter->out);
}

void format_pointer(struct formatter *formatter, const struct value *value)
{
    const struct pool *pool = context_pool(formatter->context);
    if (value->type.kind == TYPE_FUNCTION) {
        buffer_format(formatter->out, "{%s} ", pool_string(pool, value->type.name) ?: "?");
        format_address(formatter, value->address);
        return;
    }
    const uint64_t address = (uint64_t)value_bits(value);
    const struct type target = type_get(pool, value->type.target);
    format_address(formatter, address);
    if (target.kind == TYPE_CHARACTER && address && !formatter->is_rust) {
        buffer_byte(formatter->out, ' ');
        format_string_at(formatter, address, UINT64_MAX, &target);
    }
}

static const char *member_at(const struct formatter *formatter, const struct type *type,
                             uint64_t place)
{
    struct cursor in = cursor_over(type->members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);)
        if ((uint64_t)member.number == place)
            return pool_string(context_pool(formatter->context), member.name);
    return NULL;
}

/* A function's address, or its place in the virtual table marked by a low bit; and how far `this`
 * moves. In the ARM C++ ABI the bit is in the second word. */
static void format_method_pointer(struct formatter *formatter, const struct value *value)
{
    const struct arch *arch = formatter->context->program->process.arch;
    const uint64_t function = span_element(value->bytes, 0, arch->word_size);
    const int64_t second =
        sign_extend(span_element(value->bytes, 1, arch->word_size), arch->word_size);
    const bool marks_second = arch->marks_method_adjustment;
    const bool is_virtual = (marks_second ? (uint64_t)second : function) & 1;
    const int64_t adjustment = second >> marks_second;
    const char *method =
        adjustment ? NULL : member_at(formatter, &value->type, function / arch->word_size);
    if (!function && !is_virtual) {
        buffer_string(formatter->out, "NULL");
        return;
    }
    if (is_virtual && method) {
        buffer_format(formatter->out, "&virtual %s", method);
    } else if (is_virtual) {
        buffer_format(formatter->out, "&virtual table offset %" PRIu64, function & ~UINT64_C(1));
    } else {
        buffer_format(formatter->out, "(%s) ",
                      pool_string(context_pool(formatter->context), value->type.name) ?: "?");
        format_address(formatter, function);
    }
    if (adjustment)
        buffer_format(formatter->out, ", this adjustment %" PRId64, adjustment);
}

void format_member_pointer(struct formatter *formatter, const struct value *value)
{
    const int64_t offset = sign_extend((uint64_t)value_bits(value), value->bytes.size);
    const char *member = member_at(formatter, &value->type, (uint64_t)offset);
    if (value->type.kind == TYPE_METHOD_POINTER)
        format_method_pointer(formatter, value);
    else if (member)
        buffer_format(formatter->out, "&%s", member);
    else if (offset == -1)
        buffer_string(formatter->out, "NULL");
    else
        buffer_format(formatter->out, "%" PRId64, offset);
}
