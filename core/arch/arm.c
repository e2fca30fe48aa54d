#include <elf.h>

#include "core/arch/arm_code.h"

enum { S0 = 64, D0 = 256 }; /* "DWARF for the Arm Architecture" */

/* The kernel's struct sigframe is a ucontext, and its struct rt_sigframe has a siginfo_t before
 * that. struct sigcontext has trap_no, error_code and oldmask before the registers, and cpsr and
 * fault_address after them. */
enum { SIGINFO_SIZE = 128, UC_REGISTERS_OFFSET = 32, SC_OLDMASK = -1, SC_FAULT_ADDRESS = 17 };

/* struct pt_regs, in asm/ptrace.h */
static const struct register_slot slots[] = {
    {"r0", 0, SLOT_INTEGER},          {"r1", 1, SLOT_INTEGER},
    {"r2", 2, SLOT_INTEGER},          {"r3", 3, SLOT_INTEGER},
    {"r4", 4, SLOT_INTEGER},          {"r5", 5, SLOT_INTEGER},
    {"r6", 6, SLOT_INTEGER},          {"r7", 7, SLOT_INTEGER},
    {"r8", 8, SLOT_INTEGER},          {"r9", 9, SLOT_INTEGER},
    {"r10", 10, SLOT_INTEGER},        {"r11", 11, SLOT_INTEGER},
    {"r12", 12, SLOT_INTEGER},        {"sp", ARM_SP, SLOT_DATA_POINTER},
    {"lr", ARM_LR, SLOT_INTEGER},     {"pc", ARM_PC, SLOT_CODE_POINTER},
    {"cpsr", ARM_CPSR, SLOT_INTEGER}, {"orig_r0", -1, SLOT_INTEGER},
};

static const int8_t context_registers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

#define CODE(bytes)                                                                                \
    {                                                                                              \
        (const uint8_t *)(bytes), sizeof(bytes) - 1                                                \
    }

/* mov r7, #number; svc. Of each six, libc's are the first three. The kernel's sigpage also puts the
 * number in the svc: see sigreturn_codes.S in arch/arm, and sigreturn32.S in arch/arm64. */
#define PLAIN(bytes)                                                                               \
    {                                                                                              \
        CODE(bytes), UC_REGISTERS_OFFSET, .info_offset = -1                                        \
    }
#define WITH_INFO(bytes)                                                                           \
    {                                                                                              \
        CODE(bytes), SIGINFO_SIZE + UC_REGISTERS_OFFSET, .info_offset = 0                          \
    }

static const struct signal_frame signal_frames[] = {
    PLAIN("\x77\x70\xa0\xe3\0\0\0\xef"),
    PLAIN("\x4f\xf0\x77\x07\0\xdf"),
    PLAIN("\x77\x27\0\xdf"),
    PLAIN("\x77\x70\xa0\xe3\x77\0\x90\xef"),
    PLAIN("\x77\x70\xa0\xe3\x77\0\0\xef"),
    PLAIN("\x77\x27\x77\xdf"),
    WITH_INFO("\xad\x70\xa0\xe3\0\0\0\xef"),
    WITH_INFO("\x4f\xf0\xad\x07\0\xdf"),
    WITH_INFO("\xad\x27\0\xdf"),
    WITH_INFO("\xad\x70\xa0\xe3\xad\0\x90\xef"),
    WITH_INFO("\xad\x70\xa0\xe3\xad\0\0\xef"),
    WITH_INFO("\xad\x27\xad\xdf"),
};

/* clone calls through a register, and exits with the result: mov r7, #exit; svc 0. glibc's
 * __startcontext begins movs r0, r4; bne setcontext. */
static bool arm_starts_stack(struct span before, struct span after)
{
    uint64_t target;
    const uint64_t first = span_element(after, 0, 4), second = span_element(after, 1, 4);
    if (arm_ends_in_call(before, 0, &target))
        return !target && first == 0xe3a07001 && second == 0xef000000;
    return first == 0xe1b00004 && second >> 24 == 0x1a;
}

static bool thumb_starts_stack(struct span before, struct span after)
{
    uint64_t target;
    const uint64_t first = span_element(after, 0, 4);
    if (thumb_ends_in_call(before, 0, &target))
        return !target && (first == 0xdf002701 ||
                           (first == 0x0701f04f && span_element(after, 2, 2) == 0xdf00));
    return first == 0xbf180020 || (first & 0xfbffffff) == 0xf07f0020;
}

/* What the two instruction sets share. */
#define ARM_PROCESSOR                                                                              \
    .name = "arm", .machine = EM_ARM, .word_size = 4, .long_double = LONG_DOUBLE_DOUBLE,           \
    .char_is_unsigned = true, .register_count = ARM_CPSR + 1, .pc = ARM_PC, .sp = ARM_SP,          \
    .link_register = ARM_LR, .callee_saved = 0x0ff0, .thumb = &arch_thumb,                         \
    .status_register = ARM_CPSR, .read_suspect = arm_read_suspect

static const struct arch arch_thumb = {
    ARM_PROCESSOR,
    .frame_pointer = THUMB_FP,
    .system_call = CODE("\0\xdf"),
    .ends_in_call = thumb_ends_in_call,
    .starts_stack = thumb_starts_stack,
    .run_instruction = thumb_run_instruction,
};

const struct arch arch_arm = {
    ARM_PROCESSOR,
    .frame_pointer = ARM_FP,
    .code_address_mask = UINT32_MAX,
    .marks_method_adjustment = true,
    .has_arm_exceptions = true,
    .instruction_size = 4,
    .tls = {.dtv_word = 0, .musl_dtv_word = -1},
    .slots = slots,
    .slot_count = COUNT_OF(slots),
    .general_registers = "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 sp lr pc cpsr",
    .thread_pointer_slot = -1,
    .thread_pointer_note = NT_ARM_TLS,
    .lacks_thread_pointer = true,
    .vector_note = NT_ARM_VFP,
    .vector_count = VFP_REGISTERS_SIZE / 16,
    .first_vector = S0,
    .first_double = D0,
    .signal_frames = signal_frames,
    .signal_frame_count = COUNT_OF(signal_frames),
    .context_registers = context_registers,
    .context_word_count = COUNT_OF(context_registers),
    .trap_words = {.address = SC_FAULT_ADDRESS, .mask = SC_OLDMASK},
    .system_call = CODE("\0\0\0\xef"),
    .system_call_arguments = {0, 1, 2, 3},
    .system_call_number = 7,
    .system_call_slot = 7,
    .futex_calls = {240, 422},
    .restart_call = 0,
    .system_call_result = 0,
    .ends_in_call = arm_ends_in_call,
    .starts_stack = arm_starts_stack,
    .run_instruction = arm_run_instruction,
    .infer_trap = arm_infer_trap,
    .plt_stub = arm_plt_stub,
    .plt_slot = arm_plt_slot,
    .plt_stack_size = arm_plt_stack_size,
};
