#include "core/arch/relocation.h"

#include <elf.h>

/* From each processor's ELF supplement. The offset of a thread-local variable is left alone. */
static const struct relocation_kind kinds[] = {
    {EM_X86_64, R_X86_64_NONE, 0, false},
    {EM_X86_64, R_X86_64_64, 8, false},
    {EM_X86_64, R_X86_64_32, 4, false},
    {EM_X86_64, R_X86_64_32S, 4, false},
    {EM_X86_64, R_X86_64_PC32, 4, true},
    {EM_X86_64, R_X86_64_PC64, 8, true},
    {EM_X86_64, R_X86_64_DTPOFF32, 0, false},
    {EM_X86_64, R_X86_64_DTPOFF64, 0, false},
    {EM_386, R_386_NONE, 0, false},
    {EM_386, R_386_32, 4, false},
    {EM_386, R_386_PC32, 4, true},
    {EM_386, R_386_TLS_LDO_32, 0, false},
    {EM_ARM, R_ARM_NONE, 0, false},
    {EM_ARM, R_ARM_ABS32, 4, false},
    {EM_ARM, R_ARM_REL32, 4, true},
    {EM_ARM, R_ARM_TLS_LDO32, 0, false},
    {EM_AARCH64, R_AARCH64_NONE, 0, false},
    {EM_AARCH64, R_AARCH64_ABS64, 8, false},
    {EM_AARCH64, R_AARCH64_ABS32, 4, false},
    {EM_AARCH64, R_AARCH64_PREL64, 8, true},
    {EM_AARCH64, R_AARCH64_PREL32, 4, true},
};

const struct relocation_kind *relocation_kind_of(const struct arch *arch, uint64_t type)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].machine == arch->machine && kinds[i].type == type)
            return &kinds[i];
    return NULL;
}
