/* Maps and sets: red-black trees, and hash tables whose nodes form one list. */
#include "cmd/engine/view/gnu/gnu.h"

static void open_tree(struct view *view, struct value object, enum view_kind kind)
{
    const struct value tree = view_member(view, object, "_M_t"),
                       impl = view_member(view, tree, "_M_impl"),
                       header = view_member(view, impl, "_M_header");
    const struct type *links = header.type, *element = view_type_argument(view, tree.type, 1);
    const struct tree_shape shape = {
        element,
        gnu_payload(view, impl.type, "::_Rb_tree_node<", links, element),
        view_offset(view, links, "_M_left"),
        view_offset(view, links, "_M_right"),
        view_offset(view, links, "_M_parent"),
        view_number_at(view, header, "_M_parent"),
        header.address,
    };
    view_expect(view, header.in_memory || !shape.root);
    view->length = view_number_at(view, impl, "_M_node_count");
    view_heading_count(view, gnu_class_name(view, object.type), view->length);
    view_tree(view, kind, shape);
}

void gnu_map(struct view *view, struct value object)
{
    open_tree(view, object, VIEW_MAP);
}

void gnu_set(struct view *view, struct value object)
{
    open_tree(view, object, VIEW_NUMBERED);
}

static void open_table(struct view *view, struct value object, enum view_kind kind)
{
    const struct value table = view_member(view, object, "_M_h"),
                       head = view_member(view, table, "_M_before_begin");
    const struct type *element = view_type_argument(view, table.type, 1);
    const struct list_shape shape = {
        element, gnu_payload(view, table.type, "::_Hash_node<", head.type, element),
        view_offset(view, head.type, "_M_nxt"), .first = view_number_at(view, head, "_M_nxt")};
    view->length = view_number_at(view, table, "_M_element_count");
    view_check(view, view->length != UINT64_MAX, "its length is impossible");
    view_heading_count(view, gnu_class_name(view, object.type), view->length);
    view_list(view, kind, shape);
}

void gnu_unordered_map(struct view *view, struct value object)
{
    open_table(view, object, VIEW_MAP);
}

void gnu_unordered_set(struct view *view, struct value object)
{
    open_table(view, object, VIEW_NUMBERED);
}
