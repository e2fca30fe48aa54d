/* From an address to the global variable that holds it, with its type. */
#pragma once

#include "cmd/engine/stack/frame.h"
#include "cmd/engine/value/value.h"

struct global_variable {
    const char *name;
    struct value value;
};

/* By its symbol, as `frame` would look that name up. The name lies in `arena`. */
bool find_global_at(struct frame_context *context, const struct frame *frame, uint64_t address,
                    struct arena *arena, struct global_variable *out);
