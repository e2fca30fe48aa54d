/* Iterators, each shown as the element that it is at. */
#include "cmd/engine/view/gnu/gnu.h"

void gnu_vector_iterator(struct view *view, struct value object)
{
    view_pointer_iterator(view, "std::vector", view_member(view, object, "_M_current"));
}

void gnu_deque_iterator(struct view *view, struct value object)
{
    view_pointer_iterator(view, "std::deque", view_member(view, object, "_M_cur"));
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
    view_iterator(view, container, element,
                  node ? node + gnu_payload(view, object.type, node_name, links, element) : 0);
}

void gnu_list_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_List_node<", "std::list");
}

void gnu_forward_list_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_Fwd_list_node<", "std::forward_list");
}

void gnu_slist_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_Slist_node<", "__gnu_cxx::slist");
}

void gnu_tree_iterator(struct view *view, struct value object)
{
    open_node(view, object, "::_Rb_tree_node<", "associative container");
}

void gnu_bit_iterator(struct view *view, struct value object)
{
    view_bit_iterator(view, view_number_at(view, object, "_M_p"),
                      view_number_at(view, object, "_M_offset"));
}

void gnu_bit_reference(struct view *view, struct value object)
{
    view_bit_reference(view, view_number_at(view, object, "_M_p"),
                       view_number_at(view, object, "_M_mask"));
}

/* The debug mode's iterator wraps a plain one, and notes the version of its container. */
void gnu_checked_iterator(struct view *view, struct value object)
{
    const struct value sequence = view_member(view, object, "_M_sequence");
    const struct type *plain = type_resolve(view_type_argument(view, object.type, 0));
    printer_function *open = gnu_printer(plain->name ?: "");
    if (view_number(view, sequence) &&
        view_number_at(view, object, "_M_version") !=
            view_number_at(view, value_dereference(view->context, sequence), "_M_version")) {
        view->heading = "invalid iterator";
        return;
    }
    /* The plain one is the first base of the last of the wrappers. */
    for (int depth = 0;
         depth < MAX_TYPE_DEPTH && gnu_printer(object.type->name ?: "") == gnu_checked_iterator;
         depth++) {
        object = view_base(view, object, 0);
        object.type = type_resolve(object.type ?: &unknown_type);
    }
    if (open && open != gnu_checked_iterator && open == gnu_printer(object.type->name ?: ""))
        open(view, object);
    else
        view_expect(view, false);
}
