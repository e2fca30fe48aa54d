/* Where variables lie and where they are declared, without a process: those with a fixed address,
 * and those in a function's frame. */
#pragma once

#include "dwarf/info/die.h"

/* The static variables of the units that have been searched. A zeroed one has searched none. */
struct static_variables {
    struct map numbers; /* from an address to a place in `found`, plus 1 */
    ARRAY(struct variable_die {
        struct unit *unit;
        uint64_t offset;
    })
    found;
    uint64_t next_unit;
};

void static_variables_deinit(struct static_variables *variables);
/* The variable that starts at an address. No table lists data, so it reads units until one has it.
 */
bool static_variable_at(struct static_variables *variables, struct dwarf *dwarf, uint64_t address,
                        struct die *out);

struct frame_variable {
    const char *function;
    const struct die *die;
    bool has_offset, has_size;
    int64_t offset; /* from the frame base */
    uint64_t size;
};

/* Gives `take` the parameters and locals of the innermost function at an address, inlined or not,
 * and those of all that is inlined into that. */
void frame_variables_visit(const struct die *function, uint64_t address,
                           void (*take)(void *context, const struct frame_variable *variable),
                           void *context);
