/* The functions of one unit that have code.
 *
 * Nearly all are found without entering any entry that can be jumped over. The rest, such as the
 * methods of local classes, are looked for only after a miss. */
#pragma once

#include "dwarf/info/die.h"

struct function_range {
    struct range range;
    uint64_t die_offset;
};

struct unit_functions {
    struct unit *unit;
    enum { LISTED_NOTHING, LISTED_OUTER, LISTED_ALL } listed;
    ARRAY(struct function_range) items; /* by address, then in the order of their entries */
    uint64_t discarded_count, discarded_size;
};

void unit_functions_deinit(struct unit_functions *functions);
void unit_functions_list_all(struct unit_functions *functions);
/* Of those that have the address, the last, as in gdb. If there is none, `gap` is narrowed to lie
 * between. */
const struct function_range *unit_function_at(struct unit_functions *functions, uint64_t address,
                                              struct range *gap);
