/* binutils numbers r9 to r12, writes immediates in decimal, and repeats a large one in a comment.
 */
#include <ctype.h>

#include "core/arch/respell.h"

static const char *numbered(const char *word)
{
    static const char *const names[][2] = {
        {"sb", "r9"}, {"sl", "r10"}, {"fp", "r11"}, {"ip", "r12"}};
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

/* binutils says cc and cs for the conditions lo and hs. */
static void append_conditional(const char *text, ARMCC_CondCodes condition, struct buffer *out)
{
    const size_t stem = strcspn(text, ".");
    const char *name = condition == ARMCC_LO ? "cc" : condition == ARMCC_HS ? "cs" : NULL;
    if (name && stem >= 2)
        buffer_format(out, "%.*s%s%s", (int)stem - 2, text, name, text + stem);
    else
        buffer_string(out, text);
}

/* Wide Thumb instructions to which only binutils gives a suffix. */
static bool lacks_suffix(const cs_insn *instruction)
{
    switch (instruction->id) {
    case ARM_INS_AND:
    case ARM_INS_BIC:
    case ARM_INS_EOR:
    case ARM_INS_MUL:
    case ARM_INS_MVN:
    case ARM_INS_ORR:
    case ARM_INS_LDR:
    case ARM_INS_LDRB:
    case ARM_INS_LDRH:
    case ARM_INS_STR:
    case ARM_INS_STRB:
    case ARM_INS_STRH:
        return instruction->size == 4 && !strchr(instruction->mnemonic, '.');
    default:
        return false;
    }
}

void arm_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                 struct buffer *out)
{
    const cs_arm *arm = &instruction->detail->arm;
    const cs_arm_op *last = arm->op_count ? &arm->operands[arm->op_count - 1] : NULL;
    const unsigned id = instruction->id;
    const bool tests = id == ARM_INS_CBZ || id == ARM_INS_CBNZ;
    const bool is_thumb = disassembler->arch == disassembler->arch->thumb;
    if (!is_thumb && strcmp(instruction->mnemonic, "nop") == 0) {
        buffer_string(out, "nop\t{0}");
        return;
    }
    if (id == ARM_INS_IT) {
        buffer_format(out, "%s\t", instruction->mnemonic);
        append_conditional(instruction->op_str, arm->cc, out);
        return;
    }
    if (is_thumb && instruction->size == 4 && (id == ARM_INS_PUSH || id == ARM_INS_POP)) {
        const char *condition = instruction->mnemonic + (id == ARM_INS_PUSH ? 4 : 3);
        buffer_format(out, "%s%.*s%s\tsp!, ", id == ARM_INS_PUSH ? "stmdb" : "ldmia",
                      (int)strcspn(condition, "."), condition, id == ARM_INS_PUSH ? "" : ".w");
        append_operands(instruction->op_str, out);
        return;
    }
    append_conditional(instruction->mnemonic, arm->cc, out);
    buffer_string(out, id == ARM_INS_B && instruction->size == 2 ? ".n"
                       : is_thumb && lacks_suffix(instruction)   ? ".w"
                                                                 : "");
    if (*instruction->op_str)
        buffer_byte(out, '\t');
    if (last && last->type == ARM_OP_IMM &&
        (tests || id == ARM_INS_B || id == ARM_INS_BL || id == ARM_INS_BLX)) {
        buffer_format(out, "%.*s", tests ? 4 : 0, instruction->op_str);
        append_target(disassembler, (uint32_t)last->imm, out);
        return;
    }
    if (id == ARM_INS_SVC && last && !is_thumb) {
        buffer_format(out, "0x%08x", (uint32_t)last->imm);
        return;
    }
    const int64_t immediate =
        append_operands(instruction->op_str + (id == ARM_INS_SVC && last), out);
    if (last && last->type == ARM_OP_MEM && last->mem.base == ARM_REG_PC && !last->mem.index) {
        buffer_string(out, instruction->size == 2 ? "\t@ (" : "\t@ ");
        append_target(disassembler,
                      instruction->address / 4 * 4 + (is_thumb ? 4 : 8) + (uint64_t)immediate, out);
        buffer_string(out, instruction->size == 2 ? ")" : "");
    } else if (last && last->type == ARM_OP_MEM && instruction->size == 2 && !last->mem.index &&
               !immediate) {
        out->size--;
        buffer_string(out, ", #0]");
    } else if (immediate > 32 || immediate < -16) {
        buffer_format(out, "\t@ 0x%x", (uint32_t)immediate);
    }
}
