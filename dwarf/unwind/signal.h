/* The kernel's signal frame: how it is recognised, and what it says of the signal.
 * `frame` is the stack pointer in the trampoline that the handler returns to. */
#pragma once

#include "core/process/process.h"

/* NULL if the code at `pc` is no trampoline. */
const struct signal_frame *signal_frame_at(struct process *process, uint64_t pc);
/* The kernel fills it in only for a handler with SA_SIGINFO. */
bool signal_frame_info(struct process *process, const struct signal_frame *shape, uint64_t frame,
                       struct signal_info *out);
/* Whether those bytes are as the kernel leaves them for a signal with few details: zero elsewhere.
 */
bool signal_frame_info_is_tidy(struct process *process, const struct signal_frame *shape,
                               uint64_t frame);
/* The signals that were blocked before the handler was called. */
uint64_t signal_frame_mask(struct process *process, const struct signal_frame *shape,
                           uint64_t frame);
/* `registers` are those of the interrupted frame. */
struct trap signal_frame_trap(struct process *process, const struct signal_frame *shape,
                              uint64_t frame, const uint64_t *registers);
bool signal_frame_has_magic(struct process *process, const struct signal_frame *shape,
                            uint64_t frame);
