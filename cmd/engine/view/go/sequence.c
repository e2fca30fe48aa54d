/* Go's strings and slices. */
#include "cmd/engine/view/go/go.h"

static bool is_byte(const struct type *type)
{
    return strcmp(type_strip(type)->name ?: "", "uint8") == 0;
}

void go_string(struct view *view, struct value string)
{
    const struct value pointer = view_member(view, string, "str");
    const struct type *unit = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    const uint64_t length = view_number_at(view, string, "len");
    if (view_expect(view, is_byte(unit)))
        view_string(view, unit, address, length);
}

/* Bytes are written as a string, and so are hidden like one. */
void go_slice(struct view *view, struct value slice)
{
    const struct value pointer = view_member(view, slice, "array");
    const struct type *element = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    const uint64_t length = view_number_at(view, slice, "len");
    const uint64_t capacity = view_number_at(view, slice, "cap");
    view_check(view, length <= capacity, "its length exceeds its capacity");
    view_heading_capacity(view, slice.type->name, length, capacity);
    if (!length || !is_byte(element)) {
        view_array(view, element, address, length);
        return;
    }
    view->heading = arena_format(view->context->arena, "%s = ", view->heading);
    view_string(view, element, address, length);
}
