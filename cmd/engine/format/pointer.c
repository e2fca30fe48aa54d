/* Pointers, with the symbol or the text that they point at. */
#include <inttypes.h>

#include "cmd/engine/format/address_name.h"
#include "cmd/engine/format/format.h"
#include "cmd/engine/format/type_name.h"
#include "cmd/engine/value/virtual_table.h"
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

/* Follows the address of an interpreter's object with the object. */
static void format_script_object(const struct formatter *formatter, const struct type *type,
                                 uint64_t address)
{
    struct program *program = formatter->context->program;
    struct format_options options = *formatter->options;
    AUTO_BUFFER text = {0};
    options.max_depth = formatter->is_summary ? 0 : options.max_depth;
    if (!options.raw && !options.no_builtin_views &&
        program->runtimes.interpreter->append_object(program, type, address, &options, &text))
        buffer_format(formatter->out, "%s%s", options.hide_addresses ? "" : " ",
                      buffer_text(&text));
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
    if (address && target->kind == TYPE_STRUCTURE)
        format_script_object(formatter, value->type->target, address);
    if (address && formats_rust(formatter))
        format_rust_pointed_bytes(formatter, address, target);
    if (target->kind == TYPE_CHARACTER && address && !formats_rust(formatter) &&
        !(formats_fortran(formatter) && strcmp(target->name ?: "", "char") != 0)) {
        buffer_string(formatter->out, formatter->out->size > start ? " " : "");
        format_string_at(formatter, address, UINT64_MAX, target);
    }
}

/* The base that is not virtual and holds that byte, which becomes an offset in the base. */
static const struct type *base_at(const struct type *class, uint64_t *offset)
{
    const struct member *found = NULL;
    array_each (base, type_members(class))
        if (base->kind == MEMBER_BASE &&
            *offset - (uint64_t)base->number / 8 < type_size(base->type) &&
            (!found || base->number > found->number ||
             (base->number == found->number && type_size(base->type) > type_size(found->type))))
            found = base;
    *offset -= found ? (uint64_t)found->number / 8 : 0;
    return found ? type_resolve(found->type) : NULL;
}

static const struct member *find_virtual_method(const struct type *class, uint64_t offset,
                                                uint64_t slot)
{
    for (int depth = 0; class && depth < MAX_TYPE_DEPTH; depth++) {
        array_each (member, type_declarations(class))
            if (!offset && member->kind == MEMBER_METHOD && (uint64_t)member->number == slot)
                return member;
        class = base_at(class, &offset);
    }
    return NULL;
}

static void format_method_pointer(struct formatter *formatter, const struct value *value)
{
    const struct arch *arch = formatter->context->program->process.arch;
    const struct method_target target = method_target_of(arch, value->bytes);
    const struct member *method =
        target.is_virtual ? find_virtual_method(value->type->owner, (uint64_t)target.adjustment,
                                                target.function / arch->word_size)
                          : NULL;
    if (!target.function && !target.is_virtual) {
        buffer_string(formatter->out, "NULL");
        return;
    }
    if (method) {
        buffer_string(formatter->out, "&virtual ");
        demangle(method->symbol ?: method->name ?: "", NAME_WITH_PARAMETERS, formatter->out);
        return;
    }
    if (target.is_virtual) {
        buffer_format(formatter->out, "&virtual table offset %" PRIu64, target.function);
    } else {
        buffer_byte(formatter->out, '(');
        append_type_name(value->type, formatter->language, formatter->out);
        buffer_string(formatter->out, ") ");
        format_address(formatter, target.function);
    }
    if (target.adjustment)
        buffer_format(formatter->out, ", this adjustment %" PRId64, target.adjustment);
}

/* Names the class that declares it, which may be a base. */
static bool append_field_at(const struct type *class, uint64_t offset, struct buffer *out)
{
    for (int depth = 0; class && depth < MAX_TYPE_DEPTH; depth++) {
        array_each (member, type_members(class)) {
            if (member->kind != MEMBER_FIELD || (uint64_t)member->number != offset * 8 ||
                !member->name || !class->name || member->bit_size)
                continue;
            buffer_format(out, "&%s::%s", class->name, member->name);
            return true;
        }
        class = base_at(class, &offset);
    }
    return false;
}

void format_member_pointer(struct formatter *formatter, const struct value *value)
{
    if (value->type->kind == TYPE_METHOD_POINTER) {
        format_method_pointer(formatter, value);
        return;
    }
    const int64_t offset = sign_extend((uint64_t)value_bits(value), value->bytes.size);
    if (offset == -1)
        buffer_string(formatter->out, "NULL");
    else if (!append_field_at(type_resolve(value->type->owner), (uint64_t)offset, formatter->out))
        buffer_format(formatter->out, "%" PRId64, offset);
}
