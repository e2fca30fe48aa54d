#include <elf.h>

#include "core/arch/x86_code.h"

/* The i386 psABI, "DWARF Register Number Mapping". */
enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP, XMM0 = 21 };

/* Offsets from sp in the trampoline, in the kernel's struct sigframe and struct rt_sigframe. The
 * first has the signal number and then a sigcontext. The second has the number, two pointers, a
 * siginfo_t and a ucontext. */
enum {
    SIGFRAME_CONTEXT = 4,
    RT_SIGFRAME_INFO = 12,
    SIGINFO_SIZE = 128,
    UC_MCONTEXT_OFFSET = 20,
    RT_SIGFRAME_CONTEXT = RT_SIGFRAME_INFO + SIGINFO_SIZE + UC_MCONTEXT_OFFSET,
};

/* The words of struct sigcontext that describe a trap. */
enum { SC_TRAPNO = 12, SC_ERR = 13, SC_EFLAGS = 16, SC_OLDMASK = 20, SC_CR2 = 21 };

enum { USER_DESC_BASE_ADDR = 4 }; /* struct user_desc, in asm/ldt.h */

/* struct user_regs_struct, in asm/user.h */
static const struct register_slot slots[] = {
    {"ebx", EBX, SLOT_INTEGER},      {"ecx", ECX, SLOT_INTEGER}, {"edx", EDX, SLOT_INTEGER},
    {"esi", ESI, SLOT_INTEGER},      {"edi", EDI, SLOT_INTEGER}, {"ebp", EBP, SLOT_DATA_POINTER},
    {"eax", EAX, SLOT_INTEGER},      {"ds", -1, SLOT_INTEGER},   {"es", -1, SLOT_INTEGER},
    {"fs", -1, SLOT_INTEGER},        {"gs", -1, SLOT_INTEGER},   {"orig_eax", -1, SLOT_INTEGER},
    {"eip", EIP, SLOT_CODE_POINTER}, {"cs", -1, SLOT_INTEGER},   {"eflags", -1, SLOT_FLAGS},
    {"esp", ESP, SLOT_DATA_POINTER}, {"ss", -1, SLOT_INTEGER},
};

/* struct sigcontext, in asm/sigcontext.h */
static const int8_t context_registers[] = {-1,  -1,  -1,  -1,  EDI, ESI, EBP, ESP,
                                           EBX, EDX, ECX, EAX, -1,  -1,  EIP};

/* sigreturn, and rt_sigreturn for a handler that takes a siginfo. */
static const uint8_t plain_trampoline[] = {0x58, 0xb8, 0x77, 0, 0, 0, 0xcd, 0x80};
static const uint8_t rt_trampoline[] = {0xb8, 0xad, 0, 0, 0, 0xcd, 0x80};

static const struct signal_frame signal_frames[] = {
    {{plain_trampoline, sizeof plain_trampoline},
     .context_offset = SIGFRAME_CONTEXT,
     .info_offset = -1},
    {{rt_trampoline, sizeof rt_trampoline},
     .context_offset = RT_SIGFRAME_CONTEXT,
     .info_offset = RT_SIGFRAME_INFO},
};

/* The DWARF number of each register, in the order that instructions encode them. */
static const uint8_t regnos[] = {EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI};

static struct suspect read_suspect(struct span code, uint64_t address, const uint64_t *registers)
{
    uint64_t values[X86_REGISTERS] = {0};
    for (size_t i = 0; i < COUNT_OF(regnos); i++)
        values[i] = registers[regnos[i]];
    return x86_read_suspect(code, 4, address, values);
}

static struct stack_access read_access(struct span code)
{
    return x86_read_access(code, 4);
}

static struct flow run_instruction(struct span code, struct prologue *state)
{
    return x86_run_instruction(code, 4, regnos, state);
}

/* What glibc's makecontext has its function return to. */
static bool starts_stack(struct span before, struct span after)
{
    return span_element(before, before.size - 1, 1) == 0xc3 &&
           span_starts_with(after, "\x8d\x24\x9c\x83\x3c\x24");
}

const struct arch arch_i386 = {
    X86_PROCESSOR,
    .name = "i386",
    .machine = EM_386,
    .word_size = 4,
    .scalar_alignment = 4,
    .register_count = EIP + 1,
    .pc = EIP,
    .sp = ESP,
    .frame_pointer = EBP,
    .callee_saved = 1 << EBX | 1 << EBP | 1 << ESI | 1 << EDI,
    .code_address_mask = UINT32_MAX,
    .slots = slots,
    .general_registers = "eax ecx edx ebx esp ebp esi edi eip eflags cs ss ds es fs gs",
    .slot_count = COUNT_OF(slots),
    .go = {.cgo_g_word = 2,
           .cgo_depth_word = 1,
           .read_access = read_access,
           .crosscall_saved = {{EDI, 3}, {ESI, 4}, {EBX, 5}, {EBP, 6}}},
    .thread_pointer_slot = -1,
    .thread_pointer_note = NT_386_TLS,
    .thread_pointer_offset = USER_DESC_BASE_ADDR,
    .vector_note = NT_PRXFPREG,
    .first_vector = XMM0,
    .vector_count = 8,
    .signal_frames = signal_frames,
    .signal_frame_count = COUNT_OF(signal_frames),
    .context_registers = context_registers,
    .context_word_count = COUNT_OF(context_registers),
    .trap_words = {.address = SC_CR2,
                   .number = SC_TRAPNO,
                   .error = SC_ERR,
                   .flags = SC_EFLAGS,
                   .mask = SC_OLDMASK},
    .system_call = {(const uint8_t *)"\xcd\x80", 2},
    .system_call_arguments = {EBX, ECX, EDX, ESI},
    .system_call_number = EAX,
    .system_call_slot = 11,
    .futex_calls = {240, 422},
    .restart_call = 0,
    .system_call_result = EAX,
    .read_suspect = read_suspect,
    .starts_stack = starts_stack,
    .run_instruction = run_instruction,
};
