/* Iterators, each shown as the element that it is at. */
#include "cmd/engine/view/gnu/gnu.h"

static void stand_for(struct view *view, struct value element)
{
    view->kind = VIEW_VALUE;
    view->role = ROLE_HOLDER;
    view->inner = element;
}

static bool is_null(struct view *view, uint64_t address, const char *container)
{
    if (!address)
        view_heading(view, "non-dereferenceable iterator for %s", container);
    return !address;
}

static void open_at(struct view *view, const struct type *element, uint64_t address)
{
    if (view_check_memory(view, element, address, 1))
        stand_for(view, value_at(element, address));
}

static void open_pointer(struct view *view, struct value pointer, const char *container)
{
    const struct type *element = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    if (!is_null(view, address, container))
        open_at(view, element, address);
}

void gnu_vector_iterator(struct view *view, struct value object)
{
    open_pointer(view, view_member(view, object, "_M_current"), "std::vector");
}

void gnu_deque_iterator(struct view *view, struct value object)
{
    open_pointer(view, view_member(view, object, "_M_cur"), "std::deque");
}

/* gcc leaves out the arguments of a template that was first declared without their names. */
static const struct type *element_of(struct view *view, const struct type *iterator)
{
    if (!type_arguments(iterator)->count)
        array_each (member, type_declarations(iterator))
            if (member->kind == MEMBER_TYPEDEF && strcmp(member->name ?: "", "reference") == 0)
                return type_strip(member->type)->target;
    return view_type_argument(view, iterator, 0);
}

static void open_node(struct view *view, struct value object, const char *node_name,
                      const char *container)
{
    const struct value pointer = view_member(view, object, "_M_node");
    const struct type *links = view_target(view, pointer), *element = element_of(view, object.type);
    const uint64_t node = view_number(view, pointer);
    if (!is_null(view, node, container))
        open_at(view, element, node + gnu_payload(view, object.type, node_name, links, element));
}

void gnu_list_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_List_node<", "std::list");
}

void gnu_forward_list_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_Fwd_list_node<", "std::forward_list");
}

void gnu_tree_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_Rb_tree_node<", "associative container");
}

static void open_bit(struct view *view, struct value object, uint64_t index)
{
    const uint64_t address = view_number_at(view, object, "_M_p");
    struct view bits = {.context = view->context};
    struct view_child bit;
    if (is_null(view, address, "std::vector<bool>") ||
        !view_check(view, index < 8 * gnu_word_size(view), "its bit is not in its word"))
        return;
    view_bits(&bits, address, index + 1);
    if (view_seek(&bits, index, &bit))
        stand_for(view, bit.value);
    view->problem = bits.problem;
}

void gnu_bit_iterator(struct view *view, struct value object)
{
    open_bit(view, object, view_number_at(view, object, "_M_offset"));
}

void gnu_bit_reference(struct view *view, struct value object)
{
    const uint64_t mask = view_number_at(view, object, "_M_mask");
    open_bit(view, object,
             __builtin_popcountll(mask) == 1 ? (uint64_t)__builtin_ctzll(mask) : UINT64_MAX);
}

/* The debug mode's iterator wraps a plain one, and notes the version of its container. */
void gnu_checked_iterator(struct view *view, struct value object)
{
    const struct value sequence = view_member(view, object, "_M_sequence");
    const struct type *plain = type_resolve(view_type_argument(view, object.type, 0));
    printer_function *open = gnu_printer(plain->name ?: "");
    if (view_number(view, sequence))
        view_check(
            view,
            view_number_at(view, object, "_M_version") ==
                view_number_at(view, value_dereference(view->context, sequence), "_M_version"),
            "its container has changed");
    /* The plain one is the first base of the last of the wrappers. */
    for (int depth = 0;
         depth < MAX_TYPE_DEPTH && gnu_printer(object.type->name ?: "") == gnu_checked_iterator;
         depth++) {
        object = view_base(view, object, 0);
        object.type = type_resolve(object.type ?: &unknown_type);
    }
    if (view_expect(view, open && open != gnu_checked_iterator &&
                              open == gnu_printer(object.type->name ?: "")))
        open(view, object);
}
