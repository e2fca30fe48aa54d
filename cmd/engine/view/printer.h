/* A printer: a function that fills in the view of one class, and what printers have in common.
 *
 * Failures stick to the view, so a printer reads straight through and need not test each step. A
 * missing or optimized-out member sets `is_unknown`, and the object is shown raw. A failed check or
 * read sets `problem`, and it is shown as invalid. The first failure counts. */
#pragma once

#include "cmd/engine/view/view.h"

/* The object is fetched, and its type resolved. The view starts as VIEW_TEXT. */
typedef void printer_function(struct view *view, struct value object);

/* A table of these ends with an empty one. */
struct printer {
    const char *name; /* without template arguments */
    printer_function *open;
};

/* view.c. The printer for "NAME" or "NAME<...>", but not for "NAME<...>::nested"; or NULL. */
printer_function *printer_find(const struct printer *table, const char *name);

/* Each library's printer for a qualified name, or NULL. view.c lists them. */
printer_function *gnu_printer(const char *name);
printer_function *rust_printer(const char *name);
printer_function *llvm_printer(const char *name);
/* The same for view_describing. */
printer_function *gnu_describing_printer(const char *name);

/* parts.c */

static inline bool view_failed(const struct view *view)
{
    return view->is_unknown || view->problem;
}

static inline uint64_t view_word_size(const struct view *view)
{
    return view->context->program->process.arch->word_size;
}

/* Sets `problem` unless it holds. Returns whether all is well so far. */
bool view_check(struct view *view, bool holds, const char *problem);
/* Sets `is_unknown` likewise. */
bool view_expect(struct view *view, bool holds);

/* By a path such as "impl.start", which does not follow pointers. */
struct value view_member(struct view *view, struct value object, const char *path);
/* The same for a member that only some versions have: its absence is no failure. */
bool view_find(struct view *view, struct value object, const char *path, struct value *out);
/* The direct base at an index. */
struct value view_base(struct view *view, struct value object, size_t index);
/* An integer or a pointer; 0 on failure. */
uint64_t view_number(struct view *view, struct value value);
uint64_t view_number_at(struct view *view, struct value object, const char *path);
/* The pointer at an address; 0 on failure. */
uint64_t view_word(struct view *view, uint64_t address);
/* Where a member lies in its class. */
uint64_t view_offset(struct view *view, const struct type *type, const char *path);
/* The type that a pointer points at. */
const struct type *view_target(struct view *view, struct value pointer);
/* A template's argument at an index, with packs spread out. */
const struct type *view_type_argument(struct view *view, const struct type *type, size_t index);
uint64_t view_value_argument(struct view *view, const struct type *type, size_t index);
/* In C++'s syntax, for a heading; without libc++'s inline namespace. */
const char *view_type_name(struct view *view, const struct type *type);

/* build.c. These give a view its children. Those without a `kind` set it too. */

#define view_heading(view, ...)                                                                    \
    ((view)->heading = arena_format((view)->context->arena, __VA_ARGS__))
/* "std::map with 1 element" */
void view_heading_count(struct view *view, const char *name, uint64_t count);
/* "std::vector of length 3, capacity 4" */
void view_heading_capacity(struct view *view, const char *name, uint64_t length, uint64_t capacity);

/* How many elements lie between two addresses, which must be in order and a whole number apart. */
uint64_t view_distance(struct view *view, const struct type *element, uint64_t from, uint64_t to);
/* Checks that the first and the last of some elements can be read. */
bool view_check_memory(struct view *view, const struct type *element, uint64_t address,
                       uint64_t count);
void view_string(struct view *view, const struct type *unit, uint64_t address, uint64_t length);
void view_array(struct view *view, const struct type *element, uint64_t address, uint64_t length);
/* A vector, from its three pointers, with its heading. */
void view_vector(struct view *view, const char *name, const struct type *element, uint64_t start,
                 uint64_t finish, uint64_t storage_end);
/* Elements that start at place `head` of a buffer, and wrap around at its end. */
struct ring {
    const struct type *element;
    uint64_t address, capacity, head, length;
};
void view_ring(struct view *view, struct ring ring);
/* Booleans packed into little-endian words. */
void view_bits(struct view *view, uint64_t address, uint64_t length);
/* The bits that are set, as {[2] = 1}. */
void view_set_bits(struct view *view, struct value words);
/* The children are copied. */
void view_children(struct view *view, enum view_kind kind, const struct view_child *children,
                   size_t count);
/* {get() = 0x1234} */
void view_pointer(struct view *view, struct value pointer);
/* {[contained value] = 1}; or with a NULL label, {1}. */
void view_holder(struct view *view, const char *label, struct value held);
/* For `next`: gives an element, which in a VIEW_MAP is a pair. */
bool view_give(struct view *view, struct value element, struct view_child *out);

/* walk.c. Links are offsets in a node, and so is `payload`. Set `length` first, if it is stored. */

struct list_shape {
    const struct type *element;
    uint64_t payload, next, previous;
    bool has_previous;   /* then `end` is the node before the first, too */
    uint64_t first, end; /* nodes; the end has no element, and may be 0 */
};
void view_list(struct view *view, enum view_kind kind, struct list_shape shape);

struct tree_shape {
    const struct type *element;
    uint64_t payload, left, right, parent;
    uint64_t root, header; /* nodes; the header is the root's parent */
};
/* A balanced binary tree, in order. It needs `length`. */
void view_tree(struct view *view, enum view_kind kind, struct tree_shape shape);

/* Elements in blocks of one size, to which an array of pointers leads. It needs `length`. */
struct block_shape {
    const struct type *element;
    uint64_t blocks;       /* the address of the first block's pointer */
    uint64_t block_length; /* in elements */
    uint64_t skipped;      /* how many places come before the first element */
};
void view_blocks(struct view *view, struct block_shape shape);
