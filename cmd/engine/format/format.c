/* Any value: what is known of it decides how it is shown. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"

void format_failure(struct formatter *formatter, enum fetch_status status, uint64_t size)
{
    const struct frame_context *context = formatter->context;
    if (status == FETCH_TOO_LARGE)
        buffer_format(formatter->out,
                      "value requires %" PRIu64 " bytes, which is more than max-value-size", size);
    else if (context->failure == READ_NOT_KEPT)
        buffer_format(formatter->out,
                      "memory at address 0x%" PRIx64 " was not kept from the stream",
                      context->failed_address);
    else
        buffer_format(formatter->out, "Cannot access memory at address 0x%" PRIx64,
                      context->failed_address);
}

static void format_reference(struct formatter *formatter, const struct value *value,
                             bool is_synthetic)
{
    struct frame_context *context = formatter->context;
    const struct type target = type_get(context_pool(context), value->type.target);
    const bool is_elided = formatter->is_summary && type_is_aggregate(&target);
    const uint64_t address = (uint64_t)value_bits(value);
    AUTO_CONTENTS referent = {0};
    const enum fetch_status status =
        is_synthetic ? fetch_located(context, value->referent, target, &referent)
        : is_elided  ? FETCH_OK
                     : fetch_at(context, address, target, &referent);
    if (is_synthetic && !referent.value.address)
        buffer_string(formatter->out, "<synthetic pointer>");
    else if (!is_elided)
        buffer_format(formatter->out, "@0x%" PRIx64,
                      is_synthetic ? referent.value.address : address);
    if (is_elided || !value->type.target) {
        buffer_string(formatter->out, is_elided ? "..." : "");
        return;
    }
    buffer_string(formatter->out, ": ");
    referent.value.address = is_synthetic ? referent.value.address : address;
    if (status == FETCH_OK && target.kind != TYPE_REFERENCE) {
        format_value(formatter, &referent.value);
        return;
    }
    buffer_string(formatter->out, "<error reading variable: ");
    format_failure(formatter, status, size_of_type(context, &target));
    buffer_byte(formatter->out, '>');
}

static bool is_elided(const struct formatter *formatter, const struct type *type)
{
    const struct type shown = type->kind == TYPE_REFERENCE
                                  ? type_get(context_pool(formatter->context), type->target)
                                  : *type;
    return formatter->is_summary && type_is_aggregate(&shown);
}

void format_value(struct formatter *formatter, const struct value *value)
{
    const enum type_kind kind = value->type.kind;
    const bool is_synthetic = value->bytes.size && value->synthetic[0];
    if (kind == TYPE_REFERENCE && (is_synthetic || value_is_known(value)))
        format_reference(formatter, value, is_synthetic);
    else if (is_elided(formatter, &value->type))
        buffer_string(formatter->out, "...");
    else if (value_is_absent(value))
        buffer_string(formatter->out,
                      formatter->context->lacks_register ? "<unavailable>" : "<optimized out>");
    else if (type_is_aggregate(&value->type))
        format_aggregate(formatter, value);
    else if (!value_is_known(value))
        buffer_string(formatter->out, is_synthetic ? "<synthetic pointer>" : "<optimized out>");
    else if (kind == TYPE_POINTER || kind == TYPE_FUNCTION)
        format_pointer(formatter, value);
    else if (kind == TYPE_MEMBER_POINTER || kind == TYPE_METHOD_POINTER)
        format_member_pointer(formatter, value);
    else
        format_scalar(formatter, value);
}
