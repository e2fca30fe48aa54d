/* Just enough of 32-bit ARM's two instruction sets to follow the stack pointer through a function.
 * The encodings are from the Arm Architecture Reference Manual for ARMv7-A, chapters A5 and A6. */
#pragma once

#include "core/arch/code.h"

enum { THUMB_FP = 7, ARM_FP = 11, ARM_IP, ARM_SP, ARM_LR, ARM_PC, ARM_CPSR };

/* struct user_vfp: 32 double registers, and then fpscr. */
enum { VFP_REGISTERS_SIZE = 32 * 8 };

static inline uint32_t bits_of(uint32_t word, unsigned low, unsigned width)
{
    return word >> low & ((1U << width) - 1);
}

static inline int64_t signed_bits(uint32_t value, unsigned width)
{
    const int64_t sign = INT64_C(1) << (width - 1);
    return (bits_of(value, 0, width) ^ sign) - sign;
}

static inline uint32_t rotated_right(uint32_t value, unsigned count)
{
    return value >> count | value << (-count & 31);
}

/* What either set does to the stack. A second push of lr gives false: it is another function's. */
bool arm_push(struct prologue *state, uint32_t list);
void arm_pop(struct prologue *state, uint32_t list);
/* target = source + added */
void arm_add(struct prologue *state, uint32_t target, uint32_t source, int64_t added);
/* A register gets a value that the code does not show. */
void arm_overwrite(struct prologue *state, uint32_t target);
/* The encodings that both sets share, but for their condition: LDM, STM, VPUSH and VPOP. */
bool arm_run_multiple(uint32_t word, struct prologue *state, struct flow *flow);
/* LDR, STR, LDRD or STRD at sp, with the P and W bits. `second` is -1 for one register. */
struct arm_access {
    bool is_load, is_indexed, writes_back;
    uint32_t first;
    int32_t second;
    int64_t offset;
};
bool arm_run_access(struct arm_access access, struct prologue *state);

struct flow arm_run_instruction(struct span code, struct prologue *state);
bool arm_ends_in_call(struct span code, uint64_t end_address, uint64_t *target);
struct flow thumb_run_instruction(struct span code, struct prologue *state);
bool thumb_ends_in_call(struct span code, uint64_t end_address, uint64_t *target);

struct suspect arm_read_suspect(struct span code, uint64_t address, const uint64_t *registers);
struct trap arm_infer_trap(struct span context, struct span code, const uint64_t *registers);

struct range arm_plt_stub(struct span plt, uint64_t offset);
uint64_t arm_plt_slot(struct span stub, uint64_t address, uint8_t word_size, uint64_t got);
uint64_t arm_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size);
