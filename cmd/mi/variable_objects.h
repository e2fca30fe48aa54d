/* Variable objects: the nodes of the tree of variables that a client knows by name. Each lasts
 * until the client deletes it or one of its ancestors. */
#pragma once

#include "cmd/engine/variable_tree.h"

/* How a root finds its frame again. */
struct object_frame {
    struct frame_id id;
    uint64_t code_address, cfa;
    uint32_t thread_number; /* 0 if its value needs no frame */
    bool is_floating;       /* it takes whichever is selected */
};

struct variable_object {
    char *name; /* the first, for the search by name */
    struct variable_node *node;
    struct variable_object *parent, *first_child, *last_child, *previous, *next;
    uint64_t index;        /* among its parent's children */
    uint64_t listed_count; /* how many of its own are known to exist */
    struct object_frame frame;
    char *expression; /* of a root */
    char letter;      /* of its format, as `print` takes it; or 0 */
    bool is_frozen, is_raw, is_out_of_scope;
};

/* A zeroed one is empty. */
struct variable_objects {
    struct variable_object top; /* its children are the roots */
    void *by_name;              /* for tsearch */
    uint64_t last_number;       /* of the names that were made up */
    bool uses_printers;
    bool counts_children; /* a printer's, before they are listed */
};

struct variable_object *object_named(const struct variable_objects *objects, const char *name);
/* Takes the node. No object may have the name yet. */
struct variable_object *object_add(struct variable_objects *objects, struct variable_object *parent,
                                   const char *name, struct variable_node *node);
/* The parent's child at that index, which is made from the node unless it exists. Takes the node.
 */
struct variable_object *object_add_child(struct variable_objects *objects,
                                         struct variable_object *parent, uint64_t index,
                                         struct variable_node *node);
/* Both return how many are gone, descendants included. */
uint64_t object_delete(struct variable_objects *objects, struct variable_object *object);
uint64_t object_delete_children(struct variable_objects *objects, struct variable_object *parent);
/* The one after it in a walk of `root`'s descendants, parents first; NULL at the end. */
struct variable_object *object_after(struct variable_object *object,
                                     const struct variable_object *root, bool enters_children);
