/* Slots: the places in a function's own frame that only its own instructions can change, because
 * their addresses are never taken. Offsets count from the stack pointer on entry. */
#pragma once

#include "cmd/engine/why/activation.h"

struct stack_slot {
    int64_t offset;
    uint8_t size;
};

/* Where the stack pointer or the frame pointer points, before an instruction. */
bool stack_offset_of(struct activation *activation, int regno, uint32_t before, int64_t *out);
/* The same for a sum of one of those and a constant. */
bool stack_offset_of_sum(struct activation *activation, const struct register_sum *sum,
                         uint32_t before, int64_t *out);
bool slot_is_private(struct activation *activation, struct stack_slot slot);
struct definition slot_definition(struct activation *activation, struct stack_slot slot,
                                  uint32_t before);
/* The effect by which an instruction stores the whole slot, or NULL. */
const struct effect *slot_store(struct activation *activation, struct stack_slot slot,
                                uint32_t instruction);
