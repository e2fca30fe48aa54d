/* Any value: what is known of it decides how it is shown. */
#include "cmd/engine/format/format.h"

#include <inttypes.h>

void format_new_line(const struct formatter *formatter, uint32_t depth)
{
    buffer_format(formatter->out, "\n%*s", (int)(2 * depth), "");
}

static void format_reference(struct formatter *formatter, const struct value *value, bool follows)
{
    const bool is_elided = formatter->is_summary && type_is_aggregate(value->type->target);
    const bool is_synthetic = value_is_synthetic(value),
               shows_address = !formatter->options->hide_addresses;
    const struct value referent = value_dereference(formatter->context, *value);
    if (is_synthetic && !referent.in_memory)
        buffer_string(formatter->out, "<synthetic pointer>");
    else if (!is_elided && shows_address)
        buffer_format(formatter->out, "@0x%" PRIx64, referent.address);
    if (is_elided || !follows || value->type->target == &unknown_type) {
        buffer_string(formatter->out, is_elided ? "..." : "");
        return;
    }
    buffer_string(formatter->out, shows_address || is_synthetic ? ": " : "");
    format_part(formatter, referent);
}

/* Inside another value, gdb shows each member of an object of which nothing is known. */
static bool lists_absent_members(const struct formatter *formatter, const struct type *type)
{
    return (type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION) && !formats_rust(formatter);
}

static bool is_elided(const struct formatter *formatter, const struct type *type)
{
    return formatter->is_summary && type_is_aggregate(type_referent(type));
}

static void format_any(struct formatter *formatter, struct value value, bool is_part)
{
    value = value_decoded(formatter->context, value_fetch(formatter->context, value));
    if (format_view(formatter, value, is_part))
        return;
    value.type = type_resolve(value.type);
    const enum type_kind kind = value.type->kind;
    const bool is_synthetic = value_is_synthetic(&value);
    if (value.error)
        buffer_format(formatter->out, "<error reading variable: %s>", value.error->message);
    else if (kind == TYPE_REFERENCE && (is_synthetic || value_is_known(&value)))
        format_reference(formatter, &value, !is_part);
    else if (value.type->dimension.presence)
        buffer_string(formatter->out, value.type->dimension.presence == NOT_ALLOCATED
                                          ? "<not allocated>"
                                          : "<not associated>");
    else if (is_elided(formatter, value.type))
        buffer_string(formatter->out, "...");
    else if (value_is_absent(&value) && !(is_part && lists_absent_members(formatter, value.type)))
        buffer_string(formatter->out, value.is_unavailable ? "<unavailable>" : "<optimized out>");
    else if (type_is_aggregate(value.type) && formats_fortran(formatter))
        format_fortran_aggregate(formatter, &value);
    else if (type_is_aggregate(value.type))
        format_aggregate(formatter, &value);
    else if (!value_is_known(&value))
        buffer_string(formatter->out, is_synthetic ? "<synthetic pointer>" : "<optimized out>");
    else if (format_with_letter(formatter, &value))
        return;
    else if (kind == TYPE_POINTER || kind == TYPE_FUNCTION)
        format_pointer(formatter, &value);
    else if (kind == TYPE_MEMBER_POINTER || kind == TYPE_METHOD_POINTER)
        format_member_pointer(formatter, &value);
    else if (!formats_fortran(formatter) || !format_fortran_scalar(formatter, &value))
        format_scalar(formatter, &value);
}

void format_value(struct formatter *formatter, struct value value)
{
    if (formatter->context->blocks_read)
        format_any(formatter, value, false);
    else
        format_whole(formatter, value, format_value);
}

void format_part(struct formatter *formatter, struct value value)
{
    format_any(formatter, value, true);
}
