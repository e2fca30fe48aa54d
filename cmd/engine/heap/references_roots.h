/* Roots: the words of global and local variables that point into the heap, and their names. */
#pragma once

#include "cmd/engine/heap/census_blocks.h"
#include "cmd/engine/value/value.h"

struct root_variable {
    struct referrer referrer; /* without an address or a value; `expression` is its name */
    const struct type *type;  /* of a local; a global's is looked for when it is named */
    struct module *module;    /* of a global */
    uint64_t address;         /* 0 if it is not in memory */
};

struct root {
    uint64_t value;
    size_t variable;
    uint64_t offset; /* in that */
};

struct roots {
    struct program *program;
    ARRAY(struct root_variable) variables;
    ARRAY(struct root) list; /* the executable's globals, then locals, then libraries' globals */
};

/* Those that point into a live block, or into `also`. Names are put in `arena`. */
struct roots roots_find(const struct block_table *table, struct range also, struct arena *arena);
void roots_deinit(struct roots *roots);
#define AUTO_ROOTS CLEANUP(roots_deinit) struct roots

/* Its expression goes down to the member, whose type is put in `type`; `unknown_type` if unknown.
 */
struct referrer root_describe(const struct roots *roots, const struct root *root,
                              bool hides_indexes, struct arena *arena, const struct type **type);

/* Appends the way to the word at an offset of an object, such as ".rows[3].next", and returns the
 * type there. It stops at a union, and at a standard library's object. */
const struct type *append_member_path(const struct type *type, uint64_t offset, bool hides_indexes,
                                      struct buffer *out);
