#include <elf.h>

#include "core/arch/aarch64_code.h"

enum { V0 = 64 };

static const struct register_slot slots[] = {
    {"x0", 0},   {"x1", 1},      {"x2", 2},      {"x3", 3},    {"x4", 4},   {"x5", 5},
    {"x6", 6},   {"x7", 7},      {"x8", 8},      {"x9", 9},    {"x10", 10}, {"x11", 11},
    {"x12", 12}, {"x13", 13},    {"x14", 14},    {"x15", 15},  {"x16", 16}, {"x17", 17},
    {"x18", 18}, {"x19", 19},    {"x20", 20},    {"x21", 21},  {"x22", 22}, {"x23", 23},
    {"x24", 24}, {"x25", 25},    {"x26", 26},    {"x27", 27},  {"x28", 28}, {"x29", 29},
    {"x30", 30}, {"sp", A64_SP}, {"pc", A64_PC}, {"cpsr", -1},
};

static const int8_t context_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,      10,
                                           11, 12, 13, 14, 15, 16, 17, 18, 19, 20,     21,
                                           22, 23, 24, 25, 26, 27, 28, 29, 30, A64_SP, A64_PC};

/* mov x8, #rt_sigreturn; svc 0 */
static const uint8_t trampoline[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

static const struct signal_frame signal_frames[] = {
    {{trampoline, sizeof trampoline}, .context_offset = 312, .info_offset = 0},
};

/* Division does not fault here, and a bad jump always has its target for an address. */
static struct suspect read_suspect(struct span code, uint64_t address, const uint64_t *registers)
{
    (void)address, (void)registers;
    const bool is_brk = (span_element(code, 0, 4) & 0xffe0001f) == 0xd4200000;
    return (struct suspect){.kind = is_brk ? SUSPECT_TRAP : SUSPECT_NONE};
}

const struct arch arch_aarch64 = {
    .name = "aarch64",
    .machine = EM_AARCH64,
    .word_size = 8,
    .register_count = A64_PC + 1,
    .pc = A64_PC,
    .sp = A64_SP,
    .frame_pointer = A64_FP,
    .link_register = A64_LR,
    .callee_saved = (1U << A64_LR) - (1U << A64_FIRST_SAVED),
    .code_address_mask = (UINT64_C(1) << 48) - 1,
    .slots = slots,
    .general_registers = "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 "
                         "x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 x30 sp pc cpsr",
    .slot_count = COUNT_OF(slots),
    .thread_pointer_slot = -1,
    .thread_pointer_note = NT_ARM_TLS,
    .vector_note = NT_FPREGSET,
    .first_vector = V0,
    .vector_count = 32,
    .signal_frames = signal_frames,
    .signal_frame_count = COUNT_OF(signal_frames),
    .context_registers = context_registers,
    .context_word_count = COUNT_OF(context_registers),
    .trap_words = {.address = -1},
    .system_call = {trampoline + 4, 4},
    .system_call_arguments = {0, 1, 2, 3},
    .read_suspect = read_suspect,
    .ends_in_call = aarch64_ends_in_call,
    .run_instruction = aarch64_run_instruction,
    .plt_slot = aarch64_plt_slot,
    .plt_stack_size = aarch64_plt_stack_size,
};
