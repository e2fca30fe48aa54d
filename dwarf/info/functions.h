/* The functions of one unit that have code.
 *
 * A first pass follows DW_AT_sibling past nested DIEs, and finds nearly all of them. The rest, such
 * as the methods of local classes, are looked for only after a miss. */
#pragma once

#include "dwarf/info/die.h"

struct function_range {
    struct range range;
    uint64_t die_offset;
};

struct unit_functions {
    struct unit *unit;
    enum { LISTED_NOTHING, LISTED_OUTER, LISTED_ALL } listed;
    ARRAY(struct function_range) items; /* by address, then in the order of their DIEs */
};

static inline bool outline_is_function_with_code(const struct die_outline *outline)
{
    return outline->tag == DW_TAG_subprogram &&
           (outline->slots & (UINT64_C(1) << AT_LOW_PC | UINT64_C(1) << AT_RANGES));
}

/* `to` is a new list of the same unit. */
void unit_functions_copy(const struct unit_functions *from, struct unit_functions *to);
void unit_functions_deinit(struct unit_functions *functions);
void unit_functions_list_all(struct unit_functions *functions);
/* The function that covers the address; of several, the last, as in gdb. If there is none, `gap` is
 * narrowed to the space between the neighbouring functions. */
const struct function_range *unit_function_at(struct unit_functions *functions, uint64_t address,
                                              struct range *gap);
