/* A node of the tree of variables, as the files of this folder see it. */
#pragma once

#include "cmd/engine/query/question.h"
#include "cmd/engine/variable_tree.h"
#include "cmd/engine/view/view.h"

struct variable_node {
    struct expression_scope scope; /* its program, which it holds, its frame and its language */
    enum node_role role;
    enum node_storage storage;
    char *name, *path, *failure;
    char *owner_path; /* of an access group or a nameless member: what its members are paths from */
    const struct type *type;
    struct held_value *value;
    struct held_value *reference; /* through which the value was reached; or NULL */
    struct view_form form;
    uint32_t access; /* of an access group: the flags that its members have */
    bool is_beneath_printer;
    bool is_in_pieces;      /* it is, or is part of, a variable that lies in several places */
    struct view_walk *walk; /* where the last page of a printer's children ended; or NULL */
};

/* Children from `first` up to `end` are wanted. */
struct page {
    uint64_t first, end;
    node_array *out;
    bool has_more;
};

/* node.c */
/* A node with the scope and the root of `parent`, and no value yet. */
struct variable_node *node_create(const struct variable_node *parent, enum node_role role,
                                  const char *name);
/* `type` is the one to show, which a failure lacks. */
void node_set_value(struct variable_node *node, struct frame_context *context,
                    const struct type *type, struct value value);
/* Takes the text, which may be NULL. A path that has grown too long is dropped. */
void node_set_path(struct variable_node *node, char *path);
/* The value, or a failure. */
struct value node_value(const struct variable_node *node, struct frame_context *context);
/* Starts an attempt in the node's frame, or in none if that has gone stale. */
struct frame_context *node_ask(const struct variable_node *node, struct question *question);
/* Destroys those from `count` on. */
void nodes_truncate(node_array *nodes, size_t count);

/* members.c: the children that a node has by its type. */
struct node_shape shape_by_type(const struct variable_node *node, struct frame_context *context,
                                const struct tree_options *options);
void list_by_type(const struct variable_node *node, struct frame_context *context,
                  const struct tree_options *options, struct page *page);

/* printed.c: those that a printer gives. Each is false if no printer takes the value. */
bool value_has_printer(struct frame_context *context, const struct tree_options *options,
                       struct value value);
/* `is_container` is whether it could have children, even if it has none now. */
bool shape_by_printer(const struct variable_node *node, struct frame_context *context,
                      const struct tree_options *options, struct node_shape *out,
                      bool *is_container);
bool list_by_printer(struct variable_node *node, const struct tree_options *options,
                     struct page *page);
void node_end_walk(struct variable_node *node);
