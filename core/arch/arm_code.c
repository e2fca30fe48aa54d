/* The ARM instruction set (A32), and the PLT, which is written in it. */
#include "core/arch/arm_code.h"

enum { LENGTH = 4, PC_AHEAD = 8, ALWAYS = 0xe, UNCONDITIONAL = 0xf };

static uint32_t immediate_of(uint32_t word)
{
    return rotated_right(word & 0xff, 2 * bits_of(word, 8, 4));
}

bool arm_ends_in_call(struct span code, uint64_t end_address, uint64_t *target)
{
    const uint32_t word =
        (uint32_t)span_element(span_slice(code, code.size - LENGTH, LENGTH), 0, LENGTH);
    const bool to_thumb = word >> 25 == 0x7d, is_direct = to_thumb || bits_of(word, 24, 4) == 0xb;
    *target = is_direct ? end_address + LENGTH + (uint64_t)(signed_bits(word, 24) * LENGTH) +
                              (to_thumb ? 2 * bits_of(word, 24, 1) + 1 : 0)
                        : 0;
    /* BLX with a register; before ARMv5, any jump after mov lr, pc. */
    const uint64_t previous = span_element(span_slice(code, code.size - 8, LENGTH), 0, LENGTH);
    return end_address % LENGTH == 0 && (is_direct || (word & 0x0ffffff0) == 0x012fff30 ||
                                         (previous & 0x0fffffff) == 0x01a0e00f);
}

static bool run_access(uint32_t word, bool is_pair, struct prologue *state)
{
    const int64_t size = is_pair ? bits_of(word, 8, 4) << 4 | (word & 0xf) : word & 0xfff;
    const bool is_indexed = bits_of(word, 24, 1);
    const uint32_t first = bits_of(word, 12, 4);
    return arm_run_access((struct arm_access){is_pair ? !bits_of(word, 5, 1) : bits_of(word, 20, 1),
                                              is_indexed, !is_indexed || bits_of(word, 21, 1),
                                              first, is_pair ? (int32_t)first + 1 : -1,
                                              bits_of(word, 23, 1) ? size : -size},
                          state);
}

static void run_arithmetic(uint32_t word, struct prologue *state)
{
    const uint32_t target = bits_of(word, 12, 4), source = bits_of(word, 16, 4);
    const uint32_t operation = word & 0x0fe00000;
    if (target == THUMB_FP)
        return;
    if (operation == 0x02800000) /* ADD */
        arm_add(state, target, source, immediate_of(word));
    else if (operation == 0x02400000) /* SUB */
        arm_add(state, target, source, -(int64_t)immediate_of(word));
    else if ((word & 0x0fef0ff0) == 0x01a00000) /* MOV */
        arm_add(state, target, word & 0xf, 0);
    else
        arm_overwrite(state, target);
}

/* As if its condition held. */
static struct flow run(uint32_t word, struct prologue *state)
{
    struct flow flow = {FLOW_ON, LENGTH, .distance = 0};
    const bool to_pc = bits_of(word, 12, 4) == ARM_PC, is_pair = (word & 0x0e5f00d0) == 0x004d00d0;
    /* Not the comparisons, multiplications and loads that are encoded among them. */
    const bool is_arithmetic =
        !(word & 0x0c000000) && (word & 0x01800000) != 0x01000000 && (word & 0x02000090) != 0x90;
    if (bits_of(word, 24, 4) == 0xa) { /* B */
        flow.kind = FLOW_JUMP;
        flow.distance = PC_AHEAD + signed_bits(word, 24) * LENGTH;
    } else if ((word & 0x0ffffff0) == 0x012fff10 || (word & 0x0ffffff0) == 0x01a0f000) { /* BX */
        flow.kind = (word & 0xf) == ARM_LR ? FLOW_STOP : FLOW_JUMP_INDIRECT;
    } else if ((word & 0x0ff000f0) == 0x07f000f0) { /* UDF */
        flow.kind = FLOW_STOP;
    } else if (is_pair || (word & 0x0e4f0000) == 0x040d0000) {
        flow.kind = run_access(word, is_pair, state) ? FLOW_ON : FLOW_STOP;
    } else if (to_pc && (is_arithmetic || ((word & 0x0c500000) == 0x04100000 &&
                                           (word & 0x02000010) != 0x02000010))) {
        flow.kind = FLOW_JUMP_INDIRECT;
    } else if (is_arithmetic) {
        run_arithmetic(word, state);
    } else {
        arm_run_multiple(word, state, &flow);
    }
    return flow;
}

struct flow arm_run_instruction(struct span code, struct prologue *state)
{
    struct cursor in = cursor_over(code);
    const uint32_t word = cursor_u32(&in), condition = word >> 28;
    if (in.failed)
        return (struct flow){0};
    struct flow flow = {FLOW_ON, LENGTH, .distance = 0};
    if (condition == ALWAYS) {
        flow = run(word, state);
    } else if (condition != UNCONDITIONAL) {
        /* Only an early return changes the stack under a condition, so the path goes past it. */
        flow = run(word, &(struct prologue){0});
        const bool is_switch = flow.kind == FLOW_JUMP_INDIRECT && bits_of(word, 16, 4) == ARM_PC &&
                               (word & 0x0ffffff0) != 0x012fff10;
        flow.kind = flow.kind == FLOW_JUMP ? FLOW_BRANCH : is_switch ? flow.kind : FLOW_ON;
    }
    uint64_t target;
    flow.is_call = arm_ends_in_call(span_slice(code, 0, LENGTH), 0, &target);
    return flow;
}

/* A stub is add ip, pc, #N; one or two add ip, ip, #N; ldr pc, [ip, #N]!. Before it GNU ld may put
 * a way in for Thumb, bx pc, so the stubs differ in size. */
enum { THUMB_BX_PC = 0x4778, LONGEST_STUB = 5 };

static bool is_instruction(struct span code, uint64_t index, uint32_t without_immediate)
{
    return (span_element(code, index, LENGTH) & 0xfffff000) == without_immediate;
}

struct range arm_plt_stub(struct span plt, uint64_t offset)
{
    uint64_t start = offset / LENGTH + (span_element(plt, offset / LENGTH * 2, 2) == THUMB_BX_PC);
    for (int i = 0; i < LONGEST_STUB && start && !is_instruction(plt, start, 0xe28fc000); i++)
        start--;
    uint64_t end = start + 1;
    while (end - start < LONGEST_STUB && !is_instruction(plt, end - 1, 0xe5bcf000))
        end++;
    start -= start && span_element(plt, (start - 1) * 2, 2) == THUMB_BX_PC;
    return (struct range){start * LENGTH, end * LENGTH};
}

uint64_t arm_plt_slot(struct span stub, uint64_t address, uint8_t word_size, uint64_t got)
{
    (void)got;
    uint64_t i = span_element(stub, 0, 2) == THUMB_BX_PC, slot = address + i * LENGTH + PC_AHEAD;
    if (!is_instruction(stub, i, 0xe28fc000))
        return 0;
    do
        slot += immediate_of((uint32_t)span_element(stub, i++, LENGTH));
    while (is_instruction(stub, i, 0xe28cc000));
    return is_instruction(stub, i, 0xe5bcf000)
               ? truncate_to(slot + (span_element(stub, i, LENGTH) & 0xfff), word_size)
               : 0;
}

/* Only the PLT's header pushes anything: lr, in the first of its four instructions. */
uint64_t arm_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size)
{
    return span_element(plt, 0, LENGTH) == 0xe52de004 && offset && offset < 4 * (uint64_t)LENGTH
               ? word_size
               : 0;
}
