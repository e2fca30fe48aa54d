/* A stack of suspended coroutines. Nothing is unwound: each frame is a place in a resume function,
 * of which only the handle is known. */
#pragma once

#include "cmd/engine/program/program.h"
#include "dwarf/expr/operations.h"

struct suspended_frame {
    uint64_t handle, pc;
    uint32_t line;             /* 0 if unknown; the pc is then the function's entry */
    uint64_t handle_registers; /* a bit for each that has the handle there */
    struct operation slot;     /* where unoptimized code keeps it on the stack; or zeroed */
};

/* Lists all frames of a stack whose context has such frames. */
void suspended_stack_list(struct call_stack *stack);
/* Has a variable's location start from the handle, if it starts from that slot. */
void suspended_frame_rebase(const struct call_stack *stack, size_t logical,
                            operation_array *location);
