/* The tree of variables that an editor unfolds: a frame's variables or an expression at the root,
 * and beneath each node its members, its elements, what it points at, or what its printer gives.
 *
 * Nothing is read until it is asked for, and children come in pages. A node holds its value and its
 * program, but neither its parent nor its children, so a browse costs only the nodes that the
 * caller keeps. Each node that is returned is the caller's to destroy. All text is safe to print.
 */
#pragma once

#include "cmd/engine/printers.h"
#include "cmd/engine/type.h"

struct variable_node;
typedef ARRAY(struct variable_node *) node_array;

struct tree_options {
    struct format_options format; /* with the printers to use; `raw` for none */
    /* The shape of gdb's variable objects: a C++ class has its members beneath `public`, `private`
     * and `protected`, and a map's keys and values are children in turn. */
    bool as_gdb;
};

/* Takes NULL. */
void node_destroy(struct variable_node *node);
/* Destroys those that are not NULL, so a caller keeps one by taking it out. */
void nodes_deinit(node_array *nodes);
#define AUTO_NODES CLEANUP(nodes_deinit) node_array

static inline void node_cleanup(struct variable_node *const *node)
{
    node_destroy(*node);
}
#define AUTO_NODE CLEANUP(node_cleanup) struct variable_node

/* One that has a type but cannot be computed gives a node with a `failure`. */
struct variable_node *node_of_expression(const struct expression_scope *scope, const char *text,
                                         struct error *error);

enum frame_variables {
    VARIABLES_ARGUMENTS = 1,
    VARIABLES_LOCALS = 2,
    VARIABLES_ON_ENTRY = 4,    /* NAME@entry after each argument for which that is known */
    VARIABLES_ONLY_PLACED = 8, /* as in gdb's lists: none that is a constant or is stored nowhere */
};

/* Appends those of the scope's frame, of its innermost block first. One that another of the same
 * name hides has no path. */
bool nodes_of_frame(const struct expression_scope *scope, unsigned which, node_array *out,
                    struct error *error);
/* Appends the names of its placed arguments. That needs only what a backtrace reads. */
bool frame_argument_names(struct program *program, struct frame_id frame, struct arena *arena,
                          string_array *out, struct error *error);

enum node_role {
    NODE_IS_EXPRESSION,
    NODE_IS_ARGUMENT,
    NODE_IS_ENTRY_VALUE,
    NODE_IS_LOCAL,
    NODE_IS_MEMBER,
    NODE_IS_STATIC_MEMBER,
    NODE_IS_NAMELESS_MEMBER,
    NODE_IS_BASE,
    NODE_IS_ACCESS, /* `public` and the like, which has no type and no value */
    NODE_IS_ELEMENT,
    NODE_IS_TARGET,  /* of a pointer */
    NODE_IS_PRINTED, /* what a printer gave */
};

/* What a root depends on. */
enum node_storage {
    STORED_GLOBALLY,
    STORED_IN_FRAME,
    STORED_AS_CONSTANT, /* a frame's variable that DWARF gives a value and no place */
    STORED_NOWHERE,     /* one that it gives neither */
};

/* These cost nothing, and last as long as the node. */
struct node_facts {
    enum node_role role;
    enum node_storage storage; /* of its root */
    const char *name;
    const char *path;         /* an expression for it in its root's frame; or NULL */
    const struct type *type;  /* NULL for a printer's text and for NODE_IS_ACCESS */
    struct held_value *value; /* beneath any reference, and perhaps not read; or NULL */
    const char *failure;      /* why it has no value; or NULL */
    uint16_t language;        /* DWARF's number */
    bool is_beneath_printer;
    bool is_simple; /* no array, structure or union; a reference to one is simple, as in gdb */
};

struct node_facts node_describe(const struct variable_node *node);

#define UNCOUNTED UINT64_MAX

struct node_shape {
    uint64_t child_count; /* UNCOUNTED if only listing them can tell */
    bool has_children;
    bool is_indexed; /* they are numbered, as an array's are */
    bool has_printer;
    enum view_hint hint; /* of that printer */
    bool is_assignable;  /* a scalar with a place, which a debugger of live processes could set */
};

/* With `dynamic_types`, a pointer or a reference first takes the type of its complete object. */
bool node_find_shape(struct variable_node *node, const struct tree_options *options,
                     struct node_shape *out, struct error *error);

enum { MOST_CHILDREN_AT_ONCE = 100000 };

/* Appends up to `count` children from the one at `first` on, and no more than that limit. Paging
 * forward through a built-in printer's children costs only each page. A container that proves
 * damaged ends in a child that says so. */
bool node_list_children(struct variable_node *node, const struct tree_options *options,
                        uint64_t first, uint64_t count, node_array *out, bool *has_more,
                        struct error *error);

enum node_text {
    TEXT_FOLDED, /* gdb's for a variable object: "{...}", "[3]", and nothing for a failure */
    TEXT_WHOLE,  /* as `info locals` shows it, within the limits of the format */
};

bool node_append_value(struct variable_node *node, const struct tree_options *options,
                       enum node_text manner, struct buffer *out, struct error *error);
/* As DWARF names it. Appends nothing if it has none. */
bool node_append_type(const struct variable_node *node, struct buffer *out, struct error *error);
