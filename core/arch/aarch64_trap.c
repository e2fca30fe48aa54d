/* Why a handler was called, when the kernel wrote no siginfo.
 *
 * The kernel's setup_sigframe stores the address and the syndrome (ESR) of the thread's last fault,
 * however old, and qemu-user stores the address alone. So they count only if the interrupted
 * instruction makes that very access. Encodings are from the Arm Architecture Reference Manual. */
#include <elf.h>
#include <signal.h>

#include "core/arch/aarch64_code.h"

/* asm/sigcontext.h */
enum { RECORDS_OFFSET = 288, ESR_RECORD = 0x45535201 };
enum { CLASS_DATA_ABORT = 0x24, STATUS_TAG_CHECK = 0x11, STATUS_ALIGNMENT = 0x21 };
enum { ZERO_REGISTER = 31, LONGEST_TRANSFER = 64, LARGEST_ZEROED_BLOCK = 2048 };

struct access {
    uint64_t address, size;
    bool is_write;
};

/* 0 if the context has no esr_context. */
static uint64_t find_syndrome(struct span context)
{
    struct span rest = span_slice(context, RECORDS_OFFSET, UINT64_MAX);
    for (uint64_t size; (size = span_element(rest, 1, 4));
         rest = span_slice(rest, size, UINT64_MAX))
        if (span_element(rest, 0, 4) == ESR_RECORD)
            return span_element(rest, 1, 8);
    return 0;
}

static uint64_t index_of(uint32_t word, const uint64_t *registers, unsigned scale)
{
    const uint32_t regno = a64_field(word, 16, 5);
    uint64_t index = regno == ZERO_REGISTER ? 0 : registers[regno];
    if (!a64_field(word, 13, 1))
        index = a64_field(word, 15, 1) ? (uint64_t)(int32_t)index : (uint32_t)index;
    return index << (a64_field(word, 12, 1) ? scale : 0);
}

/* LDR and STR of every width, and the atomic operations. */
static struct access single_access(uint32_t word, const uint64_t *registers)
{
    enum { ATOMIC = 0, POST_INDEX = 1, BY_REGISTER = 2 };
    const bool is_vector = a64_field(word, 26, 1);
    const unsigned scale = is_vector && a64_field(word, 23, 1) ? 4 : a64_field(word, 30, 2);
    const uint32_t mode = a64_field(word, 10, 2);
    struct access access = {registers[a64_field(word, 5, 5)], 1U << scale,
                            !a64_field(word, 22, is_vector ? 1 : 2)};
    if (a64_field(word, 24, 1))
        access.address += a64_field(word, 10, 12) << scale;
    else if (!a64_field(word, 21, 1))
        access.address += mode == POST_INDEX ? 0 : (uint64_t)a64_signed_field(word, 12, 9);
    else if (mode == BY_REGISTER)
        access.address += index_of(word, registers, scale);
    else
        access.is_write = mode == ATOMIC;
    return access;
}

static struct access pair_access(uint32_t word, const uint64_t *registers)
{
    enum { POST_INDEX = 1 };
    const uint32_t size = a64_field(word, 30, 2);
    const uint64_t width = 4U << (a64_field(word, 26, 1) ? size : size / 2);
    const uint64_t offset =
        a64_field(word, 23, 2) == POST_INDEX ? 0 : (uint64_t)a64_signed_field(word, 15, 7) * width;
    return (struct access){registers[a64_field(word, 5, 5)] + offset, 2 * width,
                           !a64_field(word, 22, 1)};
}

/* Its size is 0 for an instruction that is not decoded. */
static struct access access_of(uint32_t word, const uint64_t *registers)
{
    if ((word & 0x3a000000) == 0x38000000)
        return single_access(word, registers);
    if ((word & 0x3a000000) == 0x28000000)
        return pair_access(word, registers);
    if ((word & 0x3a000000) == 0x08000000) { /* exclusive, ordered, CAS, and LD1 to ST4 */
        const bool is_swap = (word & 0x3fa00000) == 0x08a00000;
        return (struct access){registers[a64_field(word, 5, 5)], LONGEST_TRANSFER,
                               is_swap || !a64_field(word, 22, 1)};
    }
    if ((word & 0xffffffe0) == 0xd50b7420) /* DC ZVA, in memset */
        return (struct access){registers[a64_field(word, 0, 5)] & -(uint64_t)LARGEST_ZEROED_BLOCK,
                               LARGEST_ZEROED_BLOCK, true};
    return (struct access){0};
}

/* Any load or store, those of SVE and SME, or an operation on a cache. */
static bool may_access_memory(uint32_t word)
{
    return (word & 0x0a000000) == 0x08000000 || (word & 0x9a000000) == 0x80000000 ||
           (word & 0xfff80000) == 0xd5080000;
}

static struct trap signal_trap(int32_t number, int32_t code, uint64_t address)
{
    return (struct trap){TRAP_SIGNAL, address, .signal = number, .code = code};
}

/* The signals are those of fault_info, in the kernel's arch/arm64/mm/fault.c. */
static struct trap data_abort(uint64_t address, struct access access, uint64_t syndrome)
{
    const uint32_t status = syndrome & 0x3f;
    if (syndrome && a64_field((uint32_t)syndrome, 26, 6) != CLASS_DATA_ABORT)
        return (struct trap){TRAP_OTHER, .address = address};
    if (status == STATUS_ALIGNMENT)
        return signal_trap(SIGBUS, BUS_ADRALN, address);
    if (status == STATUS_TAG_CHECK)
        return signal_trap(SIGSEGV, SEGV_MTESERR, address);
    const bool is_write = syndrome ? syndrome >> 6 & 1 : access.is_write; /* WnR */
    return (struct trap){TRAP_PAGE_FAULT, address, .access = is_write ? PF_W : PF_R};
}

struct trap aarch64_infer_trap(struct span context, struct span code, const uint64_t *registers)
{
    const uint64_t address = span_element(context, 0, 8), pc = registers[A64_PC];
    const uint32_t word = (uint32_t)span_element(code, 0, 4);
    if (pc % 4)
        return signal_trap(SIGBUS, BUS_ADRALN, pc);
    if ((address & arch_aarch64.code_address_mask) == pc)
        return (struct trap){TRAP_PAGE_FAULT, address, .access = PF_X};
    if (!code.size)
        return (struct trap){TRAP_OTHER, .address = address};
    if (word >> 16 == 0) /* UDF */
        return signal_trap(SIGILL, ILL_ILLOPC, pc);
    if ((word & 0xffe0001f) == 0xd4200000) /* BRK */
        return signal_trap(SIGTRAP, TRAP_BRKPT, pc);
    const struct access access = access_of(word, registers);
    if (without_tag(&arch_aarch64, address - access.address) < access.size)
        return data_abort(address, access, find_syndrome(context));
    return (struct trap){TRAP_OTHER, .address = may_access_memory(word) ? address : pc};
}
