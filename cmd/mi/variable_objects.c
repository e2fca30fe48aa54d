#include "cmd/mi/variable_objects.h"

#include <inttypes.h>
#include <search.h>

struct variable_object *object_named(const struct variable_objects *objects, const char *name)
{
    struct variable_object *const *found = tfind(&name, &objects->by_name, compare_strings);
    return found ? *found : NULL;
}

struct variable_object *object_add(struct variable_objects *objects, struct variable_object *parent,
                                   const char *name, struct variable_node *node)
{
    struct variable_object *object = allocate_zeroed(1, sizeof *object);
    *object = (struct variable_object){string_format("%s", name),
                                       node,
                                       parent,
                                       .previous = parent->last_child,
                                       .frame = parent->frame,
                                       .is_raw = !objects->uses_printers};
    *(object->previous ? &object->previous->next : &parent->first_child) = object;
    parent->last_child = object;
    if (!tsearch(object, &objects->by_name, compare_strings))
        memory_failed();
    return object;
}

struct variable_object *object_add_child(struct variable_objects *objects,
                                         struct variable_object *parent, uint64_t index,
                                         struct variable_node *node)
{
    const struct node_facts facts = node_describe(node);
    AUTO_BUFFER name = {0};
    if (facts.role == NODE_IS_NAMELESS_MEMBER)
        buffer_format(&name, "%s.%" PRIu64 "_anonymous", parent->name, index);
    else
        buffer_format(&name, "%s.%s", parent->name, facts.name);
    /* A printer may give several children one label. */
    struct variable_object *child;
    while ((child = object_named(objects, buffer_text(&name))) &&
           (child->parent != parent || child->index != index))
        buffer_format(&name, "#%" PRIu64, index);
    if (child)
        node_destroy(node);
    else
        child = object_add(objects, parent, buffer_text(&name), node);
    child->index = index;
    return child;
}

static void delete_leaf(struct variable_objects *objects, struct variable_object *leaf)
{
    *(leaf->previous ? &leaf->previous->next : &leaf->parent->first_child) = leaf->next;
    *(leaf->next ? &leaf->next->previous : &leaf->parent->last_child) = leaf->previous;
    tdelete(leaf, &objects->by_name, compare_strings);
    node_destroy(leaf->node);
    free(leaf->expression);
    free(leaf->name);
    free(leaf);
}

/* Without recursion, because a client may have followed a list for any number of links. */
uint64_t object_delete_children(struct variable_objects *objects, struct variable_object *parent)
{
    uint64_t count = 0;
    for (struct variable_object *at = parent; at != parent || at->first_child;) {
        if (at->first_child) {
            at = at->first_child;
            continue;
        }
        struct variable_object *leaf = at;
        at = leaf->parent;
        delete_leaf(objects, leaf);
        count++;
    }
    parent->listed_count = 0;
    return count;
}

uint64_t object_delete(struct variable_objects *objects, struct variable_object *object)
{
    const uint64_t count = object_delete_children(objects, object);
    delete_leaf(objects, object);
    return count + 1;
}

struct variable_object *object_after(struct variable_object *object,
                                     const struct variable_object *root, bool enters_children)
{
    if (enters_children && object->first_child)
        return object->first_child;
    while (object != root && !object->next)
        object = object->parent;
    return object == root ? NULL : object->next;
}
