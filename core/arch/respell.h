/* From Capstone's spelling of an instruction to that of GNU binutils, which gdb prints. */
#pragma once

#include <capstone.h>

#include "core/arch/disassemble.h"

/* Capstone 6's names, for 4 and 5. */
#if CS_NEXT_VERSION < 6
#define CS_ARCH_AARCH64 CS_ARCH_ARM64
#define ARMCC_CondCodes arm_cc
#define ARMCC_HS ARM_CC_HS
#define ARMCC_LO ARM_CC_LO
#endif

/* `name` is the instruction's plain name, without prefixes or a suffix for its size. */
void x86_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                 const char *name, struct buffer *out);
void aarch64_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                     struct buffer *out);

void arm_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                 struct buffer *out);

static inline void append_target(const struct disassembler *disassembler, uint64_t address,
                                 struct buffer *out)
{
    address = truncate_to(address, disassembler->arch->word_size);
    buffer_format(out, "0x%jx", address);
    disassembler->append_name(disassembler->context, address, out);
}

/* Whether the word is in a list that has a space before and after each. */
static inline bool is_listed(const char *word, const char *list)
{
    const size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}
