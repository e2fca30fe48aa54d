#include <elf.h>

#include "core/arch/aarch64_code.h"

enum { VG = 46, V0 = 64 }; /* "DWARF for the Arm 64-bit Architecture" */

/* The kernel's struct rt_sigframe is a siginfo_t and then a ucontext (asm/ucontext.h), whose
 * uc_mcontext has fault_address just before the registers. */
enum {
    SIGINFO_SIZE = 128,
    UC_SIGMASK_OFFSET = 40,
    UC_MCONTEXT_OFFSET = 176,
    SIGCONTEXT_REGS_OFFSET = 8,
    SIGCONTEXT_RECORDS_OFFSET = 288,
    FPSIMD_RECORD = 0x46508001 /* of the first record */
};

/* struct user_pt_regs, in asm/ptrace.h */
static const struct register_slot slots[] = {
    {"x0", 0, SLOT_INTEGER},           {"x1", 1, SLOT_INTEGER},
    {"x2", 2, SLOT_INTEGER},           {"x3", 3, SLOT_INTEGER},
    {"x4", 4, SLOT_INTEGER},           {"x5", 5, SLOT_INTEGER},
    {"x6", 6, SLOT_INTEGER},           {"x7", 7, SLOT_INTEGER},
    {"x8", 8, SLOT_INTEGER},           {"x9", 9, SLOT_INTEGER},
    {"x10", 10, SLOT_INTEGER},         {"x11", 11, SLOT_INTEGER},
    {"x12", 12, SLOT_INTEGER},         {"x13", 13, SLOT_INTEGER},
    {"x14", 14, SLOT_INTEGER},         {"x15", 15, SLOT_INTEGER},
    {"x16", 16, SLOT_INTEGER},         {"x17", 17, SLOT_INTEGER},
    {"x18", 18, SLOT_INTEGER},         {"x19", 19, SLOT_INTEGER},
    {"x20", 20, SLOT_INTEGER},         {"x21", 21, SLOT_INTEGER},
    {"x22", 22, SLOT_INTEGER},         {"x23", 23, SLOT_INTEGER},
    {"x24", 24, SLOT_INTEGER},         {"x25", 25, SLOT_INTEGER},
    {"x26", 26, SLOT_INTEGER},         {"x27", 27, SLOT_INTEGER},
    {"x28", 28, SLOT_INTEGER},         {"x29", 29, SLOT_INTEGER},
    {"x30", 30, SLOT_INTEGER},         {"sp", A64_SP, SLOT_DATA_POINTER},
    {"pc", A64_PC, SLOT_CODE_POINTER}, {"cpsr", -1, SLOT_INTEGER},
};

/* struct sigcontext, in asm/sigcontext.h */
static const int8_t context_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,      10,
                                           11, 12, 13, 14, 15, 16, 17, 18, 19, 20,     21,
                                           22, 23, 24, 25, 26, 27, 28, 29, 30, A64_SP, A64_PC};

/* mov x8, #rt_sigreturn; svc 0 */
static const uint8_t trampoline[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

static const struct signal_frame signal_frames[] = {
    {{trampoline, sizeof trampoline},
     .context_offset = SIGINFO_SIZE + UC_MCONTEXT_OFFSET + SIGCONTEXT_REGS_OFFSET,
     .info_offset = 0,
     .magic_offset = SIGINFO_SIZE + UC_MCONTEXT_OFFSET + SIGCONTEXT_RECORDS_OFFSET,
     .magic = FPSIMD_RECORD},
};

/* Only BRK needs decoding: division never faults, and a bad jump reports its target as the fault
 * address. */
static struct suspect read_suspect(struct span code, uint64_t address, const uint64_t *registers)
{
    (void)address, (void)registers;
    const uint64_t word = span_element(code, 0, 4), immediate = word >> 5 & 0xffff;
    const bool is_brk = (word & 0xffe0001f) == 0xd4200000;
    if (is_brk && immediate >> 8 == 'U') /* LLVM's llvm.ubsantrap */
        return (struct suspect){SUSPECT_CHECK, .operand = immediate & 0xff};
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
    .signature_hwcap = 1 << 30, /* HWCAP_PACA, in the kernel's asm/hwcap.h */
    .code_address_mask = (UINT64_C(1) << 48) - 1,
    .signature_mask_note = NT_ARM_PAC_MASK,
    .data_tag_mask = UINT64_C(0xff) << 56, /* the kernel's arm64/tagged-pointers.rst */
    .long_double = LONG_DOUBLE_QUAD,
    .char_is_unsigned = true,
    .marks_method_adjustment = true,
    .tls = {.dtv_word = 0, .musl_dtv_word = -1},
    .slots = slots,
    .general_registers = "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 "
                         "x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 x30 sp pc cpsr",
    .slot_count = COUNT_OF(slots),
    .go = {.g = 28,
           .cgo_depth_word = 1,
           .callback_link_word = 2,
           .read_access = aarch64_read_access,
           .crosscall_saved = {{19, 4},
                               {20, 5},
                               {21, 6},
                               {22, 7},
                               {23, 8},
                               {24, 9},
                               {25, 10},
                               {26, 11},
                               {27, 12},
                               {28, 13},
                               {A64_FP, 22},
                               {A64_LR, 23}}},
    .thread_pointer_slot = -1,
    .thread_pointer_note = NT_ARM_TLS,
    .instruction_size = 4,
    .vector_note = NT_FPREGSET,
    .first_vector = V0,
    .vector_name = "v",
    .relative_relocation = R_AARCH64_RELATIVE,
    .vector_count = 32,
    .vector_length_note = NT_ARM_SVE,
    .vector_length_register = VG,
    .signal_frames = signal_frames,
    .signal_frame_count = COUNT_OF(signal_frames),
    .context_registers = context_registers,
    .context_word_count = COUNT_OF(context_registers),
    .trap_words = {.address = -1,
                   .mask = (UC_SIGMASK_OFFSET - UC_MCONTEXT_OFFSET - SIGCONTEXT_REGS_OFFSET) / 8},
    .system_call = {trampoline + 4, 4},
    .system_call_arguments = {0, 1, 2, 3},
    .system_call_number = 8,
    .system_call_slot = 8,
    .futex_calls = {98, 98},
    .restart_call = 128,
    .system_call_result = 0,
    .read_suspect = read_suspect,
    .infer_trap = aarch64_infer_trap,
    .ends_in_call = aarch64_ends_in_call,
    .loaded_address = aarch64_loaded_address,
    .starts_stack = aarch64_starts_stack,
    .run_instruction = aarch64_run_instruction,
    .plt_entry_size = 16,
    .plt_slot = aarch64_plt_slot,
    .plt_stack_size = aarch64_plt_stack_size,
};
