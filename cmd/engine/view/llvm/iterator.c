/* Iterators, which are shown as the element that they point at. */
#include "cmd/engine/view/llvm/llvm.h"

static void node_iterator(struct view *view, const char *container, const struct type *node,
                          uint64_t address)
{
    const struct value payload = address ? llvm_payload(view, node) : value_at(&unknown_type, 0);
    view_iterator(view, container, payload.type, address + payload.address);
}

static const struct type *node_of_argument(struct view *view, struct value object, size_t index)
{
    return view_target(view, value_at(view_type_argument(view, object.type, index), 0));
}

void llvm_vector_iterator(struct view *view, struct value object)
{
    view_pointer_iterator(view, "std::vector", llvm_renamed(view, object, "__i_", "__i"));
}

void llvm_deque_iterator(struct view *view, struct value object)
{
    view_pointer_iterator(view, "std::deque", view_member(view, object, "__ptr_"));
}

/* The iterator knows only the nodes' base class, which has a method that leads to theirs. */
void llvm_list_iterator(struct view *view, struct value object)
{
    const struct value pointer = view_member(view, object, "__ptr_");
    const struct type *node = &unknown_type;
    array_each (member, type_declarations(view_target(view, pointer)))
        if (member->kind == MEMBER_METHOD && member->name && strcmp(member->name, "__as_node") == 0)
            node = view_target(view, value_at(member->type->target, 0));
    node_iterator(view, "std::list", node, view_number(view, pointer));
}

void llvm_forward_list_iterator(struct view *view, struct value object)
{
    node_iterator(view, "std::forward_list", node_of_argument(view, object, 0),
                  view_number_at(view, object, "__ptr_"));
}

void llvm_tree_iterator(struct view *view, struct value object)
{
    node_iterator(view, "associative container", node_of_argument(view, object, 1),
                  view_number_at(view, object, "__ptr_"));
}

void llvm_map_iterator(struct view *view, struct value object)
{
    llvm_tree_iterator(view, view_member(view, object, "__i_"));
}

void llvm_bit_iterator(struct view *view, struct value object)
{
    view_bit_iterator(view, view_number_at(view, object, "__seg_"),
                      view_number_at(view, object, "__ctz_"));
}

void llvm_bit_reference(struct view *view, struct value object)
{
    view_bit_reference(view, view_number_at(view, object, "__seg_"),
                       view_number_at(view, object, "__mask_"));
}
