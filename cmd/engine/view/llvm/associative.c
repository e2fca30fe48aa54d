/* Maps and sets, as red-black trees and as hash tables. */
#include "cmd/engine/view/llvm/llvm.h"

static void tree(struct view *view, struct value object, enum view_kind kind)
{
    const struct value tree = view_member(view, object, "__tree_"),
                       header = llvm_member(view, tree, "__end_node_", "__pair1_");
    struct tree_shape shape = {&unknown_type, .root = view_number_at(view, header, "__left_")};
    view->length = view_number(view, llvm_member(view, tree, "__size_", "__pair3_"));
    /* A program that adds no element may not describe the nodes. */
    if (shape.root && llvm_check_node(view, shape.root)) {
        const struct type *node = llvm_node_type(view, tree, "__pair1_");
        const struct value payload = llvm_payload(view, node);
        shape.element = payload.type;
        shape.payload = payload.address;
        shape.left = view_offset(view, node, "__left_");
        shape.right = view_offset(view, node, "__right_");
        shape.parent = view_offset(view, node, "__parent_");
        shape.header = llvm_address(view, header);
    }
    view_heading_count(view, llvm_class_name(view, object.type), view->length);
    view_tree(view, kind, shape);
}

/* One list runs through all the buckets. */
static void hash_table(struct view *view, struct value object, enum view_kind kind)
{
    const struct value table = view_member(view, object, "__table_"),
                       head = llvm_member(view, table, "__first_node_", "__p1_");
    struct list_shape shape = {&unknown_type, .next = view_offset(view, head.type, "__next_"),
                               .first = view_number_at(view, head, "__next_")};
    view->length = view_number(view, llvm_member(view, table, "__size_", "__p2_"));
    view_check(view, view->length != UINT64_MAX, "its length is impossible");
    if (shape.first && llvm_check_node(view, shape.first)) {
        const struct value payload = llvm_payload(view, llvm_node_type(view, table, "__p1_"));
        shape.element = payload.type;
        shape.payload = payload.address;
    }
    view_heading_count(view, llvm_class_name(view, object.type), view->length);
    view_list(view, kind, shape);
}

void llvm_map(struct view *view, struct value object)
{
    tree(view, object, VIEW_MAP);
}

void llvm_set(struct view *view, struct value object)
{
    tree(view, object, VIEW_NUMBERED);
}

void llvm_unordered_map(struct view *view, struct value object)
{
    hash_table(view, object, VIEW_MAP);
}

void llvm_unordered_set(struct view *view, struct value object)
{
    hash_table(view, object, VIEW_NUMBERED);
}
