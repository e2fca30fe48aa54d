/* The operand of an x86 instruction that may have faulted. */
#include "core/arch/x86_code.h"
#include "core/arch/x86_fields.h"

/* The address of a ModRM operand in memory; `relative_to` is for one without a base. */
static uint64_t operand_address(const struct x86_fields *fields, const uint64_t *values,
                                uint64_t relative_to)
{
    const uint64_t displacement = (uint64_t)fields->displacement;
    if (fields->rm % 8 != X86_SP)
        return displacement +
               (!fields->mod && fields->rm % 8 == X86_BP ? relative_to : values[fields->rm]);
    const uint8_t base = (fields->sib & 7) | (fields->rex & REX_B) << 3;
    const uint8_t index = (fields->sib >> 3 & 7) | (fields->rex & REX_X) << 2;
    return displacement + (!fields->mod && base % 8 == X86_BP ? 0 : values[base]) +
           (index == X86_SP ? 0 : values[index] << (fields->sib >> 6));
}

/* Whether the dividend is too small to overflow with any divisor. If so the divisor must have been
 * zero, even if the core lacks the memory that held it. */
static bool any_quotient_fits(const uint64_t *values, uint8_t size, bool is_signed)
{
    enum { AX = 0, DX = 2 };
    const int64_t low = sign_extend(values[AX], size);
    const int64_t high = sign_extend(size == 1 ? values[AX] >> 8 : values[DX], size);
    const bool is_smallest = low < 0 && !truncate_to((uint64_t)low << 1, size);
    return is_signed ? high == (low < 0 ? -1 : 0) && !is_smallest : !high;
}

/* An address is canonical if its bits from 47 up are all the same. */
static bool has_wild_operand(const struct x86_fields *fields, const uint64_t *values, uint64_t next)
{
    const uint64_t address = operand_address(fields, values, next);
    return fields->has_modrm && fields->mod != 3 && !fields->vector &&
           !fields->has_address_prefix && (uint64_t)sign_extend(address, 6) != address;
}

/* LLVM's llvm.ubsantrap is `ud1 CHECK(%eax),%eax`. */
static struct suspect read_trap(const struct x86_fields *fields)
{
    enum { UD2 = 0x0b, UD1 = 0xb9 };
    if (fields->map != 1 || fields->vector || (fields->opcode != UD1 && fields->opcode != UD2))
        return (struct suspect){.kind = SUSPECT_NONE};
    if (fields->opcode == UD1 && fields->mod != 3 && !fields->reg && !fields->rm &&
        (uint64_t)fields->displacement <= UINT8_MAX)
        return (struct suspect){SUSPECT_CHECK, .operand = (uint64_t)fields->displacement};
    return (struct suspect){.kind = SUSPECT_TRAP};
}

struct suspect x86_read_suspect(struct span code, uint8_t word_size, uint64_t address,
                                const uint64_t values[X86_REGISTERS])
{
    enum { CALL = 2, JUMP = 4, DIV = 6 };
    struct x86_fields fields;
    if (!x86_read_fields(code, word_size, &fields))
        return (struct suspect){.kind = SUSPECT_NONE};
    const struct suspect trap = read_trap(&fields);
    if (trap.kind != SUSPECT_NONE)
        return trap;
    if (word_size == 8 && has_wild_operand(&fields, values, address + fields.length))
        return (struct suspect){.kind = SUSPECT_WILD};
    if (fields.map)
        return (struct suspect){.kind = SUSPECT_NONE};
    if (fields.opcode == 0xc3) /* ret */
        return (struct suspect){SUSPECT_JUMP, values[X86_SP], true, word_size};
    const bool divides = (fields.opcode == 0xf6 || fields.opcode == 0xf7) && fields.reg % 8 >= DIV;
    const bool jumps = fields.opcode == 0xff && (fields.reg % 8 == CALL || fields.reg % 8 == JUMP);
    if (fields.has_address_prefix || (!divides && !jumps))
        return (struct suspect){.kind = SUSPECT_NONE};

    const uint8_t size = jumps || (fields.rex & REX_W) ? word_size
                         : fields.opcode == 0xf6       ? 1
                         : fields.short_operand        ? 2
                                                       : 4;
    if (divides && any_quotient_fits(values, size, fields.reg % 8 != DIV))
        return (struct suspect){SUSPECT_DIVISION, .operand = 0};
    const uint64_t next = word_size == 8 ? address + fields.length : 0;
    const bool is_high_byte = size == 1 && !fields.rex && fields.rm >= 4;
    const uint64_t operand =
        fields.mod != 3
            ? truncate_to(operand_address(&fields, values, next), word_size)
            : truncate_to(is_high_byte ? values[fields.rm - 4] >> 8 : values[fields.rm], size);
    return (struct suspect){jumps ? SUSPECT_JUMP : SUSPECT_DIVISION, operand, fields.mod != 3,
                            size};
}
