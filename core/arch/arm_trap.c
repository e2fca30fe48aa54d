/* Why a handler was called. A context has the address of the thread's last fault, however old, and
 * qemu-user's has none. So it counts only if the interrupted instruction makes that very access. */
#include <elf.h>
#include <signal.h>

#include "core/arch/arm_code.h"

struct access {
    uint32_t address, size; /* the size is 0 for an instruction that is not decoded */
    bool is_write;
};

static struct access with_offset(uint64_t base, uint64_t offset, bool is_indexed, bool adds,
                                 uint32_t size, bool is_load)
{
    return (struct access){(uint32_t)(base + (!is_indexed ? 0
                                              : adds      ? offset
                                                          : -offset)),
                           size, !is_load};
}

/* LDM, STM, VLDR and VSTR, which both sets encode alike. */
static struct access shared_access(uint32_t word, uint64_t base)
{
    const bool adds = bits_of(word, 23, 1), is_load = bits_of(word, 20, 1);
    const uint32_t size = 4 * (uint32_t)__builtin_popcount(word & 0xffff);
    if ((word & 0x0e400000) == 0x08000000)
        return with_offset(base, adds ? 4 * bits_of(word, 24, 1) : size, true, adds, size, is_load);
    if ((word & 0x0f200e00) == 0x0d000a00)
        return with_offset(base, 4 * (uint64_t)(word & 0xff), true, adds, 8, is_load);
    return (struct access){0};
}

static struct access arm_access(uint32_t word, const uint64_t *registers)
{
    const uint64_t base = registers[bits_of(word, 16, 4)], index = registers[word & 0xf];
    const bool is_indexed = bits_of(word, 24, 1), adds = bits_of(word, 23, 1);
    const bool is_load = bits_of(word, 20, 1);
    if (bits_of(word, 25, 3) == 2)
        return with_offset(base, word & 0xfff, is_indexed, adds, 4, is_load);
    if ((word & 0x0e000070) == 0x06000000)
        return with_offset(base, index << bits_of(word, 7, 5), is_indexed, adds, 4, is_load);
    if ((word & 0x0e000090) == 0x90 && bits_of(word, 5, 2)) /* halves, signed bytes and pairs */
        return with_offset(base,
                           bits_of(word, 22, 1) ? bits_of(word, 8, 4) << 4 | (word & 0xf) : index,
                           is_indexed, adds, 8, is_load || bits_of(word, 5, 2) == 2);
    return shared_access(word, base);
}

static struct access narrow_access(uint32_t half, const uint64_t *registers)
{
    const uint64_t base = registers[bits_of(half, 3, 3)], count = bits_of(half, 6, 5);
    const uint32_t kind = half >> 12, size = kind == 6 ? 4 : kind == 7 ? 1 : 2;
    const bool is_load = bits_of(half, 11, 1);
    const uint32_t listed = 4 * (uint32_t)__builtin_popcount(half & (kind == 0xc ? 0xff : 0x1ff));
    if (kind == 5)
        return with_offset(base, registers[count & 7], true, true, 4, bits_of(half, 9, 3) > 2);
    if (kind >= 6 && kind <= 8)
        return with_offset(base, count * size, true, true, size, is_load);
    if (kind == 9)
        return with_offset(registers[ARM_SP], 4 * (uint64_t)(half & 0xff), true, true, 4, is_load);
    if (kind == 0xc)
        return with_offset(registers[bits_of(half, 8, 3)], 0, true, true, listed, is_load);
    if (half >> 9 == 0x5a) /* PUSH */
        return with_offset(registers[ARM_SP], listed, true, false, listed, false);
    return (struct access){0};
}

static struct access wide_access(uint32_t word, const uint64_t *registers)
{
    const uint64_t base = registers[bits_of(word, 16, 4)], byte = word & 0xff;
    const bool is_load = bits_of(word, 20, 1);
    if ((word & 0xfe400000) == 0xe8400000) /* pairs and exclusives */
        return with_offset(base, 4 * byte, bits_of(word, 24, 1), bits_of(word, 23, 1), 8, is_load);
    if (word >> 25 != 0x7c)
        return word >> 28 == 0xe ? shared_access(word, base) : (struct access){0};
    if (bits_of(word, 23, 1))
        return with_offset(base, word & 0xfff, true, true, 4, is_load);
    if (bits_of(word, 11, 1))
        return with_offset(base, byte, bits_of(word, 10, 1), bits_of(word, 9, 1), 4, is_load);
    return with_offset(base, registers[word & 0xf] << bits_of(word, 4, 2), true, true, 4, is_load);
}

/* Only UDF and BKPT need decoding: division never faults. */
struct suspect arm_read_suspect(struct span code, uint64_t address, const uint64_t *registers)
{
    (void)address;
    const uint64_t word = span_element(code, 0, 4), high_byte = word >> 8 & 0xff;
    const bool is_trap = registers[ARM_CPSR] & CPSR_THUMB ? high_byte == 0xde || high_byte == 0xbe
                                                          : (word & 0xfff000f0) == 0xe7f000f0 ||
                                                                (word & 0xfff000f0) == 0xe1200070;
    return (struct suspect){.kind = is_trap ? SUSPECT_TRAP : SUSPECT_NONE};
}

struct trap arm_infer_trap(struct span context, struct span code, const uint64_t *registers)
{
    const uint64_t address = span_element(context, 0, 4), pc = registers[ARM_PC];
    const uint32_t word = (uint32_t)span_element(code, 0, 4), half = word & 0xffff;
    if (address == pc)
        return (struct trap){TRAP_PAGE_FAULT, address, .access = PF_X};
    /* What compilers trap with. The kernel takes some other UDFs for breakpoints. */
    if (registers[ARM_CPSR] & CPSR_THUMB ? half == 0xdeff || half == 0xdefe
                                         : word == 0xe7f000f0 || word == 0xe7ffdefe)
        return (struct trap){TRAP_SIGNAL, pc, .signal = SIGILL, .code = ILL_ILLOPC};
    const struct access access = !code.size                            ? (struct access){0}
                                 : !(registers[ARM_CPSR] & CPSR_THUMB) ? arm_access(word, registers)
                                 : half >> 11 > 0x1c
                                     ? wide_access(half << 16 | word >> 16, registers)
                                     : narrow_access(half, registers);
    if (address - access.address < access.size)
        return (struct trap){TRAP_PAGE_FAULT, address, .access = access.is_write ? PF_W : PF_R};
    return (struct trap){TRAP_OTHER, .address = access.size && !address ? access.address : address};
}
