/* The virtual tables of Rust's trait objects. rustc describes each as a variable outside all
 * modules, whose type has the concrete type as its DW_AT_containing_type. */
#pragma once

#include "index/index.h"

struct vtable {
    uint64_t address;
    struct unit *unit;
    uint64_t offset; /* of the variable's DIE */
};
typedef ARRAY(struct vtable) vtable_array;

/* Appends them, sorted by address. This reads every unit of Rust. */
void index_list_vtables(struct index *index, vtable_array *out);
/* The concrete type; 0 if it is not known. */
pool_id index_vtable_type(struct index *index, const struct vtable *vtable);
