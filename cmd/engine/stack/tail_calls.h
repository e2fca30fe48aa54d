/* Frames that tail calls replaced, deduced from call sites as gdb deduces them.
 *
 * All routes from the caller's call to the callee are followed. What they share at either end is
 * certain; a jump whose target is unknown makes everything uncertain. */
#pragma once

#include "cmd/engine/stack/pc_info.h"

/* Where a direct call goes; 0 if unknown. */
uint64_t call_target_of(struct program *program, const struct pc_info *caller,
                        const struct pc_info *callee);
/* The return addresses of the tail calls between two frames, innermost first, ending in 0. */
const uint64_t *tail_calls_between(struct program *program, const struct pc_info *callee,
                                   const struct pc_info *caller);
bool may_tail_call_itself(struct program *program, const struct pc_info *info);
