/* binutils numbers r9 to r12, writes immediates in decimal, and repeats a large one in a comment. */
#include <ctype.h>

#include "core/arch/respell.h"

static const char *numbered(const char *word)
{
    static const char *const names[][2] = {{"sb", "r9"}, {"sl", "r10"}, {"fp", "r11"}, {"ip", "r12"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncmp(word, names[i][0], 2) == 0 && !isalnum((unsigned char)word[2]))
            return names[i][1];
    return NULL;
}

/* Returns the last immediate, or 0. */
static int64_t append_operands(const char *text, struct buffer *out)
{
    int64_t immediate = 0;
    for (const char *at = text; *at;) {
        const char *name = at == text || !isalnum((unsigned char)at[-1]) ? numbered(at) : NULL;
        char *end = NULL;
        const int64_t number = *at == '#' ? strtoll(at + 1, &end, 0) : 0;
        if (name) {
            buffer_string(out, name);
            at += 2;
        } else if (end && end > at + 1 && *end != '.') {
            buffer_format(out, "#%jd", immediate = number);
            at = end;
        } else {
            buffer_byte(out, (uint8_t)*at++);
        }
    }
    return immediate;
}

void arm_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                 struct buffer *out)
{
    const cs_arm *arm = &instruction->detail->arm;
    const cs_arm_op *last = arm->op_count ? &arm->operands[arm->op_count - 1] : NULL;
    const unsigned id = instruction->id;
    const bool tests = id == ARM_INS_CBZ || id == ARM_INS_CBNZ;
    buffer_format(out, "%s%s", instruction->mnemonic,
                  id == ARM_INS_B && instruction->size == 2 ? ".n" : "");
    if (*instruction->op_str)
        buffer_byte(out, '\t');
    if (last && last->type == ARM_OP_IMM &&
        (tests || id == ARM_INS_B || id == ARM_INS_BL || id == ARM_INS_BLX)) {
        buffer_format(out, "%.*s", tests ? 4 : 0, instruction->op_str);
        append_target(disassembler, (uint32_t)last->imm, out);
        return;
    }
    if (id == ARM_INS_SVC && last && disassembler->arch != disassembler->arch->thumb) {
        buffer_format(out, "0x%08x", (uint32_t)last->imm);
        return;
    }
    const int64_t immediate =
        append_operands(instruction->op_str + (id == ARM_INS_SVC && last), out);
    if (last && last->type == ARM_OP_MEM && last->mem.base == ARM_REG_PC && !last->mem.index) {
        const bool is_thumb = disassembler->arch == disassembler->arch->thumb;
        buffer_string(out, instruction->size == 2 ? "\t@ (" : "\t@ ");
        append_target(disassembler,
                      instruction->address / 4 * 4 + (is_thumb ? 4 : 8) + (uint64_t)immediate, out);
        buffer_string(out, instruction->size == 2 ? ")" : "");
    } else if (immediate > 32 || immediate < -16) {
        buffer_format(out, "\t@ 0x%x", (uint32_t)immediate);
    }
}
