/* Where a function's code starts and ends, without DWARF: by its CFI, or else by its symbol. Not
 * every function has CFI: older releases of rustc give none with `panic=abort`. */
#pragma once

#include "cmd/engine/program/program.h"

struct function_extent {
    struct range range;   /* in the file's addresses */
    bool is_signal_frame; /* glibc starts that one's FDE a byte early */
    bool may_be_data;     /* it is that of a symbol which is not typed as a function */
};

bool function_extent_at(struct session *session, struct binary *binary, uint64_t address,
                        struct function_extent *out);
