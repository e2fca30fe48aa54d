/* The parameters and local variables that a frame can see. */
#pragma once

#include "cmd/engine/value/value.h"

struct local {
    const char *name;
    const struct type *type;
    struct span location; /* for value_located */
    bool is_parameter;
    bool is_of_block; /* and not of the function's own scope */
};
typedef ARRAY(struct local) local_array;

/* Replaces `out` with the parameters. Their types are summaries where those are enough for a
 * backtrace. */
void frame_parameters(const struct frame *frame, local_array *out);
/* The same, with whole types. */
void frame_whole_parameters(const struct frame *frame, local_array *out);
/* Replaces some of those summaries with the whole types that they name. False if one names none. */
bool use_whole_types(local_array *parameters, bool (*is_wanted)(const struct type *summary));
/* Replaces `out` with parameters and locals, of the innermost block first, with whole types. */
void frame_locals(const struct frame *frame, local_array *out);
/* The frame's function in a detailed record, which `info` gets. NULL if there is none. */
const struct inline_level *frame_detailed_level(const struct frame *frame,
                                                const struct pc_info **info);
/* The same as gdb lists them: in its order, and with names that are not in scope. */
void frame_locals_as_gdb(const struct frame *frame, local_array *out);
/* What gdb sorts one of a block's `count` names by. */
uint64_t block_order_of(const char *name, size_t count);
