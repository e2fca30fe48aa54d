/* The Thumb instruction set (T32). A wide instruction is held with its first half on top. */
#include "core/arch/arm_code.h"

enum { NARROW = 2, WIDE = 4, PC_AHEAD = 4 };

static int64_t long_distance(uint32_t word)
{
    const uint32_t sign = bits_of(word, 26, 1);
    return signed_bits(sign << 24 | (bits_of(word, 13, 1) == sign) << 23 |
                           (bits_of(word, 11, 1) == sign) << 22 | bits_of(word, 16, 10) << 12 |
                           bits_of(word, 0, 11) << 1,
                       25);
}

static int64_t conditional_distance(uint32_t word)
{
    return signed_bits(bits_of(word, 26, 1) << 20 | bits_of(word, 11, 1) << 19 |
                           bits_of(word, 13, 1) << 18 | bits_of(word, 16, 6) << 12 |
                           bits_of(word, 0, 11) << 1,
                       21);
}

bool thumb_ends_in_call(struct span code, uint64_t end_address, uint64_t *target)
{
    const uint32_t word =
        (uint32_t)(span_element(span_slice(code, code.size - WIDE, NARROW), 0, NARROW) << 16 |
                   span_element(span_slice(code, code.size - NARROW, NARROW), 0, NARROW));
    const bool is_direct = (word & 0xf800c000) == 0xf000c000; /* BL, BLX */
    const uint64_t base = bits_of(word, 12, 1) ? end_address | 1 : end_address / 4 * 4;
    *target = is_direct ? base + (uint64_t)long_distance(word) : 0;
    return is_direct || (word & 0xff87) == 0x4780;
}

static struct flow jump(bool is_conditional, uint8_t length, int64_t distance)
{
    return (struct flow){is_conditional ? FLOW_BRANCH : FLOW_JUMP, length,
                         .distance = PC_AHEAD + distance};
}

static void run_narrow_arithmetic(uint32_t half, struct prologue *state)
{
    const uint32_t any_target = bits_of(half, 7, 1) << 3 | (half & 7), low = bits_of(half, 8, 3);
    const int64_t byte = half & 0xff;
    if (half >> 8 == 0xb0) /* ADD or SUB sp */
        arm_add(state, ARM_SP, ARM_SP, (byte & 0x7f) * (byte >> 7 ? -4 : 4));
    else if (half >> 11 == 0x15) /* ADD from sp */
        arm_add(state, low, ARM_SP, 4 * byte);
    else if (half >> 12 == 3) /* ADDS, SUBS */
        arm_add(state, low, low, bits_of(half, 11, 1) ? -byte : byte);
    else if (half >> 10 == 7) /* the same, with three bits */
        arm_add(state, half & 7, bits_of(half, 3, 3),
                (int64_t)bits_of(half, 6, 3) * (bits_of(half, 9, 1) ? -1 : 1));
    else if (half >> 8 == 0x46) /* MOV */
        arm_add(state, any_target, bits_of(half, 3, 4), 0);
    else if (half >> 8 == 0x44) /* ADD a register */
        arm_overwrite(state, any_target);
}

static struct flow run_narrow(uint32_t half, struct prologue *state)
{
    struct flow flow = {FLOW_ON, NARROW, .distance = 0};
    const uint32_t extra = bits_of(half, 8, 1);
    if (half >> 11 == 0x1c)
        return jump(false, NARROW, signed_bits(half, 11) * 2);
    if (half >> 12 == 0xd && bits_of(half, 8, 4) < 0xe)
        return jump(true, NARROW, signed_bits(half, 8) * 2);
    if ((half & 0xf500) == 0xb100) /* CBZ, CBNZ */
        return jump(true, NARROW, bits_of(half, 9, 1) << 6 | bits_of(half, 3, 5) << 1);
    if (half >> 9 == 0x5a) { /* PUSH */
        flow.kind = arm_push(state, (half & 0xff) | extra << ARM_LR) ? FLOW_ON : FLOW_STOP;
    } else if (half >> 9 == 0x5e) { /* POP */
        arm_pop(state, half & 0xff);
        flow.kind = extra ? FLOW_STOP : FLOW_ON;
    } else if (half >> 7 == 0x8e || (half & 0xfd87) == 0x4487) { /* BX; ADD or MOV to the pc */
        flow.kind = bits_of(half, 3, 4) == ARM_LR ? FLOW_STOP : FLOW_JUMP_INDIRECT;
    } else if (half >> 8 == 0xde) { /* UDF */
        flow.kind = FLOW_STOP;
    } else {
        run_narrow_arithmetic(half, state);
    }
    return flow;
}

/* The manual's ThumbExpandImm. */
static uint32_t expanded(uint32_t code)
{
    static const uint32_t spread[] = {1, 0x00010001, 0x01000100, 0x01010101};
    return code >> 10 ? rotated_right(0x80 | (code & 0x7f), code >> 7)
                      : (code & 0xff) * spread[code >> 8];
}

static void run_wide_arithmetic(uint32_t word, struct prologue *state)
{
    const uint32_t target = bits_of(word, 8, 4), source = bits_of(word, 16, 4);
    const uint32_t code = bits_of(word, 26, 1) << 11 | bits_of(word, 12, 3) << 8 | (word & 0xff);
    const uint32_t modified = word & 0xfbe08000, plain = word & 0xfbf08000;
    if (modified == 0xf1000000 || modified == 0xf1a00000) /* ADD, SUB */
        arm_add(state, target, source, (int64_t)expanded(code) * (bits_of(word, 23, 1) ? -1 : 1));
    else if (plain == 0xf2000000 || plain == 0xf2a00000) /* ADDW, SUBW */
        arm_add(state, target, source, (int64_t)code * (bits_of(word, 23, 1) ? -1 : 1));
    else if ((word & 0xffeff0f0) == 0xea4f0000) /* MOV */
        arm_add(state, target, word & 0xf, 0);
    else if ((word & 0xf8008000) == 0xf0000000 || word >> 25 == 0x75)
        arm_overwrite(state, target);
}

/* False if the path ends. */
static bool run_wide_access(uint32_t word, struct prologue *state)
{
    struct arm_access access = {bits_of(word, 20, 1), true, false,
                                bits_of(word, 12, 4), -1,   word & 0xfff};
    const int64_t byte = word & 0xff;
    if (word >> 25 == 0x74) { /* LDRD, STRD */
        access.is_indexed = bits_of(word, 24, 1);
        access.writes_back = bits_of(word, 21, 1);
        access.second = (int32_t)bits_of(word, 8, 4);
        access.offset = byte * (bits_of(word, 23, 1) ? 4 : -4);
    } else if (!bits_of(word, 23, 1)) {
        access.is_indexed = bits_of(word, 10, 1);
        access.writes_back = bits_of(word, 8, 1);
        access.offset = bits_of(word, 9, 1) ? byte : -byte;
    }
    return arm_run_access(access, state);
}

static struct flow run_wide(uint32_t word, struct prologue *state)
{
    struct flow flow = {FLOW_ON, WIDE, .distance = 0};
    if ((word & 0xf800d000) == 0xf0009000)
        return jump(false, WIDE, long_distance(word));
    if ((word & 0xf800d000) == 0xf0008000 && bits_of(word, 23, 3) != 7)
        return jump(true, WIDE, conditional_distance(word));
    if ((word & 0xfff0f000) == 0xf7f0a000) /* UDF */
        flow.kind = FLOW_STOP;
    else if (((word & 0xfe4f0000) == 0xe84d0000 && (word & 0x01200000)) ||
             (word & 0xffef0000) == 0xf8cd0000 || (word & 0xffef0800) == 0xf84d0800)
        flow.kind = run_wide_access(word, state) ? FLOW_ON : FLOW_STOP;
    else if ((word & 0xfff0ffe0) == 0xe8d0f000 || (word & 0xff70f000) == 0xf850f000)
        flow.kind = FLOW_JUMP_INDIRECT; /* TBB, TBH; LDR to the pc */
    else if (word >> 28 != 0xe || !arm_run_multiple(word, state, &flow))
        run_wide_arithmetic(word, state);
    return flow;
}

struct flow thumb_run_instruction(struct span code, struct prologue *state)
{
    struct cursor in = cursor_over(code);
    const uint32_t half = cursor_u16(&in);
    const bool is_wide = half >> 11 > 0x1c, is_conditional = state->conditional_count;
    const uint32_t word = is_wide ? half << 16 | cursor_u16(&in) : half;
    if (in.failed)
        return (struct flow){0};
    /* Only an early return changes the stack under a condition, so the path goes past it. */
    struct prologue *changed = is_conditional ? &(struct prologue){0} : state;
    struct flow flow = is_wide ? run_wide(word, changed) : run_narrow(half, changed);
    if (is_conditional) {
        state->conditional_count--;
        flow.kind = flow.kind == FLOW_JUMP ? FLOW_BRANCH : FLOW_ON;
    } else if (half >> 8 == 0xbf && (half & 0xf)) { /* IT */
        state->conditional_count = (uint8_t)(4 - __builtin_ctz(half));
    }
    flow.is_call = is_wide ? (word & 0xf800c000) == 0xf000c000 : (half & 0xff87) == 0x4780;
    return flow;
}
