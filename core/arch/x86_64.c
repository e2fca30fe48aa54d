#include <elf.h>

#include "core/arch/x86_code.h"

/* The x86-64 psABI, "DWARF Register Number Mapping". */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP, XMM0 };

/* In the trampoline, sp points at the ucontext (asm-generic/ucontext.h) of the kernel's
 * struct rt_sigframe, and the siginfo_t follows it. */
enum { UC_MCONTEXT_OFFSET = 40, UCONTEXT_SIZE = 304 };

/* The words of struct sigcontext that describe a trap. */
enum { SC_EFLAGS = 17, SC_ERR = 19, SC_TRAPNO = 20, SC_OLDMASK = 21, SC_CR2 = 22 };

enum { FS_BASE_SLOT = 21 }; /* in `slots` */

/* struct user_regs_struct, in asm/user.h */
static const struct register_slot slots[] = {
    {"r15", R15, SLOT_INTEGER},     {"r14", R14, SLOT_INTEGER},      {"r13", R13, SLOT_INTEGER},
    {"r12", R12, SLOT_INTEGER},     {"rbp", RBP, SLOT_DATA_POINTER}, {"rbx", RBX, SLOT_INTEGER},
    {"r11", R11, SLOT_INTEGER},     {"r10", R10, SLOT_INTEGER},      {"r9", R9, SLOT_INTEGER},
    {"r8", R8, SLOT_INTEGER},       {"rax", RAX, SLOT_INTEGER},      {"rcx", RCX, SLOT_INTEGER},
    {"rdx", RDX, SLOT_INTEGER},     {"rsi", RSI, SLOT_INTEGER},      {"rdi", RDI, SLOT_INTEGER},
    {"orig_rax", -1, SLOT_INTEGER}, {"rip", RIP, SLOT_CODE_POINTER}, {"cs", -1, SLOT_SEGMENT},
    {"eflags", -1, SLOT_FLAGS},     {"rsp", RSP, SLOT_DATA_POINTER}, {"ss", -1, SLOT_SEGMENT},
    {"fs_base", -1, SLOT_INTEGER},  {"gs_base", -1, SLOT_INTEGER},   {"ds", -1, SLOT_SEGMENT},
    {"es", -1, SLOT_SEGMENT},       {"fs", -1, SLOT_SEGMENT},        {"gs", -1, SLOT_SEGMENT},
};

/* struct sigcontext, in asm/sigcontext.h */
static const int8_t context_registers[] = {R8,  R9,  R10, R11, R12, R13, R14, R15, RDI,
                                           RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP};

/* rt_sigreturn, with its number loaded into rax or into eax. */
static const uint8_t long_trampoline[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
static const uint8_t short_trampoline[] = {0xb8, 0x0f, 0, 0, 0, 0x0f, 0x05};

static const struct signal_frame signal_frames[] = {
    {{long_trampoline, sizeof long_trampoline},
     .context_offset = UC_MCONTEXT_OFFSET,
     .info_offset = UCONTEXT_SIZE},
    {{short_trampoline, sizeof short_trampoline},
     .context_offset = UC_MCONTEXT_OFFSET,
     .info_offset = UCONTEXT_SIZE},
};

/* The DWARF number of each register, in the order that instructions encode them. */
static const uint8_t regnos[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
                                 R8,  R9,  R10, R11, R12, R13, R14, R15};

static struct suspect read_suspect(struct span code, uint64_t address, const uint64_t *registers)
{
    uint64_t values[X86_REGISTERS] = {0};
    for (size_t i = 0; i < COUNT_OF(regnos); i++)
        values[i] = registers[regnos[i]];
    return x86_read_suspect(code, 8, address, values);
}

static struct stack_access read_access(struct span code)
{
    return x86_read_access(code, 8);
}

static struct flow run_instruction(struct span code, struct prologue *state)
{
    return x86_run_instruction(code, 8, regnos, state);
}

/* Boost's make_fcontext, and its copies in other libraries, have a fiber return to
 * "xor %rdi, %rdi; call _exit; hlt". */
static bool finishes_fiber(struct span code)
{
    if (span_starts_with(code, "\xf3\x0f\x1e\xfa")) /* endbr64 */
        code = span_slice(code, 4, UINT64_MAX);
    return span_starts_with(code, "\x48\x31\xff\xe8") && span_element(code, 8, 1) == 0xf4;
}

static bool starts_stack(struct span before, struct span after)
{
    /* clone clears rbp, pops and calls: in musl, and in glibc. */
    return span_starts_with(span_slice(before, 2, 6), "\x31\xed\x5f\x41\xff\xd1") ||
           span_starts_with(span_slice(before, 2, 6), "\x31\xed\x58\x5f\xff\xd0") ||
           /* clone3 calls, and exits with the result. */
           (span_starts_with(span_slice(before, 3, 5), "\x4c\x89\xc7\xff\xd2") &&
            span_starts_with(after, "\x48\x89\xc7\xb8\x3c")) ||
           /* What glibc's makecontext has its function return to. */
           span_starts_with(after, "\x48\x89\xdc\x48\x8b\x3c\x24") || finishes_fiber(after);
}

const struct arch arch_x86_64 = {
    X86_PROCESSOR,
    .name = "x86-64",
    .machine = EM_X86_64,
    .word_size = 8,
    .register_count = RIP + 1,
    .pc = RIP,
    .sp = RSP,
    .frame_pointer = RBP,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .code_address_mask = UINT64_MAX,
    .slots = slots,
    .general_registers = "rax rbx rcx rdx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip eflags "
                         "cs ss ds es fs gs",
    .slot_count = COUNT_OF(slots),
    .go = {.g = R14,
           .saves_frame_pointer = true,
           .cgo_g_word = 1,
           .read_access = read_access,
           .crosscall_saved = {{RBX, 3}, {R12, 4}, {R13, 5}, {R14, 6}, {R15, 7}}},
    .thread_pointer_slot = FS_BASE_SLOT,
    .vector_note = NT_FPREGSET,
    .first_vector = XMM0,
    .relative_relocation = R_X86_64_RELATIVE,
    .vector_count = 16,
    .signal_frames = signal_frames,
    .signal_frame_count = COUNT_OF(signal_frames),
    .context_registers = context_registers,
    .context_word_count = COUNT_OF(context_registers),
    .trap_words = {.address = SC_CR2,
                   .number = SC_TRAPNO,
                   .error = SC_ERR,
                   .flags = SC_EFLAGS,
                   .mask = SC_OLDMASK},
    .system_call = {(const uint8_t *)"\x0f\x05", 2},
    .system_call_arguments = {RDI, RSI, RDX, R10},
    .system_call_number = RAX,
    .system_call_slot = 15,
    .futex_calls = {202, 202},
    .restart_call = 219,
    .system_call_result = RAX,
    .read_suspect = read_suspect,
    .starts_stack = starts_stack,
    .run_instruction = run_instruction,
    .run_getter = x86_64_run_getter,
};
