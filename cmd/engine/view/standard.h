/* The text of C++'s standard classes, which is the same in each library. A library's printer finds
 * the parts, and these make the view. */
#pragma once

#include "cmd/engine/view/printer.h"

/* Each class in a chain is a level of templates, of which compilers allow about a thousand. */
enum { MAX_CHAIN = 2048 };

/* gnu/libstdcxx_printers.c. Whether objects of the type are shown with their children in braces. */
bool gnu_has_children(const struct type *type);
/* llvm/libcxx_printers.c. What follows libc++'s namespace in a name; NULL if it is in no such
 * namespace. */
const char *llvm_unqualified(const char *name);

/* standard_holder.c */

/* `own` is the class's name, here and below. */
void view_optional(struct view *view, const char *own, const struct type *type, uint64_t is_engaged,
                   struct value storage);
/* A union of the first alternative's wrapper, and of a like union for the rest. */
struct variant_shape {
    const char *first, *rest;
    size_t type_argument; /* which of the wrapper's is the alternative */
};
void view_variant(struct view *view, struct value storage, struct value tag,
                  struct variant_shape shape);
/* The demangled symbol at an address. NULL if a linker has folded the function with another, since
 * the types in its name are then in doubt. */
const char *view_function_name(struct view *view, uint64_t address);
/* The class of the function that manages what an `any` holds. If NULL, the view is finished. */
const struct type *view_any_manager(struct view *view, const char *own, const struct type *any,
                                    uint64_t function, const char *method);
void view_any(struct view *view, struct value held);
/* Gives the elements their labels. */
void view_tuple(struct view *view, struct view_child *elements, size_t count);
void view_atomic(struct view *view, struct value held);
/* "use count 2, weak count 1" */
const char *view_counts(struct view *view, int64_t uses, int64_t weak);

/* standard_iterator.c */

void view_iterator(struct view *view, const char *container, const struct type *element,
                   uint64_t address);
/* One that is a pointer to its element. */
void view_pointer_iterator(struct view *view, const char *container, struct value pointer);
void view_bit_iterator(struct view *view, uint64_t address, uint64_t index);
void view_bit_reference(struct view *view, uint64_t address, uint64_t mask);

/* standard_scalar.c */

/* `own` is the class's name, and `pointer` leads to the category. */
void view_error_code(struct view *view, const char *own, int32_t code, struct value pointer);
void view_duration(struct view *view, const struct type *type, struct value count);
/* `count` is the member of `duration`, and that the member of the time point. */
void view_time_point(struct view *view, const struct type *type, struct value duration,
                     struct value count);
