/* Views of linked nodes. Each step checks its links, so no walk loops or gives an element twice. */
#include "cmd/engine/view/printer.h"

static const char too_few[] = "it has fewer elements than it counts",
                  too_many[] = "it has more elements than it counts",
                  no_way_back[] = "a link does not lead back";

static void start_walk(struct view *view, enum view_kind kind, const void *state, size_t size,
                       bool (*next)(struct view *view, struct view_child *out))
{
    view->kind = kind;
    view->state = arena_copy(view->context->arena, state, size);
    view->next = next;
}

/* No address space has room for more nodes. */
static void check_count(struct view *view, bool is_empty)
{
    view_check(view, view->length < UINT64_C(1) << 48, "its length is impossible");
    view_check(view, !is_empty || !view->length, too_few);
    view_check(view, is_empty || view->length, too_many);
}

struct list_walk {
    struct list_shape shape;
    uint64_t node, before;
    uint64_t scout; /* goes twice as fast, and so meets `node` in a loop (Floyd) */
};

static uint64_t scout_step(const struct view *view, const struct list_shape *shape, uint64_t node)
{
    struct view trial = {.context = view->context};
    const uint64_t next = node == shape->end ? node : view_word(&trial, node + shape->next);
    return trial.problem ? shape->end : next;
}

static bool check_node(struct view *view, const struct list_walk *walk)
{
    const struct list_shape *shape = &walk->shape;
    if (shape->has_previous)
        return view_check(view, view_word(view, walk->node + shape->previous) == walk->before,
                          no_way_back);
    if (walk->node != shape->end)
        view_word(view, walk->node + shape->next);
    return view_check(view, !view->at || walk->node == shape->end || walk->node != walk->scout,
                      "its links form a loop");
}

static bool next_in_list(struct view *view, struct view_child *out)
{
    struct list_walk *walk = view->state;
    const struct list_shape *shape = &walk->shape;
    if (!check_node(view, walk))
        return false;
    if (walk->node == shape->end) {
        view_check(view, view->length == UINT64_MAX, too_few);
        return false;
    }
    walk->before = walk->node;
    walk->node = view_word(view, walk->node + shape->next);
    if (!shape->has_previous)
        walk->scout = scout_step(view, shape, scout_step(view, shape, walk->scout));
    view_give(view, value_at(shape->element, walk->before + shape->payload), out);
    return view_check(view, view->at + 1 < view->length || walk->node == shape->end, too_many);
}

void view_list(struct view *view, enum view_kind kind, struct list_shape shape)
{
    const struct list_walk walk = {shape, shape.first, shape.end, shape.first};
    if (view->length != UINT64_MAX)
        check_count(view, shape.first == shape.end);
    check_node(view, &walk);
    start_walk(view, kind, &walk, sizeof walk, next_in_list);
}

/* A red-black tree is at most twice as deep as a perfect one. */
enum { MAX_TREE_DEPTH = 96 };

struct tree_walk {
    struct tree_shape shape;
    uint64_t pending[MAX_TREE_DEPTH]; /* nodes whose left side is being given */
    size_t depth;
};

/* Each node has one parent and two different children, so none is reached twice. */
static void descend(struct view *view, struct tree_walk *walk, uint64_t parent, uint64_t node)
{
    const struct tree_shape *shape = &walk->shape;
    while (node && view_check(view, walk->depth < MAX_TREE_DEPTH, "its tree is too deep")) {
        const uint64_t left = view_word(view, node + shape->left);
        view_check(view,
                   node != shape->header && view_word(view, node + shape->parent) == parent &&
                       (!left || left != view_word(view, node + shape->right)),
                   no_way_back);
        walk->pending[walk->depth++] = parent = node;
        node = left;
    }
}

static bool next_in_tree(struct view *view, struct view_child *out)
{
    struct tree_walk *walk = view->state;
    if (!view_check(view, walk->depth, too_few))
        return false;
    const uint64_t node = walk->pending[--walk->depth];
    descend(view, walk, node, view_word(view, node + walk->shape.right));
    view_give(view, value_at(walk->shape.element, node + walk->shape.payload), out);
    return view_check(view, view->at + 1 < view->length || !walk->depth, too_many);
}

void view_tree(struct view *view, enum view_kind kind, struct tree_shape shape)
{
    struct tree_walk walk = {.shape = shape};
    check_count(view, !shape.root);
    descend(view, &walk, shape.header, shape.root);
    start_walk(view, kind, &walk, sizeof walk, next_in_tree);
}

static struct value block_element(struct view *view, const struct block_shape *shape,
                                  uint64_t index)
{
    const uint64_t place = shape->skipped + index, word_size = view_word_size(view);
    const uint64_t block = view_word(view, shape->blocks + place / shape->block_length * word_size);
    const uint64_t address = block + place % shape->block_length * type_size(shape->element);
    view_check_memory(view, shape->element, address, 1);
    return value_at(shape->element, address);
}

static bool next_in_blocks(struct view *view, struct view_child *out)
{
    return view_give(view, block_element(view, view->state, view->at), out);
}

void view_blocks(struct view *view, struct block_shape shape)
{
    check_count(view, !view->length);
    if (view->length && view_check(view, shape.block_length, "its blocks are empty")) {
        block_element(view, &shape, 0);
        block_element(view, &shape, view->length - 1);
    }
    view->is_indexed = true;
    start_walk(view, VIEW_SEQUENCE, &shape, sizeof shape, next_in_blocks);
}
