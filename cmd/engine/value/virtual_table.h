/* Virtual tables, and the pointers to methods that lead into them (Itanium C++ ABI, 2.3, 2.5). */
#pragma once

#include "cmd/engine/value/value.h"

bool type_has_virtual_table(const struct type *type);
/* The function's type with the class as its owner, which makes it a method's to a script. */
const struct type *type_as_method(struct program *program, const struct type *function,
                                  const struct type *class);

/* What a pointer to a method holds. */
struct method_target {
    uint64_t function;  /* its address, or if it is virtual its offset in the table */
    int64_t adjustment; /* of `this` */
    bool is_virtual;
};

struct method_target method_target_of(const struct arch *arch, struct span pointer);

/* The part of an object that starts with a pointer to a table. */
struct subobject {
    uint64_t address;
    const struct type *class; /* the most derived that starts there */
    uint64_t slot_count;      /* as far as DWARF numbers the methods */
};
typedef ARRAY(struct subobject) subobject_array;

/* Sorted by address. Returns the object, or an error. */
struct value list_subobjects(struct frame_context *context, struct value object,
                             subobject_array *out);
