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

enum { MAX_LOAD = 1000 }; /* elements to a bucket; the default is 1 */

/* TR1's table has a list of its own in each bucket. */
struct bucket_walk {
    uint64_t buckets, bucket_count, next_bucket;
    const struct type *node_type;
    uint64_t node;
};

static bool next_in_buckets(struct view *view, struct view_child *out)
{
    struct bucket_walk *walk = view->state;
    while (!walk->node &&
           view_check(view, walk->next_bucket < walk->bucket_count, "it has too few elements"))
        walk->node = view_word(view, walk->buckets + walk->next_bucket++ * view_word_size(view));
    const struct value node = value_at(walk->node_type, walk->node);
    walk->node = view_number_at(view, node, "_M_next");
    return view_give(view, view_member(view, node, "_M_v"), out);
}

static void open_buckets(struct view *view, struct value object, enum view_kind kind)
{
    const struct value buckets = view_member(view, object, "_M_buckets");
    const struct bucket_walk walk = {
        view_number(view, buckets), view_number_at(view, object, "_M_bucket_count"),
        .node_type = view_target(view, value_at(view_target(view, buckets), 0))};
    view_check_memory(view, view_target(view, buckets), walk.buckets, walk.bucket_count);
    view->length = view_number_at(view, object, "_M_element_count");
    /* This bounds the walk of a list that loops. */
    view_check(view, view->length / MAX_LOAD <= walk.bucket_count, "its length is impossible");
    view_heading_count(view, gnu_class_name(view, object.type), view->length);
    view->kind = kind;
    view->state = arena_copy(view->context->arena, &walk, sizeof walk);
    view->next = next_in_buckets;
}

void gnu_tr1_unordered_map(struct view *view, struct value object)
{
    open_buckets(view, object, VIEW_MAP);
}

void gnu_tr1_unordered_set(struct view *view, struct value object)
{
    open_buckets(view, object, VIEW_NUMBERED);
}

/* Only that of a map has a pointer to its key. */
void gnu_node_handle(struct view *view, struct value object)
{
    const struct value pointer = view_member(view, object, "_M_ptr");
    const struct type *node = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    struct value key;
    view_heading(view, "%snode handle for %s%s%s", address ? "" : "empty ",
                 strstr(type_strip(node)->name ?: "", "::_Hash_node<") ? "unordered " : "",
                 view_find(view, object, "_M_pkey", &key) ? "map" : "set",
                 address ? " with element" : "");
    if (address)
        view_holder(view, NULL,
                    value_at(view_type_argument(view, node, 0),
                             address + view_offset(view, node, "_M_storage")));
}
