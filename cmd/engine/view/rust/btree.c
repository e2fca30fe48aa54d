/* Rust's BTreeMap and BTreeSet (alloc::collections::btree::node). An internal node is a leaf with
 * edges after it, and only the height tells them apart. Each step down is checked against the
 * child's link to its parent, so no node is entered twice. */
#include "cmd/engine/view/rust/rust.h"

struct walk {
    const struct type *key, *value, *leaf, *internal;
    uint64_t slots; /* for elements, in each node */
    uint64_t root, root_height;
    uint64_t node, height, index; /* the last element given */
};

struct node {
    uint64_t parent, place, length;
};

static bool read_node(struct view *view, uint64_t address, struct node *out)
{
    const struct walk *walk = view->state;
    const struct value leaf = value_at(walk->leaf, address);
    /* An Option of a NonNull is a pointer that is null for None. */
    out->parent = view_word(view, view_member(view, leaf, "parent").address);
    out->place = rust_number(view, leaf, "parent_idx");
    out->length = view_number_at(view, leaf, "len");
    return view_check(view, out->length <= walk->slots, "a node is overfull");
}

/* The MaybeUninit at `index` in one of the node's arrays. */
static struct value slot_of(struct view *view, const struct type *node, const char *field)
{
    const struct walk *walk = view->state;
    const struct type *slot = rust_field_type(node, field)->target;
    return value_part(view_member(view, value_at(node, walk->node), field), slot,
                      walk->index * type_size(slot));
}

/* Along the edge at `index`, and then along first edges to a leaf. */
static bool descend(struct view *view, struct walk *walk)
{
    for (struct node child; walk->height; walk->height--) {
        const uint64_t address = view_word(view, slot_of(view, walk->internal, "edges").address);
        if (!read_node(view, address, &child) ||
            !view_check(view,
                        address != walk->root && child.parent == walk->node &&
                            child.place == walk->index,
                        "a node does not lead back to its parent"))
            return false;
        walk->node = address;
        walk->index = 0;
    }
    return true;
}

/* Out of the nodes that have no element at `index`. */
static bool ascend(struct view *view, struct walk *walk)
{
    for (struct node node; read_node(view, walk->node, &node); walk->height++) {
        if (walk->index < node.length)
            return true;
        view_check(view, walk->height < walk->root_height, "it has fewer elements than its size");
        walk->node = node.parent;
        walk->index = node.place;
    }
    return false;
}

static bool next_entry(struct view *view, struct view_child *out)
{
    struct walk *walk = view->state;
    walk->index += view->at > 0;
    if (!descend(view, walk) || !ascend(view, walk))
        return false;
    out->key = value_part(slot_of(view, walk->leaf, "keys"), walk->key, 0);
    out->value = view->kind == VIEW_MAP
                     ? value_part(slot_of(view, walk->leaf, "vals"), walk->value, 0)
                     : out->key;
    return true;
}

static const struct type *some_of(const struct type *option)
{
    return rust_field_type(rust_field_type(option, "Some"), "__0");
}

/* What a NonNull points at. */
static const struct type *pointee(struct view *view, const struct type *non_null)
{
    return view_target(view, rust_unwrap(view, value_at(non_null, 0)));
}

static uint64_t slots_in(const struct type *node, const char *field)
{
    const struct type *array = rust_field_type(node, field);
    return array->kind == TYPE_ARRAY ? array->number : 0;
}

static struct walk find_types(struct view *view, const struct type *map)
{
    struct walk walk = {.key = view_type_argument(view, map, 0),
                        .value = view_type_argument(view, map, 1)};
    walk.leaf = pointee(view, rust_field_type(some_of(rust_field_type(map, "root")), "node"));
    walk.internal = pointee(view, some_of(rust_field_type(walk.leaf, "parent")));
    walk.slots = slots_in(walk.leaf, "keys");
    view_expect(view, walk.slots && slots_in(walk.leaf, "vals") == walk.slots &&
                          slots_in(walk.internal, "edges") == walk.slots + 1);
    return walk;
}

static void show_tree(struct view *view, enum view_kind kind, const char *name, struct value map)
{
    struct walk walk = find_types(view, map.type);
    rust_heading(view, name, view_number_at(view, map, "length"));
    if (view->length) {
        struct value root = view_member(view, map, "root");
        root.type = rust_field_type(root.type, "Some");
        walk.node = walk.root = rust_number(view, root, "__0.node");
        view_check(view, walk.root, "it has a size but no root");
        walk.height = walk.root_height = view_number_at(view, root, "__0.height");
        /* Each level at least doubles the number of elements. */
        view_check(view, walk.height < 64 && view->length >> walk.height,
                   "it is too high for its size");
        view_check_memory(view, walk.leaf, walk.root, 1);
    }
    view->kind = kind;
    view->state = arena_copy(view->context->arena, &walk, sizeof walk);
    view->next = next_entry;
}

void rust_btree_map(struct view *view, struct value object)
{
    show_tree(view, VIEW_MAP, "BTreeMap", object);
}

void rust_btree_set(struct view *view, struct value object)
{
    show_tree(view, VIEW_SEQUENCE, "BTreeSet", view_member(view, object, "map"));
}
