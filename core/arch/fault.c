/* The opcodes are those of Intel's manual, volume 2, appendix A. */
#include "core/arch/fault.h"

#include "core/arch/x86_fields.h"

enum use { USES_NO_MEMORY, USES_STACK, READS_OPERAND, WRITES_OPERAND, USES_OPERAND, USES_UNKNOWN };

/* The first four rows have add, or, adc, sbb, and, sub, xor and cmp, each in six forms. */
static bool is_arithmetic(uint8_t opcode)
{
    return opcode < 0x40 && opcode % 8 < 6;
}

static enum use use_of_operand(const struct x86_fields *fields, enum use if_memory)
{
    return fields->mod == 3 ? USES_NO_MEMORY : if_memory;
}

static enum use use_in_first_map(const struct x86_fields *fields)
{
    enum { CMP = 7 };
    const uint8_t opcode = fields->opcode;
    if (is_arithmetic(opcode) && opcode % 8 >= 4)
        return USES_NO_MEMORY;
    if (is_arithmetic(opcode))
        return use_of_operand(fields,
                              opcode % 8 >= 2 || opcode / 8 == CMP ? READS_OPERAND : USES_OPERAND);
    switch (opcode) {
    case 0x50 ... 0x5f: /* push, pop, ret and call */
    case 0x68:
    case 0x6a:
    case 0xc3:
    case 0xe8:
        return USES_STACK;
    case 0x70 ... 0x7f: /* jumps, lea, nop, extensions and constants */
    case 0x8d:
    case 0x90 ... 0x99:
    case 0xa8 ... 0xa9:
    case 0xb0 ... 0xbf:
    case 0xe9:
    case 0xeb:
        return USES_NO_MEMORY;
    case 0x63: /* movsxd, imul, test and loads */
    case 0x69:
    case 0x6b:
    case 0x84 ... 0x85:
    case 0x8a ... 0x8b:
        return use_of_operand(fields, READS_OPERAND);
    case 0x88 ... 0x89: /* stores */
    case 0xc6 ... 0xc7:
        return use_of_operand(fields, WRITES_OPERAND);
    case 0x80 ... 0x83:
        return use_of_operand(fields, fields->reg % 8 == CMP ? READS_OPERAND : USES_OPERAND);
    case 0x86 ... 0x87: /* xchg, shifts, and the group of not, neg, mul and div */
    case 0xc0 ... 0xc1:
    case 0xd0 ... 0xd3:
    case 0xf6 ... 0xf7:
        return use_of_operand(fields, USES_OPERAND);
    default:
        return USES_UNKNOWN;
    }
}

static enum use use_in_second_map(const struct x86_fields *fields)
{
    switch (fields->opcode) {
    case 0x1f: /* nop and jumps */
    case 0x80 ... 0x8f:
        return USES_NO_MEMORY;
    case 0x40 ... 0x4f: /* cmov, imul, movzx and movsx */
    case 0xaf:
    case 0xb6 ... 0xb7:
    case 0xbe ... 0xbf:
        return use_of_operand(fields, READS_OPERAND);
    case 0x10 ... 0x17: /* vectors but for maskmov, and setcc */
    case 0x28 ... 0x2f:
    case 0x50 ... 0x76:
    case 0x7e ... 0x7f:
    case 0x90 ... 0x9f:
    case 0xc2 ... 0xc6:
    case 0xd0 ... 0xf6:
    case 0xf8 ... 0xfe:
        return use_of_operand(fields, USES_OPERAND);
    default:
        return USES_UNKNOWN;
    }
}

static bool is_near(uint64_t address, uint64_t other)
{
    enum { WIDEST_ACCESS = 64 };
    return address - other + WIDEST_ACCESS <= UINT64_C(2) * WIDEST_ACCESS;
}

/* Only an operand at a constant distance from sp or the pc is known. */
static bool operand_may_be_at(const struct x86_fields *fields, uint8_t word_size,
                              const struct reported_fault *fault)
{
    const uint64_t distance = (uint64_t)fields->displacement;
    if (fields->has_address_prefix)
        return true;
    if (word_size == 8 && !fields->mod && fields->rm % 8 == X86_BP)
        return is_near(fault->address, fault->pc + fields->length + distance);
    const bool is_from_sp = fields->rm % 8 == X86_SP && fields->sib % 64 == X86_SP * 8 + X86_SP &&
                            !(fields->rex & (REX_B | REX_X));
    return !is_from_sp || is_near(fault->address, truncate_to(fault->sp + distance, word_size));
}

static bool is_division(const struct x86_fields *fields)
{
    enum { DIV = 6 };
    return !fields->map && !fields->vector && (fields->opcode | 1) == 0xf7 &&
           fields->reg % 8 >= DIV;
}

bool instruction_may_fault(const struct arch *arch, struct span code,
                           const struct reported_fault *fault)
{
    struct x86_fields fields;
    if ((arch != &arch_x86_64 && arch != &arch_i386) ||
        !x86_read_fields(code, arch->word_size, &fields))
        return true;
    if (fault->kind == REPORTED_DIVISION)
        return is_division(&fields);
    if (fields.vector || fields.map > 1)
        return true;
    const enum use use = fields.map ? use_in_second_map(&fields) : use_in_first_map(&fields);
    if (use == USES_NO_MEMORY)
        return false;
    if (use == USES_UNKNOWN || fault->kind == REPORTED_PROTECTION)
        return true;
    /* A call or a return may also fault on the shadow stack, which lies among other mappings. */
    if (use == USES_STACK)
        return is_near(fault->address, fault->sp) ||
               ((fields.opcode == 0xe8 || fields.opcode == 0xc3) && fault->address > UINT32_MAX);
    if (use == (fault->kind == REPORTED_WRITE ? READS_OPERAND : WRITES_OPERAND))
        return false;
    return operand_may_be_at(&fields, arch->word_size, fault);
}

/* By the top level of Arm's manual, section C4.1. Authenticating a pointer can fault. */
static bool is_plain_aarch64(uint32_t word)
{
    const bool has_constant = (word >> 26 & 7) == 4, has_registers = (word >> 25 & 7) == 5;
    const bool may_authenticate = (word & 0x5fff0000) == 0x5ac10000;
    const bool is_direct_branch = (word >> 26 & 7) == 5 && (word >> 29) != 6;
    return has_constant || (has_registers && !may_authenticate) || is_direct_branch;
}

/* A lock needs memory, and so does lea. Beside mov lie xbegin and xabort, which few processors
 * have. */
static bool may_be_illegal(const struct x86_fields *fields)
{
    enum { LEA = 0x8d, MOV_CONSTANT = 0xc7 };
    if (fields->has_lock_prefix)
        return true;
    return !fields->map && ((fields->opcode == LEA && fields->mod == 3) ||
                            ((fields->opcode | 1) == MOV_CONSTANT && fields->reg % 8));
}

bool instruction_never_faults(const struct arch *arch, struct span code)
{
    struct cursor in = cursor_over(code);
    struct x86_fields fields;
    if (arch == &arch_aarch64)
        return is_plain_aarch64(cursor_u32(&in));
    if ((arch != &arch_x86_64 && arch != &arch_i386) ||
        !x86_read_fields(code, arch->word_size, &fields) || fields.vector || fields.map > 1 ||
        may_be_illegal(&fields))
        return false;
    if (!fields.map)
        return use_in_first_map(&fields) == USES_NO_MEMORY && !is_division(&fields);
    /* The others are vectors', and may raise exceptions of floating point. */
    const uint8_t opcode = fields.opcode;
    const bool is_integer = opcode == 0x1f || opcode / 16 == 4 || (opcode >= 0x80 && opcode < 0xc0);
    return is_integer && use_in_second_map(&fields) == USES_NO_MEMORY;
}
