/* What an x86 instruction does to the stack and to the flow of control. */
#include "core/arch/x86_code.h"
#include "core/arch/x86_fields.h"

static struct x86_instruction effect(enum x86_effect effect, int64_t amount)
{
    return (struct x86_instruction){.effect = effect, .reg = -1, .amount = amount};
}

static struct x86_instruction arithmetic_effect(const struct x86_fields *fields)
{
    enum { ADD = 0, SUB = 5, CMP = 7 };
    const uint8_t operation = fields->reg % 8;
    if (fields->mod != 3 || fields->rm != X86_SP || operation == CMP)
        return effect(X86_OTHER, 0);
    if (operation != ADD && operation != SUB)
        return effect(X86_LOSE_STACK, 0);
    return effect(X86_GROW_STACK, operation == SUB ? fields->immediate : -fields->immediate);
}

/* An instruction with two register-or-memory operands; bit 1 of its opcode is the direction. */
static struct x86_instruction move_effect(const struct x86_fields *fields, bool is_move)
{
    const int memory_or_rm = fields->mod == 3 ? fields->rm : -1;
    const int target = fields->opcode & 2 ? fields->reg : memory_or_rm;
    const int source = fields->opcode & 2 ? memory_or_rm : fields->reg;
    if (is_move && target == X86_BP && source == X86_SP)
        return effect(X86_SET_FRAME, 0);
    return effect(target == X86_SP ? X86_LOSE_STACK : X86_OTHER, 0);
}

static struct x86_instruction one_byte_effect(const struct x86_fields *fields)
{
    static const enum x86_effect group_five[8] = {
        [2] = X86_CALL, [4] = X86_JUMP_INDIRECT, [6] = X86_PUSH};
    switch (fields->opcode) {
    case 0x50 ... 0x5f: /* push or pop a register */
        return (struct x86_instruction){
            .effect = fields->opcode & 8 ? X86_POP : X86_PUSH,
            .reg = (int8_t)((fields->opcode & 7) | (fields->rex & REX_B) << 3)};
    case 0x68: /* push imm32 */
    case 0x6a: /* push imm8 */
    case 0x9c: /* pushf */
        return effect(X86_PUSH, 0);
    case 0x8f: /* pop r/m */
    case 0x9d: /* popf */
        return effect(X86_POP, 0);
    case 0x81: /* arithmetic with imm32 */
    case 0x83: /* arithmetic with imm8 */
        return arithmetic_effect(fields);
    case 0x01: /* add */
    case 0x03:
    case 0x21: /* and */
    case 0x23:
    case 0x29: /* sub */
    case 0x2b:
    case 0x89: /* mov */
    case 0x8b:
        return move_effect(fields, fields->opcode > 0x80);
    case 0x8d: /* lea */
        if (fields->reg != X86_SP)
            return effect(X86_OTHER, 0);
        return effect(fields->rm == X86_SP && fields->sib == 0x24 ? X86_GROW_STACK : X86_LOSE_STACK,
                      -fields->displacement);
    case 0xc8: /* enter */
        return effect(X86_LOSE_STACK, 0);
    case 0xc9: /* leave */
        return effect(X86_LEAVE, 0);
    case 0xe8: /* Calling the next instruction is how 32-bit code reads its pc. */
        return effect(fields->immediate ? X86_CALL : X86_PUSH, fields->immediate);
    case 0x70 ... 0x7f: /* jcc */
    case 0xe0 ... 0xe3: /* loop, jcxz */
        return effect(X86_BRANCH, fields->immediate);
    case 0xe9: /* jmp */
    case 0xeb:
        return effect(X86_JUMP, fields->immediate);
    case 0xc2: /* ret */
    case 0xc3:
    case 0xcc: /* int3 */
    case 0xf4: /* hlt */
        return effect(X86_STOP, 0);
    case 0xff:
        return effect(group_five[fields->reg % 8], 0);
    default:
        return effect(X86_OTHER, 0);
    }
}

static struct x86_instruction effect_of(const struct x86_fields *fields)
{
    if (fields->map == 0 && !fields->vector)
        return one_byte_effect(fields);
    if (fields->map != 1 || fields->vector)
        return effect(X86_OTHER, 0);
    if (fields->opcode >> 4 == 8) /* jcc */
        return effect(X86_BRANCH, fields->immediate);
    const bool traps = fields->opcode == 0x0b || fields->opcode == 0xb9; /* ud2, ud1 */
    return effect(traps ? X86_STOP : X86_OTHER, 0);
}

bool x86_decode(struct span code, uint8_t word_size, struct x86_instruction *out)
{
    struct x86_fields fields;
    if (!x86_read_fields(code, word_size, &fields))
        return false;
    *out = effect_of(&fields);
    out->length = fields.length;
    return true;
}

bool x86_ends_in_call(struct span code, uint64_t end_address, uint64_t *target)
{
    /* The direct call first: its last bytes can look like an indirect one. Prefixes do not matter
     * here, so 32- and 64-bit code decode alike. */
    static const uint8_t lengths[] = {5, 2, 3, 4, 6, 7};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const struct span tail = span_slice(code, code.size - lengths[i], lengths[i]);
        struct x86_instruction call;
        /* A direct one may go to the very next byte, as __stack_chk_fail's does. */
        const bool is_direct = lengths[i] == 5 && span_element(tail, 0, 1) == 0xe8;
        if (x86_decode(tail, 4, &call) && (is_direct || call.effect == X86_CALL) &&
            call.length == lengths[i]) {
            *target = is_direct
                          ? end_address +
                                (uint64_t)sign_extend(span_element(span_slice(tail, 1, 4), 0, 4), 4)
                          : 0;
            return true;
        }
    }
    return false;
}
