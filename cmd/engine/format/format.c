/* Any value: what is known of it decides how it is shown. */
#include <inttypes.h>

#include "cmd/engine/value/value.h"

void print_failure(struct printer *printer, enum fetch_status status, uint64_t size)
{
    const struct viewpoint *view = printer->view;
    if (status == FETCH_TOO_LARGE)
        buffer_format(printer->out,
                      "value requires %" PRIu64 " bytes, which is more than max-value-size", size);
    else if (view->failure == READ_NOT_KEPT)
        buffer_format(printer->out, "memory at address 0x%" PRIx64 " was not kept from the stream",
                      view->failed_address);
    else
        buffer_format(printer->out, "Cannot access memory at address 0x%" PRIx64,
                      view->failed_address);
}

static void print_reference(struct printer *printer, const struct value *value, bool is_synthetic)
{
    struct viewpoint *view = printer->view;
    const struct type target = type_get(viewpoint_pool(view), value->type.target);
    const bool is_elided = printer->is_summary && type_is_aggregate(&target);
    const uint64_t address = (uint64_t)value_bits(value);
    AUTO_CONTENTS referent = {0};
    const enum fetch_status status = is_synthetic
                                         ? fetch_located(view, value->referent, target, &referent)
                                     : is_elided ? FETCH_OK
                                                 : fetch_at(view, address, target, &referent);
    if (is_synthetic && !referent.value.address)
        buffer_string(printer->out, "<synthetic pointer>");
    else if (!is_elided)
        buffer_format(printer->out, "@0x%" PRIx64, is_synthetic ? referent.value.address : address);
    if (is_elided || !value->type.target) {
        buffer_string(printer->out, is_elided ? "..." : "");
        return;
    }
    buffer_string(printer->out, ": ");
    referent.value.address = is_synthetic ? referent.value.address : address;
    if (status == FETCH_OK && target.kind != TYPE_REFERENCE) {
        print_value(printer, &referent.value);
        return;
    }
    buffer_string(printer->out, "<error reading variable: ");
    print_failure(printer, status, size_of_type(view, &target));
    buffer_byte(printer->out, '>');
}

static bool is_elided(const struct printer *printer, const struct type *type)
{
    const struct type shown = type->kind == TYPE_REFERENCE
                                  ? type_get(viewpoint_pool(printer->view), type->target)
                                  : *type;
    return printer->is_summary && type_is_aggregate(&shown);
}

void print_value(struct printer *printer, const struct value *value)
{
    const enum type_kind kind = value->type.kind;
    const bool is_synthetic = value->bytes.size && value->synthetic[0];
    if (kind == TYPE_REFERENCE && (is_synthetic || value_is_known(value)))
        print_reference(printer, value, is_synthetic);
    else if (is_elided(printer, &value->type))
        buffer_string(printer->out, "...");
    else if (value_is_absent(value))
        buffer_string(printer->out,
                      printer->view->lacks_register ? "<unavailable>" : "<optimized out>");
    else if (type_is_aggregate(&value->type))
        print_aggregate(printer, value);
    else if (!value_is_known(value))
        buffer_string(printer->out, is_synthetic ? "<synthetic pointer>" : "<optimized out>");
    else if (kind == TYPE_POINTER || kind == TYPE_FUNCTION)
        print_pointer(printer, value);
    else if (kind == TYPE_MEMBER_POINTER || kind == TYPE_METHOD_POINTER)
        print_member_pointer(printer, value);
    else
        print_scalar(printer, value);
}
