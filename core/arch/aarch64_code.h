/* Just enough of AArch64 machine code to follow the stack pointer through a function. */
#pragma once

#include "core/arch/code.h"

enum { A64_FIRST_SAVED = 19, A64_FP = 29, A64_LR, A64_SP, A64_PC };

bool aarch64_ends_in_call(struct span code, uint64_t end_address, uint64_t *target);
bool aarch64_starts_stack(struct span before, struct span after);
struct flow aarch64_run_instruction(struct span code, struct prologue *state);
struct stack_access aarch64_read_access(struct span code);
uint64_t aarch64_loaded_address(struct span code, uint64_t last, uint64_t address);
uint64_t aarch64_plt_slot(struct span stub, uint64_t address, uint8_t word_size, uint64_t got);
uint64_t aarch64_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size);
struct trap aarch64_infer_trap(struct span context, struct span code, const uint64_t *registers);

static inline uint32_t a64_field(uint32_t word, unsigned low, unsigned width)
{
    return word >> low & ((1U << width) - 1);
}

static inline int64_t a64_signed_field(uint32_t word, unsigned low, unsigned width)
{
    const int64_t sign = INT64_C(1) << (width - 1);
    return (a64_field(word, low, width) ^ sign) - sign;
}
