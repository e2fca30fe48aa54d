/* An instruction's effects: how it moves integers and pointers between registers and memory.
 *
 * Only copies, sums and products with constants are described. Of anything else it is only known
 * which registers it may write, and which memory it touches. Registers go by DWARF's numbers. */
#pragma once

#include "core/arch/arch.h"

enum {
    NO_REGISTER = -1,
    JUMP_TARGET = -2, /* in place of a register: the operand of an indirect call or jump */
    DIVISOR = -3,     /* likewise, of a division */
};

/* The low `size` bytes of a register, extended and multiplied. Nothing if `factor` is 0. */
struct scaled_register {
    int8_t regno;
    uint8_t size;
    bool is_signed;
    int32_t factor;
};

struct register_sum {
    struct scaled_register base, index;
    uint64_t offset;
};

enum effect_kind {
    EFFECT_SET,      /* the register gets the sum */
    EFFECT_ALIGN,    /* it gets the sum, rounded down to a small power of two */
    EFFECT_LOAD,     /* it gets what is at the sum; with NO_REGISTER that is only read */
    EFFECT_ADD_FROM, /* that is added to it */
    EFFECT_STORE,    /* it is written at the sum; with NO_REGISTER something else is */
};

struct effect {
    enum effect_kind kind : 8;
    int8_t regno;
    uint8_t size;
    bool is_signed;
    struct register_sum sum;
};

/* All of them see the registers as they were before the instruction. */
struct effects {
    uint64_t written; /* bit N: it may change register N. A callee's changes are not included. */
    uint8_t count;
    bool is_padding;
    struct effect items[3];
};

/* Of the first instruction of `code`, which lies at `address`. */
struct effects x86_64_read_effects(struct span code, uint64_t address);
struct effects aarch64_read_effects(struct span code, uint64_t address);

static inline bool has_effects(const struct arch *arch)
{
    return arch == &arch_x86_64 || arch == &arch_aarch64;
}

static inline struct effects read_effects(const struct arch *arch, struct span code,
                                          uint64_t address)
{
    return arch == &arch_x86_64 ? x86_64_read_effects(code, address)
                                : aarch64_read_effects(code, address);
}

/* The `size` bytes that the first instruction stores, if they are part of it. Only x86 has such. */
bool read_stored_immediate(const struct arch *arch, struct span code, uint8_t size, uint64_t *out);

/* By DWARF's numbers, results come in 0 and 1 on both: rax and rdx, x0 and x1. */
enum { RESULT_REGISTER = 0, RESULT_REGISTERS = 3 };

/* rdi, rsi, rdx, rcx, r8 and r9; or x0 to x7. */
static inline uint64_t argument_registers(const struct arch *arch)
{
    return arch == &arch_x86_64 ? 0x336 : 0xff;
}

static inline int first_argument(const struct arch *arch)
{
    enum { RDI = 5 };
    return arch == &arch_x86_64 ? RDI : 0;
}

static inline void add_effect(struct effects *effects, struct effect effect)
{
    effects->items[effects->count++] = effect;
    if (effect.kind != EFFECT_STORE && effect.regno >= 0)
        effects->written |= register_bit((uint64_t)effect.regno);
}

static inline bool effect_touches_memory(const struct effect *effect)
{
    return effect->kind >= EFFECT_LOAD;
}

static inline uint64_t extend_from(uint64_t value, uint8_t size, bool is_signed)
{
    return is_signed ? (uint64_t)sign_extend(value, size) : truncate_to(value, size);
}

static inline uint64_t scaled_register_value(struct scaled_register part, const uint64_t *registers)
{
    return part.factor ? extend_from(registers[part.regno], part.size, part.is_signed) *
                             (uint64_t)(int64_t)part.factor
                       : 0;
}

static inline uint64_t register_sum_value(const struct register_sum *sum, const uint64_t *registers)
{
    return scaled_register_value(sum->base, registers) +
           scaled_register_value(sum->index, registers) + sum->offset;
}
