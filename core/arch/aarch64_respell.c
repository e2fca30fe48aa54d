/* AArch64 instructions. */
#include "core/arch/respell.h"

/* Their last operand is an address. */
static bool has_target(const cs_insn *instruction)
{
    const char *name = instruction->mnemonic;
    return strncmp(name, "b.", 2) == 0 || is_listed(name, " b bl cbz cbnz tbz tbnz adr adrp ") ||
           (is_listed(name, " ldr ldrsw prfm ") && !strchr(instruction->op_str, '['));
}

/* Offsets, shifts and numbers of bits are decimal. Other immediates are hexadecimal. */
static bool is_decimal(const cs_insn *instruction, const char *at)
{
    return strchr(instruction->op_str, '[') || (at - instruction->op_str > 1 && at[-2] != ',') ||
           is_listed(instruction->mnemonic,
                     " lsl lsr asr ror tbz tbnz ubfx sbfx ubfiz sbfiz bfi bfxil extr ext shl ushr "
                     "sshr shrn cmeq cmge cmgt cmle cmlt ");
}

static void append_operands(const struct disassembler *disassembler, const cs_insn *instruction,
                            struct buffer *out)
{
    for (const char *at = instruction->op_str; *at;) {
        char *end = NULL;
        const uint64_t number = *at == '#' ? strtoull(at + 1, &end, 0) : 0;
        if (!end || end == at + 1 || *end == '.') {
            buffer_byte(out, (uint8_t)*at++);
            continue;
        }
        if (!*end && has_target(instruction))
            append_target(disassembler, number, out);
        else if (is_decimal(instruction, at))
            buffer_format(out, "#%jd", (int64_t)number);
        else
            buffer_format(out, "#0x%jx", number);
        at = end;
    }
}

/* MOVZ and MOVN are shown as the value that they load (Arm ARM, "Move wide (immediate)"). */
static bool append_move(const cs_insn *instruction, struct buffer *out)
{
    const uint32_t word = (uint32_t)span_element((struct span){instruction->bytes, 4}, 0, 4);
    const bool is_wide_move = (word & 0x3f800000) == 0x12800000;
    const char *immediate = strchr(instruction->op_str, '#');
    const bool is_mask = (word & 0x7f8003e0) == 0x320003e0; /* ORR with the zero register */
    if (!immediate || !(is_wide_move || is_mask))
        return false;
    const uint64_t size = word >> 31 ? 8 : 4;
    const uint64_t shifted = (uint64_t)(word >> 5 & 0xffff) << 16 * (word >> 21 & 3);
    const uint64_t value = truncate_to(is_mask          ? strtoull(immediate + 1, NULL, 0)
                                       : word >> 30 & 1 ? shifted
                                                        : ~shifted,
                                       size);
    buffer_format(out, "mov\t%.*s, #0x%-20jx\t// #%jd", (int)strcspn(instruction->op_str, ","),
                  instruction->op_str, value, sign_extend(value, size));
    return true;
}

/* A condition's other names, most of them SVE's. */
static const struct condition {
    const char *capstone, *name, *others[3];
} conditions[] = {
    {"eq", "eq", {"none"}},        {"ne", "ne", {"any"}},
    {"hs", "cs", {"hs", "nlast"}}, {"lo", "cc", {"lo", "ul", "last"}},
    {"mi", "mi", {"first"}},       {"pl", "pl", {"nfrst"}},
    {"hi", "hi", {"pmore"}},       {"ls", "ls", {"plast"}},
    {"ge", "ge", {"tcont"}},       {"lt", "lt", {"tstop"}},
};

static const struct condition *find_condition(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (strcmp(conditions[i].capstone, text) == 0)
            return &conditions[i];
    return NULL;
}

static void append_other_names(const struct condition *condition, const char *prefix,
                               struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(condition->others) && condition->others[i]; i++)
        buffer_format(out, "%s%s%s", i ? ", " : "", prefix, condition->others[i]);
}

void aarch64_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                     struct buffer *out)
{
    const char *name = instruction->mnemonic, *last = strrchr(instruction->op_str, ' ');
    const struct condition *branch = strncmp(name, "b.", 2) == 0 ? find_condition(name + 2) : NULL;
    const struct condition *operand = last ? find_condition(last + 1) : NULL;
    if (append_move(instruction, out))
        return;
    buffer_format(out, "%s%s%s", branch ? "b." : "", branch ? branch->name : name,
                  instruction->op_str[0] ? "\t" : "");
    append_operands(disassembler, instruction, out);
    if (branch) {
        buffer_string(out, "  // ");
        append_other_names(branch, "b.", out);
    } else if (operand) {
        out->size -= strlen(operand->capstone);
        buffer_format(out, "%s\t// %s = ", operand->name, operand->name);
        append_other_names(operand, "", out);
    }
}
