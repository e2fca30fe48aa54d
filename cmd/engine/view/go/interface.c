/* Go's interfaces, as the type and the value that they hold. */
#include <inttypes.h>

#include "cmd/engine/view/go/go.h"

/* The errors whose Error method only returns a member. */
static const struct {
    const char *type, *text, *wrapped;
} plain_errors[] = {
    {"*errors.errorString", "s", NULL},
    {"*fmt.wrapError", "msg", "err"},
    {"*fmt.wrapErrors", "msg", "errs"},
};

/* A table of methods has the interface's own type first, and then that of the value. */
static uint64_t descriptor_of(struct view *view, struct value object)
{
    struct value table;
    if (!view_find(view, object, "tab", &table))
        return view_number_at(view, object, "_type");
    const uint64_t address = view_number(view, table);
    if (!address)
        return 0;
    const uint64_t descriptor = view_word(view, address + view_word_size(view));
    view_check(view, descriptor, "its table of methods names no type");
    return descriptor;
}

static bool show_plain_error(struct view *view, const char *name, struct value error)
{
    for (size_t i = 0; i < COUNT_OF(plain_errors); i++) {
        const char *wrapped = plain_errors[i].wrapped;
        if (strcmp(name, plain_errors[i].type) != 0)
            continue;
        view->inner = view_member(view, error, plain_errors[i].text);
        view->shows_inner = true;
        if (wrapped)
            view_children(view, VIEW_FIELDS,
                          &(struct view_child){wrapped, .value = view_member(view, error, wrapped)},
                          1);
        return true;
    }
    return false;
}

static bool next_field(struct view *view, struct view_child *out)
{
    const struct value *object = view->state;
    const struct member *member = &type_members(object->type)->items[view->at];
    out->label = member->name ?: "";
    out->value = value_member(view->context, *object, member);
    return true;
}

/* Only an error's pointer is followed. Others lead to much of the heap, and often in circles. */
static void follow_pointer(struct view *view, const struct type *interface, uint64_t address)
{
    const struct type *pointer = type_strip(view->inner.type);
    const struct value object = value_at(type_resolve(pointer->target), address);
    if (object.type->kind != TYPE_STRUCTURE ||
        show_plain_error(view, pointer->name ?: "", object) ||
        strcmp(interface->name, "error") != 0 || go_printer(pointer->target) ||
        !view_check_memory(view, object.type, address, 1))
        return;
    view->kind = VIEW_FIELDS;
    view->shows_inner = view->is_indexed = true;
    view->length = type_members(object.type)->count;
    view->state = arena_copy(view->context->arena, &object, sizeof object);
    view->next = next_field;
}

bool go_interface_value(struct view *view, struct value object, struct value *out)
{
    const uint64_t descriptor = descriptor_of(view, object);
    if (!descriptor) {
        view->heading = "nil";
        return false;
    }
    const struct value data = view_member(view, object, "data");
    const uint64_t address = view_number(view, data);
    const struct language *language = view->context->program->runtimes.language;
    struct dynamic_type held;
    if (view_failed(view) ||
        !view_expect(view, language->find_dynamic_type(view->context, type_strip(object.type),
                                                       descriptor, &held)))
        return false;
    if (!held.type) {
        view_heading(view, "(%s) %s0x%" PRIx64, held.name, held.is_direct ? "" : "at ", address);
        return false;
    }
    view_heading(view, "(%s) ", held.name);
    *out = held.is_direct ? value_part(data, held.type, 0) : value_at(held.type, address);
    return true;
}

void go_interface(struct view *view, struct value object)
{
    if (!go_interface_value(view, object, &view->inner))
        return;
    view->kind = VIEW_VALUE;
    printer_function *printer = go_printer(view->inner.type);
    const uint64_t address =
        type_strip(view->inner.type)->kind == TYPE_POINTER ? view_number(view, view->inner) : 0;
    if (printer == go_slice || (printer && address))
        view->heading = ""; /* its own has the type */
    else if (address)
        follow_pointer(view, object.type, address);
}
