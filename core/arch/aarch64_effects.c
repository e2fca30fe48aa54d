/* The effects of AArch64 instructions, by the Arm Architecture Reference Manual, chapter C4. */
#include "core/arch/aarch64_code.h"
#include "core/arch/effects.h"

enum { ZERO_REGISTER = 31, LONGEST_SHIFT = 30, LONGEST_TRANSFER = 64 };

/* Number 31 is sp here, and the zero register in `general`. */
static struct scaled_register or_sp(uint32_t number)
{
    return (struct scaled_register){(int8_t)number, 8, false, 1};
}

static struct scaled_register general(uint32_t number, int32_t factor)
{
    return (struct scaled_register){(int8_t)number, 8, false, number == ZERO_REGISTER ? 0 : factor};
}

/* `option` is that of an extended register: uxtb to sxtx. */
static struct scaled_register extended(uint32_t number, uint32_t option, int32_t factor)
{
    struct scaled_register part = general(number, factor);
    part.size = (uint8_t)(1 << (option & 3));
    part.is_signed = option & 4;
    return part;
}

static void overwrite(struct effects *out, uint32_t number)
{
    if (number != ZERO_REGISTER)
        out->written |= register_bit(number);
}

/* Sets the instruction's own target. */
static void set(struct effects *out, uint32_t word, bool may_be_sp, struct register_sum sum)
{
    const uint32_t target = a64_field(word, 0, 5);
    if (may_be_sp || target != ZERO_REGISTER)
        add_effect(out,
                   (struct effect){EFFECT_SET, (int8_t)target, word >> 31 ? 8 : 4, false, sum});
}

static void read_bit_field(uint32_t word, struct effects *out)
{
    const uint32_t width = word >> 31 ? 64 : 32, rotation = a64_field(word, 16, 6);
    const uint32_t bits = a64_field(word, 10, 6) + 1, shift = (width - rotation) % width;
    const bool is_inserted = a64_field(word, 29, 2) == 1;
    const bool is_whole = bits + shift == width;
    if (is_inserted || (rotation && bits > rotation) || shift > LONGEST_SHIFT ||
        !(is_whole || bits == 8 || bits == 16 || bits == 32))
        return overwrite(out, a64_field(word, 0, 5));
    struct scaled_register source = general(a64_field(word, 5, 5), 1 << shift);
    if (!is_whole || bits == 32) {
        source.size = (uint8_t)(bits / 8);
        source.is_signed = !a64_field(word, 29, 2);
    }
    set(out, word, false, (struct register_sum){.base = source});
}

/* An AND whose mask is all ones but for the lowest few bits. */
static bool is_alignment(uint32_t word)
{
    enum { MOST_CLEARED = 7 };
    const uint32_t ones = a64_field(word, 10, 6) + 1;
    return (word & 0xffc00000) == 0x92400000 && a64_field(word, 16, 6) == ones &&
           ones >= 64 - MOST_CLEARED;
}

static void read_with_constant(uint32_t word, uint64_t address, struct effects *out)
{
    const uint32_t target = a64_field(word, 0, 5), source = a64_field(word, 5, 5);
    if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
        const uint64_t distance =
            (uint64_t)a64_signed_field(word, 5, 19) << 2 | a64_field(word, 29, 2);
        const uint64_t made =
            word >> 31 ? (address & ~UINT64_C(0xfff)) + (distance << 12) : address + distance;
        set(out, word | 1U << 31, false, (struct register_sum){.offset = made});
    } else if ((word & 0x1f800000) == 0x11000000) { /* add, sub */
        const uint64_t amount = a64_field(word, 10, 12) << 12 * a64_field(word, 22, 1);
        set(out, word, !a64_field(word, 29, 1),
            (struct register_sum){or_sp(source),
                                  .offset = a64_field(word, 30, 1) ? -amount : amount});
    } else if ((word & 0x3f800000) == 0x12800000) { /* movn, movz */
        const uint64_t bits = (uint64_t)a64_field(word, 5, 16) << 16 * a64_field(word, 21, 2);
        set(out, word, false,
            (struct register_sum){.offset = a64_field(word, 30, 1) ? bits : ~bits});
    } else if ((word & 0x1f800000) == 0x13000000) {
        read_bit_field(word, out);
    } else if (is_alignment(word)) {
        add_effect(out, (struct effect){EFFECT_ALIGN, (int8_t)target, 8, false,
                                        .sum.base = general(source, 1)});
    } else {
        overwrite(out, target);
    }
}

static void read_with_registers(uint32_t word, struct effects *out)
{
    const uint32_t first = a64_field(word, 5, 5), second = a64_field(word, 16, 5);
    const uint32_t shift = a64_field(word, 10, 6);
    const int32_t sign = a64_field(word, 30, 1) ? -1 : 1;
    if ((word & 0x7fe0ffe0) == 0x2a0003e0) /* mov */
        set(out, word, false, (struct register_sum){.base = general(second, 1)});
    else if ((word & 0x1fe00000) == 0x0b000000 && shift <= LONGEST_SHIFT) /* add, sub */
        set(out, word, false,
            (struct register_sum){general(first, 1), general(second, sign * (1 << shift)), 0});
    else if ((word & 0x1fe00000) == 0x0b200000) /* the same with an extended register */
        set(out, word, !a64_field(word, 29, 1),
            (struct register_sum){or_sp(first),
                                  extended(second, a64_field(word, 13, 3), sign * (1 << shift % 8)),
                                  0});
    else if ((word & 0x1fe00000) != 0x1a400000) /* all but ccmp */
        overwrite(out, a64_field(word, 0, 5));
}

static void transfer(struct effects *out, struct effect effect, uint32_t number, bool is_vector)
{
    effect.regno = (int8_t)(is_vector || number == ZERO_REGISTER ? NO_REGISTER : (int)number);
    add_effect(out, effect);
}

static void write_back(struct effects *out, struct scaled_register base, uint64_t offset)
{
    add_effect(out, (struct effect){EFFECT_SET, base.regno, 8, false, {base, .offset = offset}});
}

enum { POST_INDEX = 1, BY_REGISTER = 2 };

static void read_single_transfer(uint32_t word, struct effects *out)
{
    const bool is_vector = a64_field(word, 26, 1);
    const uint32_t operation = a64_field(word, 22, is_vector ? 1 : 2),
                   mode = a64_field(word, 10, 2);
    const uint32_t scale = is_vector && a64_field(word, 23, 1) ? 4 : a64_field(word, 30, 2);
    const uint64_t offset = (uint64_t)a64_signed_field(word, 12, 9);
    struct effect effect = {operation ? EFFECT_LOAD : EFFECT_STORE, .size = (uint8_t)(1 << scale),
                            operation > 1, .sum.base = or_sp(a64_field(word, 5, 5))};
    if (a64_field(word, 24, 1)) {
        effect.sum.offset = a64_field(word, 10, 12) << scale;
    } else if (!a64_field(word, 21, 1)) {
        effect.sum.offset = mode == POST_INDEX ? 0 : offset;
        if (mode & 1)
            write_back(out, effect.sum.base, offset);
    } else if (mode == BY_REGISTER) {
        effect.sum.index = extended(a64_field(word, 16, 5), a64_field(word, 13, 3),
                                    1 << scale * a64_field(word, 12, 1));
    } else { /* an atomic operation */
        effect.kind = EFFECT_STORE;
        overwrite(out, a64_field(word, 0, 5));
        return transfer(out, effect, ZERO_REGISTER, false);
    }
    if (scale != 3 || operation != 2) /* prfm */
        transfer(out, effect, a64_field(word, 0, 5), is_vector);
}

static void read_pair_transfer(uint32_t word, struct effects *out)
{
    const bool is_vector = a64_field(word, 26, 1);
    const uint32_t size = a64_field(word, 30, 2), mode = a64_field(word, 23, 2);
    const uint8_t width = (uint8_t)(4U << (is_vector ? size : size / 2));
    const uint64_t offset = (uint64_t)a64_signed_field(word, 15, 7) * width;
    struct effect effect = {
        a64_field(word, 22, 1) ? EFFECT_LOAD : EFFECT_STORE,
        .size = width,
        size == 1,
        {or_sp(a64_field(word, 5, 5)), .offset = mode == POST_INDEX ? 0 : offset}};
    transfer(out, effect, a64_field(word, 0, 5), is_vector);
    effect.sum.offset += width;
    transfer(out, effect, a64_field(word, 10, 5), is_vector);
    if (mode & 1)
        write_back(out, effect.sum.base, offset);
}

static void read_transfer(uint32_t word, struct effects *out)
{
    const bool is_vector = a64_field(word, 26, 1);
    const struct effect effect = {
        a64_field(word, 22, 1) ? EFFECT_LOAD : EFFECT_STORE,
        .size = (uint8_t)(is_vector ? LONGEST_TRANSFER : 1 << a64_field(word, 30, 2)),
        .sum.base = or_sp(a64_field(word, 5, 5))};
    if ((word & 0x3a000000) == 0x38000000)
        return read_single_transfer(word, out);
    if ((word & 0x3a000000) == 0x28000000)
        return read_pair_transfer(word, out);
    if ((word & 0x3fa00000) == 0x08800000) /* ldar, stlr */
        return transfer(out, effect, a64_field(word, 0, 5), false);
    if ((word & 0x3a000000) == 0x08000000) /* exclusive, cas, and ld1 to st4 */
        transfer(out, effect, ZERO_REGISTER, false);
    if (is_vector && (word & 0x3a800000) == 0x08800000)
        out->written |= register_bit(a64_field(word, 5, 5));
    if (!is_vector) {
        overwrite(out, a64_field(word, 0, 5));
        overwrite(out, a64_field(word, 10, 5));
        overwrite(out, a64_field(word, 16, 5));
    }
}

static void read_branch_or_system(uint32_t word, struct effects *out)
{
    enum { NOP = 0xd503201f };
    out->is_padding = word == NOP;
    if ((word & 0xfed00000) == 0xd6100000) /* br, blr */
        add_effect(out, (struct effect){EFFECT_SET, JUMP_TARGET, 8, false,
                                        .sum.base = general(a64_field(word, 5, 5), 1)});
    else if ((word & 0xffe00000) == 0xd5200000) /* mrs */
        overwrite(out, a64_field(word, 0, 5));
    else if (word >> 24 == 0xd4) /* svc */
        overwrite(out, RESULT_REGISTER);
}

/* The bases of SVE's loads and stores are where others have them. Their offsets are left out. */
static void read_scalable(uint32_t word, struct effects *out)
{
    if (word >> 31)
        add_effect(out, (struct effect){word >> 29 == 7 ? EFFECT_STORE : EFFECT_LOAD, NO_REGISTER,
                                        LONGEST_TRANSFER, false,
                                        .sum.base = or_sp(a64_field(word, 5, 5))});
    else if ((word & 0xff20e010) != 0x25200000) /* all but while, which sets a predicate */
        out->written = register_bit(a64_field(word, 0, 5));
}

struct effects aarch64_read_effects(struct span code, uint64_t address)
{
    const uint32_t word = (uint32_t)span_element(code, 0, 4);
    struct effects effects = {0};
    if ((word & 0x1c000000) == 0x10000000)
        read_with_constant(word, address, &effects);
    else if ((word & 0x1c000000) == 0x14000000)
        read_branch_or_system(word, &effects);
    else if ((word & 0x0a000000) == 0x08000000)
        read_transfer(word, &effects);
    else if ((word & 0x0e000000) == 0x0a000000)
        read_with_registers(word, &effects);
    else if ((word & 0x1e000000) == 0x04000000)
        read_scalable(word, &effects);
    else if ((word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000 ||
             (word & 0xbfe0ec00) == 0x0e002c00) /* conversions, fmov, smov and umov */
        overwrite(&effects, a64_field(word, 0, 5));
    return effects;
}
