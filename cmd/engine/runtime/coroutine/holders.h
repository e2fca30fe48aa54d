/* Which registers hold a coroutine's handle, the first argument of its resume function. DWARF
 * seldom says so of optimized code. */
#pragma once

#include "cmd/engine/why/flow_graph.h"

/* For each instruction, a bit for each register that holds it on every path to there. */
const uint64_t *find_handle_holders(const struct arch *arch, const struct flow_graph *graph,
                                    struct arena *arena);

static inline bool is_based_on(const struct effect *effect, int regno)
{
    return effect->sum.base.factor == 1 && effect->sum.base.regno == regno &&
           !effect->sum.index.factor;
}
