/* What x86 instructions, and PLT stubs, do to the stack. */
#include "core/arch/x86_code.h"
#include "core/arch/x86_fields.h"

enum { BP = 5 };

static void pop(struct prologue *state, uint8_t word_size, const uint8_t *regnos, int reg)
{
    state->stack_size -= word_size;
    if (reg < 0)
        return;
    state->saved_at[regnos[reg]] = 0;
    state->has_frame_pointer &= reg != BP;
}

static void apply(struct x86_instruction step, uint8_t word_size, const uint8_t *regnos,
                  struct prologue *state)
{
    switch (step.effect) {
    case X86_PUSH:
        state->stack_size += word_size;
        if (step.reg >= 0 && !state->stack_size_is_lost && !state->saved_at[regnos[step.reg]])
            state->saved_at[regnos[step.reg]] = (uint32_t)state->stack_size;
        break;
    case X86_POP:
        pop(state, word_size, regnos, step.reg);
        break;
    case X86_GROW_STACK:
        state->stack_size += (uint64_t)step.amount;
        break;
    case X86_SET_FRAME:
        state->has_frame_pointer =
            state->stack_size == word_size && state->saved_at[regnos[BP]] == word_size;
        state->size_at_frame = state->stack_size;
        break;
    case X86_LEAVE:
        state->stack_size_is_lost = !state->size_at_frame;
        state->stack_size = state->size_at_frame;
        pop(state, word_size, regnos, BP);
        break;
    case X86_LOSE_STACK:
        state->stack_size_is_lost = true;
        break;
    default:
        break;
    }
}

struct flow x86_run_instruction(struct span code, uint8_t word_size, const uint8_t *regnos,
                                struct prologue *state)
{
    struct x86_instruction step;
    if (!x86_decode(code, word_size, &step))
        return (struct flow){0};
    apply(step, word_size, regnos, state);
    struct flow flow = {FLOW_ON, step.length, .distance = step.length + step.amount};
    /* A call of the very next byte is decoded as a push, but may be a function's last call. */
    flow.is_call = step.effect == X86_CALL || span_element(code, 0, 1) == 0xe8;
    if (step.effect == X86_BRANCH)
        flow.kind = FLOW_BRANCH;
    else if (step.effect == X86_JUMP)
        flow.kind = FLOW_JUMP;
    else if (step.effect == X86_JUMP_INDIRECT)
        flow.kind = FLOW_JUMP_INDIRECT;
    else if (step.effect == X86_STOP)
        flow.kind = FLOW_STOP;
    return flow;
}

static bool is_store(const struct x86_fields *fields)
{
    const uint8_t code = fields->opcode;
    if (fields->map == 0) /* mov */
        return code == 0x88 || code == 0x89 || code == 0xc6 || code == 0xc7;
    /* movups and its kin, movaps, movdqu, movq and setcc */
    return fields->map == 1 &&
           (code == 0x11 || code == 0x29 || code == 0x7f || code == 0xd6 || code >> 4 == 9);
}

struct stack_access x86_read_access(struct span code, uint8_t word_size)
{
    struct x86_fields fields;
    if (!x86_read_fields(code, word_size, &fields) || fields.mod == 3 || fields.rm != X86_SP ||
        fields.sib != 0x24 || fields.rex & REX_X)
        return (struct stack_access){0};
    if (fields.map == 0 && fields.opcode == 0x8d) /* lea */
        return (struct stack_access){ACCESS_ADDRESS, fields.displacement,
                                     .keeps_arguments = fields.reg == BP};
    return (struct stack_access){is_store(&fields) ? ACCESS_WRITE : ACCESS_READ,
                                 fields.displacement, .keeps_arguments = is_store(&fields)};
}

uint64_t x86_loaded_address(struct span code, uint64_t last, uint64_t address)
{
    struct cursor in = cursor_at(code, last);
    uint8_t opcode = cursor_u8(&in);
    const bool has_rex = opcode >> 4 == 4;
    if (has_rex)
        opcode = cursor_u8(&in);
    if (has_rex && opcode == 0x8d && (cursor_u8(&in) & 0xc7) == 5) /* lea disp32(%rip), REG */
        return address + code.size + (uint64_t)sign_extend(cursor_u32(&in), 4);
    if (opcode >> 3 == 0xb8 >> 3 || opcode == 0x68) /* mov $IMM, REG; push $IMM */
        return cursor_uint(&in, cursor_left(&in));
    return 0;
}

/* `got` is what 32-bit position-independent code has in ebx. */
uint64_t x86_plt_slot(struct span stub, uint64_t address, uint8_t word_size, uint64_t got)
{
    for (struct cursor in = cursor_over(stub); cursor_left(&in) >= 6; cursor_skip(&in, 1)) {
        struct cursor jump = in;
        const uint16_t opcode = cursor_u16(&jump);
        const uint64_t operand = (uint64_t)sign_extend(cursor_u32(&jump), 4);
        if (opcode == 0x25ff) /* jmp *disp32(%rip), or an absolute address on i386 */
            return word_size == 8 ? address + (uint64_t)(jump.at - stub.data) + operand
                                  : (uint32_t)operand;
        if (opcode == 0xa3ff && word_size == 4) /* jmp *disp32(%ebx) */
            return (uint32_t)(got + operand);
    }
    return 0;
}

/* A stub pushes its number and jumps to the header, which pushes once more. mold's stubs pass the
 * number in a register instead, and its header, twice as long, pushes that first. */
uint64_t x86_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size)
{
    enum { STUB_SIZE = 16 };
    const bool is_mold = span_starts_with(plt, "\xf3\x0f\x1e\xfa\x41\x53") ||
                         span_starts_with(plt, "\xf3\x0f\x1e\xfb\x51");
    const bool has_header =
        is_mold || span_starts_with(plt, "\xff\x35") || span_starts_with(plt, "\xff\xb3");
    const bool in_header = has_header && offset < (is_mold ? 2 * STUB_SIZE : STUB_SIZE);
    uint64_t size = in_header && !is_mold ? word_size : 0;
    struct x86_instruction step;
    for (uint64_t at = in_header ? 0 : offset / STUB_SIZE * STUB_SIZE;
         at < offset && x86_decode(span_slice(plt, at, UINT64_MAX), word_size, &step);
         at += step.length)
        size += step.effect == X86_PUSH ? word_size : 0;
    return size;
}
