#include "dwarf/cfi/exidx.h"

#include "core/arch/arm_code.h"

enum { ENTRY_SIZE = 8, CANNOT_UNWIND = 1, FINISH = 0xb0 };

/* Unwinding instructions are packed into words, from the top byte down. */
struct opcodes {
    struct span words;
    size_t next, end;
    bool failed;
};

static uint8_t next_byte(struct opcodes *in)
{
    struct cursor byte = cursor_at(in->words, in->next ^ 3);
    const uint8_t value = cursor_u8(&byte);
    in->failed |= in->next++ >= in->end || byte.failed;
    return value;
}

static uint64_t prel31(uint64_t word, uint64_t place)
{
    return (uint32_t)(place + (uint64_t)signed_bits((uint32_t)word, 31));
}

/* The row's CFA is the virtual sp. Until the end, offsets count from its register. */
static bool pop(struct cfi_row *row, uint32_t list)
{
    for (unsigned regno = 0; regno <= ARM_PC; regno++)
        if (list >> regno & 1) {
            row->registers[regno] = (struct rule){RULE_OFFSET, .offset = row->cfa.offset};
            row->cfa.offset += 4;
        }
    if (list >> ARM_PC)
        row->return_column = ARM_PC;
    return list;
}

static bool set_base(struct cfi_row *row, uint8_t regno)
{
    for (unsigned each = 0; each <= ARM_PC; each++)
        if (row->registers[each].kind != RULE_UNSPECIFIED)
            return false; /* a row has only one base */
    row->cfa = (struct rule){RULE_REGISTER, regno, .offset = 0};
    return regno != ARM_SP && regno != ARM_PC;
}

static int64_t long_increment(struct opcodes *in)
{
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && !in->failed; shift += 7) {
        byte = next_byte(in);
        in->failed |= shift > 21;
        value |= (byte & 0x7f) << shift;
    }
    return 0x204 + 4 * (int64_t)value;
}

/* What an instruction that restores no core register adds to sp; 0 for a reserved one. */
static int64_t increment(uint8_t opcode, struct opcodes *in)
{
    if (opcode < 0x80)
        return ((int64_t)(opcode & 0x3f) + 1) * (opcode & 0x40 ? -4 : 4);
    if (opcode == 0xb2)
        return long_increment(in);
    if (opcode == 0xc7) /* iWMMXt's control registers */
        return 4 * (int64_t)__builtin_popcount(next_byte(in));
    const int64_t format_word = opcode < 0xc0 ? 4 : 0; /* of FSTMFDX */
    if (opcode == 0xb3 || opcode == 0xc6 || opcode == 0xc8 || opcode == 0xc9)
        return 8 * ((int64_t)(next_byte(in) & 0xf) + 1) + format_word;
    if ((opcode >= 0xb8 && opcode < 0xc6) || opcode >> 3 == 0x1a)
        return 8 * ((int64_t)(opcode & 7) + 1) + format_word;
    return 0;
}

/* EHABI, "Frame unwinding instructions". */
static bool run_opcode(uint8_t opcode, struct opcodes *in, struct cfi_row *row)
{
    if (opcode >> 4 == 0x8)
        return pop(row, (opcode & 0xfU) << 12 | (uint32_t)next_byte(in) << 4);
    if (opcode >> 4 == 0x9)
        return set_base(row, opcode & 0xf);
    if (opcode >> 4 == 0xa)
        return pop(row, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8 ? 1U << ARM_LR : 0));
    if (opcode == 0xb1) {
        const uint8_t list = next_byte(in);
        return list < 0x10 && pop(row, list);
    }
    const int64_t added = increment(opcode, in);
    row->cfa.offset += added;
    return added;
}

static bool run_opcodes(struct opcodes *in, struct cfi_row *row)
{
    for (uint8_t opcode; in->next < in->end && (opcode = next_byte(in)) != FINISH;)
        if (!run_opcode(opcode, in, row) || in->failed)
            return false;
    for (unsigned regno = 0; regno <= ARM_PC; regno++)
        if (row->registers[regno].kind == RULE_OFFSET)
            row->registers[regno].offset -= row->cfa.offset;
    return true;
}

/* The compact model has three personality routines. gcc's and LLVM's own follow the routine's
 * address with a count of further words, and the same instructions. */
static struct opcodes opcodes_of(struct span words)
{
    const uint64_t first = span_element(words, 0, 4);
    if (!(first >> 31))
        return (struct opcodes){words, 5, .end = 8 + 4 * (span_element(words, 1, 4) >> 24)};
    if (first >> 24 == 0x80)
        return (struct opcodes){words, 1, .end = 4};
    return (struct opcodes){words, 2, 4 + 4 * (first >> 16 & 0xff), .failed = first >> 24 > 0x82};
}

static uint64_t entry_start(struct span table, uint64_t table_address, size_t index)
{
    return prel31(span_element(table, 2 * index, 4), table_address + index * ENTRY_SIZE);
}

bool exidx_row_at(const struct elf_file *elf, uint64_t address, struct cfi_row *out)
{
    const struct segment *segment = segments_find(&elf->segments, PT_ARM_EXIDX);
    if (!segment || elf->is_debug_only)
        return false;
    const struct span table =
        span_slice(elf_bytes_at(elf, segment->address), 0, segment->file_size);
    size_t low = 0, high = table.size / ENTRY_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (entry_start(table, segment->address, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    const uint64_t offset = low * ENTRY_SIZE - 4, word = span_element(table, offset / 4, 4);
    if (word == CANNOT_UNWIND)
        return false;
    struct opcodes in =
        opcodes_of(word >> 31 ? span_slice(table, offset, 4)
                              : elf_bytes_at(elf, prel31(word, segment->address + offset)));
    *out = (struct cfi_row){.cfa = {RULE_REGISTER, ARM_SP, .offset = 0}, .return_column = ARM_LR};
    const bool is_usable = run_opcodes(&in, out);
    if (in.failed)
        elf_damage(elf, ".ARM.exidx", offset, "an entry is malformed", "unwound without it");
    return is_usable && !in.failed;
}
