/* From a built-in type of Go to its printer. */
#include "cmd/engine/view/go/go.h"

static bool is_built_in(const struct type *type)
{
    while (type->kind == TYPE_TYPEDEF && !(type->flags & TYPE_IS_GO_BUILT_IN))
        type = type->target;
    return type->flags & TYPE_IS_GO_BUILT_IN;
}

printer_function *go_printer(const struct type *type)
{
    if (!is_built_in(type) || !type->name)
        return NULL;
    type = type_strip(type);
    if (type->kind == TYPE_POINTER) {
        const struct span header = span_of_string(type_strip(type->target)->name ?: "");
        return span_starts_with(header, "hash<")    ? go_bucket_map
               : span_starts_with(header, "map<")   ? go_swiss_map
               : span_starts_with(header, "hchan<") ? go_channel
                                                    : NULL;
    }
    if (!(type->flags & TYPE_IS_GO_BUILT_IN))
        return go_interface;
    return type_members(type)->count == 2 ? go_string : go_slice;
}

bool go_header(struct view *view, struct value pointer, struct value *out)
{
    const uint64_t address = view_number(view, pointer);
    *out = value_at(type_resolve(view_target(view, pointer)), address);
    if (!address)
        view->heading = "nil";
    return address;
}
