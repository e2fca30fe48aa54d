/* Pointers, with the symbol or the text that they point at. */
#include <inttypes.h>

#include "cmd/engine/format/address_name.h"
#include "cmd/engine/format/format.h"
#include "cmd/engine/format/type_name.h"
#include "core/elf/demangle.h"

static void format_named_address(const struct formatter *formatter, uint64_t address, bool is_named)
{
    const bool shows_number = !formatter->options->hide_addresses;
    AUTO_BUFFER name = {0};
    if (shows_number)
        buffer_address(formatter->out, address);
    if (is_named)
        append_address_label(formatter->context->program, address, false, &name);
    buffer_append(formatter->out, span_slice(buffer_span(&name), !shows_number, UINT64_MAX));
}

void format_address(const struct formatter *formatter, uint64_t address)
{
    format_named_address(formatter, address, true);
}

void format_pointer(struct formatter *formatter, const struct value *value)
{
    if (value->type->kind == TYPE_FUNCTION) {
        buffer_byte(formatter->out, '{');
        append_type_name(value->type, formatter->language, formatter->out);
        buffer_string(formatter->out, "} ");
        format_address(formatter, value->address);
        return;
    }
    const uint64_t address = (uint64_t)value_bits(value);
    const struct type *target = type_strip(value->type->target);
    const size_t start = formatter->out->size;
    format_named_address(formatter, address,
                         !formatter->options->hide_symbols || target->kind == TYPE_FUNCTION);
    if (target->kind == TYPE_CHARACTER && address && !formats_rust(formatter)) {
        buffer_string(formatter->out, formatter->out->size > start ? " " : "");
        format_string_at(formatter, address, UINT64_MAX, target);
    }
}

static const struct member *member_at(const struct members *members, enum member_kind kind,
                                      int64_t place)
{
    array_each (member, members)
        if (member->kind == kind && member->number == place)
            return member;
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
    const struct member *method =
        adjustment || !is_virtual ? NULL
                                  : member_at(type_declarations(value->type->owner), MEMBER_METHOD,
                                              (int64_t)(function / arch->word_size));
    if (!function && !is_virtual) {
        buffer_string(formatter->out, "NULL");
        return;
    }
    if (method) {
        buffer_string(formatter->out, "&virtual ");
        demangle(method->symbol ?: method->name ?: "", NAME_WITH_PARAMETERS, formatter->out);
    } else if (is_virtual) {
        buffer_format(formatter->out, "&virtual table offset %" PRIu64, function & ~UINT64_C(1));
    } else {
        buffer_byte(formatter->out, '(');
        append_type_name(value->type, formatter->language, formatter->out);
        buffer_string(formatter->out, ") ");
        format_address(formatter, function);
    }
    if (adjustment)
        buffer_format(formatter->out, ", this adjustment %" PRId64, adjustment);
}

void format_member_pointer(struct formatter *formatter, const struct value *value)
{
    if (value->type->kind == TYPE_METHOD_POINTER) {
        format_method_pointer(formatter, value);
        return;
    }
    const int64_t offset = sign_extend((uint64_t)value_bits(value), value->bytes.size);
    const struct type *owner = type_resolve(value->type->owner);
    const struct member *member =
        member_at(type_members(owner), MEMBER_FIELD, (int64_t)((uint64_t)offset * 8));
    if (member && member->name && owner->name && !member->bit_size)
        buffer_format(formatter->out, "&%s::%s", owner->name, member->name);
    else if (offset == -1)
        buffer_string(formatter->out, "NULL");
    else
        buffer_format(formatter->out, "%" PRId64, offset);
}
