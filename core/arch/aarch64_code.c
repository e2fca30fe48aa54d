/* The encodings are from the Arm Architecture Reference Manual, "A64 Instruction Set Encoding". */
#include "core/arch/aarch64_code.h"

enum { LENGTH = 4 };

bool aarch64_ends_in_call(struct span code, uint64_t end_address, uint64_t *target)
{
    const uint32_t word =
        (uint32_t)span_element(span_slice(code, code.size - LENGTH, LENGTH), 0, LENGTH);
    const bool is_direct = word >> 26 == 0x25; /* BL */
    *target =
        is_direct ? end_address - LENGTH + (uint64_t)(a64_signed_field(word, 0, 26) * LENGTH) : 0;
    /* BLR, with or without authentication. */
    return end_address % LENGTH == 0 && (is_direct || (word & 0xfefff000) == 0xd63f0000);
}

bool aarch64_starts_stack(struct span before, struct span after)
{
    const uint32_t nop = 0xd503201f, bti_c = 0xd503245f;
    const uint64_t first = span_element(after, 0, LENGTH);
    uint64_t target;
    /* clone calls through a register, and exits with the result: mov x8, #exit; svc 0. */
    if (aarch64_ends_in_call(before, 0, &target))
        return span_element(before, 1, LENGTH) >> 26 != 0x25 && first == 0xd2800ba8 &&
               span_element(after, 1, LENGTH) == 0xd4000001;
    /* Boost's make_fcontext: str x1, [x0, #0x98]; ret; and then mov x0, #0. */
    if (span_element(before, 0, LENGTH) == 0xf9004c01)
        return span_element(before, 1, LENGTH) == 0xd65f03c0 && first == 0xd2800000;
    /* glibc's __startcontext: mov x0, x19; cbnz x0, setcontext; b exit. */
    const uint64_t at = first == nop || first == bti_c;
    return span_element(after, at, LENGTH) == 0xaa1303e0 &&
           (span_element(after, at + 1, LENGTH) & 0xff00001f) == 0xb5000000 &&
           span_element(after, at + 2, LENGTH) >> 26 == 0x05;
}

static void transfer(struct prologue *state, bool is_load, uint32_t regno, int64_t offset)
{
    if (regno < A64_FIRST_SAVED || regno > A64_LR || state->stack_size_is_lost)
        return;
    const uint32_t place = (uint32_t)(state->stack_size - (uint64_t)offset);
    if (!is_load && !state->saved_at[regno]) {
        state->saved_at[regno] = place;
    } else if (is_load && state->saved_at[regno] == place) {
        state->saved_at[regno] = 0;
        state->has_frame_pointer &= regno != A64_FP;
    }
}

/* A load or a store of one or two registers at sp, which may move sp before or after. */
static void run_transfer(uint32_t word, struct prologue *state)
{
    enum { POST_INDEX = 1, PRE_INDEX = 3 };
    const bool is_pair = (word & 0x3a000000) == 0x28000000;     /* LDP, STP */
    const bool is_scaled = (word & 0x3b000000) == 0x39000000;   /* LDR, STR: unsigned offset */
    const bool is_unscaled = (word & 0x3b200000) == 0x38000000; /* LDR, STR: 9-bit offset */
    const bool is_vector = a64_field(word, 26, 1), is_load = a64_field(word, 22, 1);
    if (!is_pair && !is_scaled && !is_unscaled)
        return;
    const uint32_t size = a64_field(word, 30, 2), mode = is_pair     ? a64_field(word, 23, 2)
                                                         : is_scaled ? 0
                                                                     : a64_field(word, 10, 2);
    const int64_t offset =
        is_pair     ? a64_signed_field(word, 15, 7) * (4 << (is_vector ? size : size / 2))
        : is_scaled ? (int64_t)a64_field(word, 10, 12) * 8
                    : a64_signed_field(word, 12, 9);
    if (!is_vector && size == (is_pair ? 2 : 3)) {
        transfer(state, is_load, a64_field(word, 0, 5), mode == POST_INDEX ? 0 : offset);
        if (is_pair)
            transfer(state, is_load, a64_field(word, 10, 5), (mode == POST_INDEX ? 0 : offset) + 8);
    }
    if (mode == POST_INDEX || mode == PRE_INDEX)
        state->stack_size -= (uint64_t)offset;
}

static void run_addition(uint32_t word, struct prologue *state)
{
    const uint32_t target = a64_field(word, 0, 5), source = a64_field(word, 5, 5);
    const uint64_t size = (uint64_t)a64_field(word, 10, 12) << 12 * a64_field(word, 22, 1);
    const uint64_t added = a64_field(word, 30, 1) ? -size : size;
    if (target == A64_SP && source == A64_SP) {
        state->stack_size -= added;
    } else if (target == A64_SP) {
        state->stack_size_is_lost = source != A64_FP || !state->has_frame_pointer;
        state->stack_size = state->size_at_frame - added;
    } else if (target == A64_FP && source == A64_SP) {
        state->size_at_frame = state->stack_size - added;
        state->has_frame_pointer =
            state->size_at_frame && state->saved_at[A64_FP] == state->size_at_frame;
    }
}

static struct flow flow_of(uint32_t word)
{
    if (word >> 26 == 0x05) /* B */
        return (struct flow){FLOW_JUMP, LENGTH, .distance = a64_signed_field(word, 0, 26) * LENGTH};
    if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) /* B.cond, CBZ, CBNZ */
        return (struct flow){FLOW_BRANCH, LENGTH,
                             .distance = a64_signed_field(word, 5, 19) * LENGTH};
    if ((word & 0x7e000000) == 0x36000000) /* TBZ, TBNZ */
        return (struct flow){FLOW_BRANCH, LENGTH,
                             .distance = a64_signed_field(word, 5, 14) * LENGTH};
    if ((word & 0xfefff000) == 0xd61f0000) /* BR */
        return (struct flow){FLOW_JUMP_INDIRECT, LENGTH, .distance = 0};
    /* RET, BRK or UDF. */
    const bool returns_or_traps =
        (word & 0xfffff000) == 0xd65f0000 || word >> 21 == 0x6a1 || word >> 16 == 0;
    return (struct flow){returns_or_traps ? FLOW_STOP : FLOW_ON, LENGTH, .distance = 0};
}

struct flow aarch64_run_instruction(struct span code, struct prologue *state)
{
    struct cursor in = cursor_over(code);
    const uint32_t word = cursor_u32(&in);
    if (in.failed)
        return (struct flow){0};
    if ((word & 0xbf800000) == 0x91000000) /* ADD or SUB (immediate) */
        run_addition(word, state);
    else if ((word & 0xbfe0001f) == 0x8b20001f || (word & 0xff80001f) == 0x9200001f ||
             (word & 0xffa0f01f) == 0x0420501f)
        state->stack_size_is_lost = true; /* sp is moved by a register or by vectors, or aligned */
    else if (a64_field(word, 5, 5) == A64_SP)
        run_transfer(word, state);
    struct flow flow = flow_of(word);
    uint64_t target;
    flow.is_call = aarch64_ends_in_call(span_slice(code, 0, LENGTH), 0, &target);
    return flow;
}

struct stack_access aarch64_read_access(struct span code)
{
    const uint32_t word = (uint32_t)span_element(code, 0, LENGTH), size = a64_field(word, 30, 2);
    const bool is_vector = a64_field(word, 26, 1);
    struct stack_access access = {0};
    if (a64_field(word, 5, 5) != A64_SP)
        return access;
    if ((word & 0xbfc00000) == 0x91000000) /* ADD or SUB (immediate) */
        return (struct stack_access){
            ACCESS_ADDRESS, (int64_t)a64_field(word, 10, 12) * (a64_field(word, 30, 1) ? -1 : 1),
            .keeps_arguments = a64_field(word, 0, 5) == A64_FP};
    if ((word & 0x3b800000) == 0x29000000) { /* LDP, STP: signed offset */
        access.gap = (uint8_t)(4 << (is_vector ? size : size / 2));
        access.offset = a64_signed_field(word, 15, 7) * access.gap;
    } else if ((word & 0x3b000000) == 0x39000000) { /* LDR, STR: unsigned offset */
        access.offset = a64_field(word, 10, 12) << (is_vector && a64_field(word, 23, 1) ? 4 : size);
    } else if ((word & 0x3b200c00) == 0x38000000) { /* LDUR, STUR */
        access.offset = a64_signed_field(word, 12, 9);
    } else {
        return access;
    }
    /* Bit 23 marks a load that extends the sign. */
    access.keeps_arguments = !a64_field(word, 22, is_vector ? 1 : 2);
    access.kind = access.keeps_arguments ? ACCESS_WRITE : ACCESS_READ;
    return access;
}

static uint64_t adrp_page(uint32_t word, uint64_t address)
{
    return (address / 4096 +
            (uint64_t)(a64_signed_field(word, 5, 19) * 4 + a64_field(word, 29, 2))) *
           4096;
}

/* adrp xN, PAGE; and later add xM, xN, OFFSET */
uint64_t aarch64_loaded_address(struct span code, uint64_t last, uint64_t address)
{
    const uint32_t add = (uint32_t)span_element(code, last / LENGTH, LENGTH);
    for (uint64_t i = last / LENGTH; (add & 0xffc00000) == 0x91000000 && i--;) {
        const uint32_t word = (uint32_t)span_element(code, i, LENGTH);
        if (a64_field(word, 0, 5) == a64_field(add, 5, 5))
            return (word & 0x9f000000) == 0x90000000
                       ? adrp_page(word, address + i * LENGTH) + a64_field(add, 10, 12)
                       : 0;
    }
    return 0;
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
uint64_t aarch64_plt_slot(struct span stub, uint64_t address, uint8_t word_size, uint64_t got)
{
    (void)got;
    for (uint64_t i = 0; i < stub.size / LENGTH; i++) {
        const uint32_t page = (uint32_t)span_element(stub, i, LENGTH),
                       load = (uint32_t)span_element(stub, i + 1, LENGTH);
        if ((page & 0x9f00001f) == 0x90000010 && (load & 0xffc003ff) == 0xf9400211)
            return adrp_page(page, address + i * LENGTH) + a64_field(load, 10, 12) * word_size;
    }
    return 0;
}

/* Only the PLT's header pushes anything; the stubs do not. */
uint64_t aarch64_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size)
{
    enum { HEADER_SIZE = 32 };
    struct prologue state = {0};
    (void)word_size;
    for (uint64_t at = 0; offset < HEADER_SIZE && at < offset; at += LENGTH)
        aarch64_run_instruction(span_slice(plt, at, LENGTH), &state);
    return state.stack_size;
}
