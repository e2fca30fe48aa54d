/* x86 instructions, in AT&T's syntax and in Intel's. */
#include <ctype.h>

#include "core/arch/respell.h"

struct respelling {
    const struct disassembler *disassembler;
    const cs_insn *instruction;
    const cs_x86 *x86;
    const char *name;
    const cs_x86_op *memory; /* the operand that is in memory, or NULL */
    bool has_register, is_branch;
};

static const char shifts[] = " shl sal shr sar rol ror rcl rcr ";
static const char strings[] = " movsb movsw movsd movsq stosb stosw stosd stosq lodsb lodsw lodsd "
                              "lodsq scasb scasw scasd scasq cmpsb cmpsw cmpsd cmpsq ";

static bool is_string_operation(const struct respelling *r)
{
    return is_listed(r->name, strings) && r->x86->opcode[0] != 0x0f;
}

static bool is_shift_by_one(const struct respelling *r)
{
    return r->x86->opcode[0] == 0xd0 || r->x86->opcode[0] == 0xd1;
}

/* The legacy prefixes that open the instruction. */
static struct span prefixes_of(const struct respelling *r)
{
    static const uint8_t legacy[] = {0x66, 0x67, 0x2e, 0x3e, 0x26, 0x36,
                                     0x64, 0x65, 0xf0, 0xf2, 0xf3};
    size_t count = 0;
    while (count < r->instruction->size &&
           memchr(legacy, r->instruction->bytes[count], sizeof legacy))
        count++;
    return (struct span){r->instruction->bytes, count};
}

/* binutils names the prefixes that have no effect, as in padding and in calls for TLS. */
static void append_idle_prefixes(const struct respelling *r, struct buffer *out)
{
    const struct span prefixes = prefixes_of(r);
    const uint8_t next = (uint8_t)span_element(
        (struct span){r->instruction->bytes, r->instruction->size}, prefixes.size, 1);
    const bool is_wide = r->disassembler->arch->word_size == 8 && (next & 0xf8) == 0x48;
    for (size_t i = 0; i < prefixes.size; i++) {
        const uint8_t byte = prefixes.data[i];
        if (byte == 0x66 && (memchr(prefixes.data + i + 1, 0x66, prefixes.size - i - 1) ||
                             (is_wide && r->x86->opcode[0] != 0x0f)))
            buffer_string(out, "data16 ");
        else if (byte == 0x2e && r->disassembler->arch->word_size == 8)
            buffer_string(out, "cs ");
        else if (byte == 0x3e && r->is_branch && r->x86->opcode[0] == 0xff)
            buffer_string(out, "notrack ");
        else if (byte == 0x67 && r->is_branch && r->x86->opcode[0] == 0xe8)
            buffer_string(out, "addr32 ");
        else if (byte == 0xf3 && r->instruction->id == X86_INS_RET)
            buffer_string(out, "repz ");
    }
    if (is_wide && r->x86->opcode[0] == 0xe8)
        buffer_string(out, "rex.W ");
}

/* Whether the operands tell the size that an AT&T suffix would. */
static bool implies_size(const struct respelling *r)
{
    if (is_listed(r->name, " call jmp ret push pop leave pushf popf "))
        return true;
    if (is_listed(r->name, shifts) ||
        is_listed(r->name, " cvtsi2sd cvtsi2ss vcvtsi2sd vcvtsi2ss crc32 "))
        return !r->memory;
    return r->has_register || !r->memory;
}

static void append_mnemonic(const struct respelling *r, struct buffer *out)
{
    const char *text = r->instruction->mnemonic, *last = strrchr(text, ' ');
    const char *word = last ? last + 1 : text;
    const size_t length = strlen(r->name);
    if (strncmp(text, "repe ", 5) == 0 || strncmp(text, "repne ", 6) == 0)
        buffer_string(out, text[3] == 'e' ? "repz " : "repnz ");
    else if (r->instruction->id != X86_INS_RET && strncmp(text, "notrack", 7) != 0)
        buffer_format(out, "%.*s", (int)(word - text), text);
    if (is_string_operation(r))
        buffer_format(out, "%.*s", !r->disassembler->is_intel && strchr("mc", *word) ? 5 : 4, word);
    else if (is_listed(word, " movd vmovd ") && r->x86->rex & 8)
        buffer_format(out, "%.*sq", (int)strlen(word) - 1, word);
    else if (r->instruction->id == X86_INS_WAIT)
        buffer_string(out, "fwait");
    else if (strncmp(word, r->name, length) == 0 && word[length] && !word[length + 1] &&
             strchr("bwlq", word[length]) && implies_size(r))
        buffer_string(out, r->name);
    else
        buffer_string(out, word);
}

static void append_signed(int64_t number, const char *plus, struct buffer *out)
{
    buffer_format(out, "%s0x%jx", number < 0 ? "-" : plus,
                  number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* A negative immediate is shown as the bits that the operation uses. */
static void append_immediate(const struct respelling *r, const char *text, struct buffer *out)
{
    uint64_t size = r->instruction->id == X86_INS_XABORT ? 1 : r->disassembler->arch->word_size;
    for (size_t i = 0; i < r->x86->op_count; i++)
        if (r->x86->operands[i].type != X86_OP_IMM)
            size = r->x86->operands[i].size;
    const uint64_t number = strtoull(text, NULL, 0);
    buffer_format(out, "0x%jx", *text == '-' ? truncate_to(number, size > 8 ? 1 : size) : number);
}

/* By the ModRM byte: whether there is a displacement, even one of 0. */
static bool has_displacement(const struct respelling *r)
{
    return !is_string_operation(r) && r->memory &&
           (r->x86->modrm >> 6 || r->memory->mem.disp || r->memory->mem.base == X86_REG_INVALID ||
            r->memory->mem.base == X86_REG_RIP);
}

/* 32-bit padding has a SIB byte that names no index. */
static bool has_idle_index(const struct respelling *r)
{
    return r->disassembler->arch->word_size == 4 && r->memory && (r->x86->modrm & 7) == 4 &&
           r->memory->mem.base != X86_REG_ESP;
}

static void append_without_spaces(const char *text, struct buffer *out)
{
    for (; *text; text++)
        if (*text != ' ')
            buffer_byte(out, (uint8_t)*text);
}

static void append_att_memory(const struct respelling *r, const char *text, struct buffer *out)
{
    const char *open = strchr(text, '(');
    const size_t inside = open ? strcspn(open, ")") : 0;
    size_t commas = 0;
    if (!open) {
        buffer_format(out, "0x%jx",
                      truncate_to(strtoull(text, NULL, 0), r->disassembler->arch->word_size));
        return;
    }
    if (has_displacement(r))
        append_signed((int64_t)strtoull(text, NULL, 0), "", out);
    for (size_t i = 0; i < inside; i++) {
        commas += open[i] == ',';
        if (open[i] != ' ')
            buffer_byte(out, (uint8_t)open[i]);
    }
    buffer_string(out, commas == 1 ? ",1" : !commas && has_idle_index(r) ? ",%eiz,1" : "");
    append_without_spaces(open + inside, out);
}

static void append_att_operand(const struct respelling *r, const char *text, struct buffer *out)
{
    if (*text == '*')
        buffer_byte(out, (uint8_t)*text++);
    if (*text == '%' && strlen(text) > 3 && text[3] == ':') {
        buffer_format(out, "%.*s", text[1] == 'c' && r->disassembler->arch->word_size == 8 ? 0 : 4,
                      text);
        text += 4;
    } else if (*text == '(' && is_string_operation(r)) {
        buffer_string(out, strstr(text, "di") ? "%es:" : "%ds:");
    }
    if (*text == '$') {
        buffer_byte(out, '$');
        append_immediate(r, text + 1, out);
    } else if (*text == '%' || *text == '{') {
        append_without_spaces(text, out);
    } else {
        append_att_memory(r, text, out);
    }
}

static void append_intel_address(const struct respelling *r, const char *open, struct buffer *out)
{
    const x86_op_mem *memory = &r->memory->mem;
    buffer_byte(out, '[');
    const char *at = open + 1;
    while (isalpha((unsigned char)*at)) {
        const size_t length = strcspn(at, " ]");
        buffer_format(out, "%s%.*s", at == open + 1 ? "" : "+", (int)length, at);
        at += length + strspn(at + length, " +");
    }
    if (memory->index != X86_REG_INVALID && !strchr(open, '*'))
        buffer_string(out, "*1");
    if (memory->base == X86_REG_RIP)
        buffer_format(out, "+0x%jx", (uint64_t)memory->disp);
    else if (has_displacement(r))
        append_signed(memory->disp, "+", out);
    buffer_string(out, strchr(open, ']') ?: "]");
}

static void append_intel_operand(const struct respelling *r, const char *text, struct buffer *out)
{
    const char *open = strchr(text, '['), *size_end = strstr(text, "ptr ");
    if (!open || !r->memory) {
        if (is_shift_by_one(r) || !(isdigit((unsigned char)*text) || *text == '-'))
            buffer_string(out, text);
        else
            append_immediate(r, text, out);
        return;
    }
    if (strncmp(text, "xword ptr ", 10) == 0) {
        buffer_string(out, "TBYTE");
        text += strlen("xword");
    }
    for (; size_end && text < size_end + 4; text++)
        buffer_byte(out, (uint8_t)toupper((unsigned char)*text));
    const bool is_absolute = isdigit((unsigned char)open[1]) || open[1] == '-';
    if (text == open && (is_absolute || is_string_operation(r)))
        buffer_string(out, strstr(open, "di") ? "es:" : "ds:");
    else if (*text != 'c' || r->disassembler->arch->word_size != 8)
        buffer_format(out, "%.*s", (int)(open - text), text);
    if (is_absolute)
        buffer_format(out, "0x%jx",
                      truncate_to((uint64_t)r->memory->mem.disp, r->disassembler->arch->word_size));
    else
        append_intel_address(r, open, out);
}

static size_t operand_length(const char *text)
{
    size_t length = 0;
    for (bool is_inside = false; text[length] && (is_inside || text[length] != ','); length++)
        is_inside = text[length] == '(' || (is_inside && text[length] != ')');
    return length;
}

/* Capstone leaves out the top of the x87's stack. False if the instruction does not use it. */
static bool append_x87_pair(const struct respelling *r, struct buffer *out)
{
    const uint8_t opcode = r->instruction->bytes[0], modrm = r->instruction->bytes[1];
    const bool is_intel = r->disassembler->is_intel;
    const char *sigil = is_intel ? "" : "%";
    if (r->instruction->size != 2 || (opcode & 0xf8) != 0xd8 || modrm < 0xc0 ||
        is_listed(r->name, " fld fst fstp fxch ffree ffreep fcom fcomp fucom fucomp fnstsw "))
        return false;
    if ((opcode == 0xdc || opcode == 0xde) != is_intel)
        buffer_format(out, "%sst,%sst(%u)", sigil, sigil, modrm & 7U);
    else
        buffer_format(out, "%sst(%u),%sst", sigil, modrm & 7U, sigil);
    return true;
}

static void append_operands(const struct respelling *r, struct buffer *out)
{
    const char *text = r->instruction->op_str;
    if (r->is_branch && r->x86->op_count == 1 && r->x86->operands[0].type == X86_OP_IMM) {
        append_target(r->disassembler, (uint64_t)r->x86->operands[0].imm, out);
        return;
    }
    if (!*text || append_x87_pair(r, out))
        return;
    if (is_shift_by_one(r) && strncmp(text, "$1, ", 4) == 0)
        text += 4;
    while (*text) {
        const size_t length = operand_length(text);
        AUTO_FREE char *operand = string_format("%.*s", (int)length, text);
        (r->disassembler->is_intel ? append_intel_operand : append_att_operand)(r, operand, out);
        text += length + strspn(text + length, ", ");
        buffer_string(out, *text ? "," : "");
    }
    if (r->memory && r->memory->mem.base == X86_REG_RIP) {
        buffer_string(out, "        # ");
        append_target(
            r->disassembler,
            r->instruction->address + r->instruction->size + (uint64_t)r->memory->mem.disp, out);
    }
}

void x86_respell(const struct disassembler *disassembler, const cs_insn *instruction,
                 const char *name, struct buffer *out)
{
    struct respelling r = {disassembler, instruction, &instruction->detail->x86, .name = name};
    r.is_branch = name[0] == 'j' || is_listed(name, " call loop loope loopne xbegin ");
    for (size_t i = 0; i < r.x86->op_count; i++) {
        const cs_x86_op *operand = &r.x86->operands[i];
        r.has_register |= operand->type == X86_OP_REG;
        r.memory = operand->type == X86_OP_MEM ? operand : r.memory;
    }
    if (instruction->size == 2 && memcmp(instruction->bytes, "\x66\x90", 2) == 0) {
        buffer_string(out, disassembler->is_intel ? "xchg   ax,ax" : "xchg   %ax,%ax");
        return;
    }
    /* Capstone 4 takes the index register of some AVX-512 instructions for a vector. */
    if (r.memory && r.memory->mem.index >= X86_REG_XMM0 && r.memory->mem.index <= X86_REG_ZMM31 &&
        !strstr(name, "gather") && !strstr(name, "scatter")) {
        buffer_string(out, "(unknown)");
        return;
    }
    AUTO_BUFFER mnemonic = {0};
    append_idle_prefixes(&r, &mnemonic);
    append_mnemonic(&r, &mnemonic);
    buffer_format(out, instruction->op_str[0] ? "%-6s " : "%s", buffer_text(&mnemonic));
    append_operands(&r, out);
}
