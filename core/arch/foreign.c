/* The slots are those of each processor's elf_gregset_t, in the kernel's asm/elf.h and
 * asm/ptrace.h. The register numbers are its psABI's. */
#include "core/arch/foreign.h"

#include <elf.h>
#include <signal.h>

/* clang-format off */
static const struct foreign_layout
    ppc64 = {8, 48, 32, 1, 1, 65, {{0, 0, 32}, {36, 65, 1}}, .back_chain_link_word = 2},
    ppc = {4, 48, 32, 1, 1, 65, {{0, 0, 32}, {36, 65, 1}}, .back_chain_link_word = 1},
    s390x = {8, 27, 1, 17, 15, 14, {{2, 0, 16}}, .faults_name_page = true},
    s390 = {4, 35, 1, 17, 15, 14, {{2, 0, 16}}, .faults_name_page = true},
    riscv64 = {8, 32, 0, 2, 2, 1, .runs = {{1, 1, 31}}},
    riscv32 = {4, 32, 0, 2, 2, 1, .runs = {{1, 1, 31}}},
    loongarch64 = {8, 45, 33, 3, 3, 1, .runs = {{0, 0, 32}}},
    sparc64 = {8, 36, 33, 14, 14, 0, {{0, 0, 32}}, .signals = SIGNALS_SUNOS},
    sparc = {4, 38, 33, 14, 14, 0, {{0, 0, 32}}, .signals = SIGNALS_SUNOS},
    mips64 = {8, 45, 34, 29, 29, 31, {{0, 0, 32}}, .signals = SIGNALS_MIPS},
    mips = {4, 45, 40, 35, 29, 31, {{6, 0, 32}}, .signals = SIGNALS_MIPS},
    /* Only the registers that a call preserves: rbx, rbp, rsp, and r12 to r15. */
    x32 = {8, 27, 16, 19, 7, 0,
           .runs = {{5, 3, 1}, {4, 6, 1}, {19, 7, 1}, {3, 12, 1}, {2, 13, 1}, {1, 14, 1}, {0, 15, 1}}},
    m68k = {4, 20, 18, 15, 15, 0, {{0, 1, 14}, {14, 0, 1}, {15, 15, 1}}, .is_packed = true},
    aarch64 = {8, 34, 32, 31, 31, 30, .runs = {{0, 0, 32}}},
    arm = {4, 18, 15, 13, 13, 0, .runs = {{0, 0, 16}}},
    alpha = {8, 33, 31, 30, 30, 26, {{0, 0, 31}}, .signals = SIGNALS_SUNOS},
    sh = {4, 23, 16, 15, 15, 17, .runs = {{0, 0, 18}}};

#define FOREIGN(name, machine, word_size, big, layout) \
    {name, machine, word_size, .register_count = 2, .pc = 0, .sp = 1, .thread_pointer_slot = -1, \
     .code_address_mask = (machine) == EM_S390 && (word_size) == 4 ? INT32_MAX : UINT64_MAX, \
     .is_big_endian = (big), .foreign = &(layout)}

static const struct arch architectures[] = {
    FOREIGN("ppc64le", EM_PPC64, 8, false, ppc64),
    FOREIGN("ppc64", EM_PPC64, 8, true, ppc64),
    FOREIGN("ppc", EM_PPC, 4, true, ppc),
    FOREIGN("s390x", EM_S390, 8, true, s390x),
    FOREIGN("s390", EM_S390, 4, true, s390),
    FOREIGN("riscv64", EM_RISCV, 8, false, riscv64),
    FOREIGN("riscv32", EM_RISCV, 4, false, riscv32),
    FOREIGN("loongarch64", EM_LOONGARCH, 8, false, loongarch64),
    FOREIGN("sparc64", EM_SPARCV9, 8, true, sparc64),
    FOREIGN("sparc", EM_SPARC, 4, true, sparc),
    FOREIGN("mips64el", EM_MIPS, 8, false, mips64),
    FOREIGN("mips64", EM_MIPS, 8, true, mips64),
    FOREIGN("mipsel", EM_MIPS, 4, false, mips),
    FOREIGN("mips", EM_MIPS, 4, true, mips),
    FOREIGN("x32", EM_X86_64, 4, false, x32),
    FOREIGN("m68k", EM_68K, 4, true, m68k),
    FOREIGN("aarch64_be", EM_AARCH64, 8, true, aarch64),
    FOREIGN("armeb", EM_ARM, 4, true, arm),
    FOREIGN("alpha", EM_ALPHA, 8, false, alpha),
    FOREIGN("sh", EM_SH, 4, false, sh),
};
/* clang-format on */

const struct arch *foreign_arch_find(uint16_t machine, uint8_t word_size, bool is_big_endian)
{
    for (const struct arch *arch = architectures; arch < architectures + COUNT_OF(architectures);
         arch++)
        if (arch->machine == machine && arch->word_size == word_size &&
            arch->is_big_endian == is_big_endian)
            return arch;
    return NULL;
}

const struct arch *foreign_arch_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (strcmp(architectures[i].name, name) == 0)
            return &architectures[i];
    return NULL;
}

uint64_t foreign_slot(const struct arch *arch, struct span registers, unsigned slot)
{
    const uint8_t size = arch->foreign->slot_size;
    return in_byte_order(span_element(registers, slot, size), size, arch->is_big_endian);
}

/* From the kernel's asm/signal.h for SPARC, Alpha and MIPS. */
int32_t generic_signal(const struct arch *arch, int32_t number)
{
    if (!arch->foreign || arch->foreign->signals == SIGNALS_GENERIC)
        return number;
    const bool is_mips = arch->foreign->signals == SIGNALS_MIPS;
    switch (number) {
    case 7:
        return SIGNAL_EMULATOR_TRAP;
    case 10:
        return SIGBUS;
    case 12:
        return SIGSYS;
    case 17:
        return is_mips ? SIGUSR2 : SIGSTOP;
    case 23:
        return is_mips ? SIGSTOP : SIGIO;
    case 30:
        return is_mips ? SIGXCPU : SIGUSR1;
    case 31:
        return is_mips ? SIGXFSZ : SIGUSR2;
    default:
        return number;
    }
}
