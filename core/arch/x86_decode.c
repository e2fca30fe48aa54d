#include "core/arch/x86_code.h"

enum { MAX_LENGTH = 15, SP = 4, BP = 5 };

/* What follows each opcode, sixteen to a row. '.' nothing, 'm' a ModRM operand, 'b' a byte,
 * 'w' a word, 'z' a word or double word, 'B' and 'Z' a ModRM and then those, 'v' an immediate as
 * wide as the register, 'a' an address, 'e' three bytes, 't' a ModRM and for TEST an immediate,
 * 'p' is a prefix, '!' is not handled. */
static const char one_byte_operands[] = "mmmmbz..mmmmbz.!"
                                        "mmmmbz..mmmmbz.."
                                        "mmmmbzp.mmmmbzp."
                                        "mmmmbzp.mmmmbzp."
                                        "................"
                                        "................"
                                        "..!mppppzZbB...."
                                        "bbbbbbbbbbbbbbbb"
                                        "BZBBmmmmmmmmmmmm"
                                        "..........!....."
                                        "aaaa....bz......"
                                        "bbbbbbbbvvvvvvvv"
                                        "BBw.!!BZe.w..b.."
                                        "mmmmbb!.mmmmmmmm"
                                        "bbbbbbbbzz!b...."
                                        "p.pp..tt......mm";
static const char two_byte_operands[] = "mmmm!.....!.!m.!"
                                        "mmmmmmmmmmmmmmmm"
                                        "mmmm!!!!mmmmmmmm"
                                        "......!.!!!!!!!!"
                                        "mmmmmmmmmmmmmmmm"
                                        "mmmmmmmmmmmmmmmm"
                                        "mmmmmmmmmmmmmmmm"
                                        "BBBBmmm.mm!!mmmm"
                                        "zzzzzzzzzzzzzzzz"
                                        "mmmmmmmmmmmmmmmm"
                                        "...mBm!!...mBmmm"
                                        "mmmmmmmmmmBmmmmm"
                                        "mmBmBBBm........"
                                        "mmmmmmmmmmmmmmmm"
                                        "mmmmmmmmmmmmmmmm"
                                        "mmmmmmmmmmmmmmmm";

struct fields {
    uint8_t map, opcode, rex;
    bool short_operand, vector, odd_address;
    uint8_t mod, reg, rm, sib;
    int64_t displacement, immediate;
};

/* VEX and EVEX prefixes carry the opcode map. In 32-bit code these bytes also have other uses. */
static bool read_vector_prefix(struct cursor *in, uint8_t word_size, struct fields *fields)
{
    const uint8_t prefix = fields->opcode;
    struct cursor ahead = *in;
    const uint8_t first = cursor_u8(&ahead);
    if ((prefix != 0xc4 && prefix != 0xc5 && prefix != 0x62) || (word_size == 4 && first < 0xc0))
        return false;
    cursor_skip(in, prefix == 0xc5 ? 1 : prefix == 0xc4 ? 2 : 3);
    fields->map = prefix == 0xc5 ? 1 : first & 7;
    fields->vector = true;
    return true;
}

static void read_opcode(struct cursor *in, uint8_t word_size, struct fields *fields)
{
    while (one_byte_operands[fields->opcode = cursor_u8(in)] == 'p') {
        fields->short_operand |= fields->opcode == 0x66;
        fields->odd_address |=
            fields->opcode == 0x64 || fields->opcode == 0x65 || fields->opcode == 0x67;
    }
    if (word_size == 8 && fields->opcode >> 4 == 4) {
        fields->rex = fields->opcode;
        fields->opcode = cursor_u8(in);
    }
    if (read_vector_prefix(in, word_size, fields)) {
        fields->opcode = cursor_u8(in);
    } else if (fields->opcode == 0x0f) {
        fields->opcode = cursor_u8(in);
        fields->map = fields->opcode == 0x38 ? 2 : fields->opcode == 0x3a ? 3 : 1;
        if (fields->map > 1)
            fields->opcode = cursor_u8(in);
    }
}

static int64_t read_signed(struct cursor *in, uint8_t size)
{
    return sign_extend(cursor_uint(in, size), size);
}

static void read_modrm(struct cursor *in, struct fields *fields)
{
    const uint8_t byte = cursor_u8(in);
    fields->mod = byte >> 6;
    fields->reg = (byte >> 3 & 7) | (fields->rex & 4) << 1;
    fields->rm = (byte & 7) | (fields->rex & 1) << 3;
    uint8_t base = byte & 7;
    if (fields->mod != 3 && base == SP) {
        fields->sib = cursor_u8(in);
        base = fields->sib & 7;
    }
    const bool is_long = fields->mod == 2 || (fields->mod == 0 && base == BP);
    fields->displacement = read_signed(in, is_long ? 4 : fields->mod == 1);
}

static uint8_t immediate_size(char operands, uint8_t word_size, const struct fields *fields)
{
    const uint8_t usual = fields->short_operand && !(fields->rex & 8) ? 2 : 4;
    switch (operands) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return fields->rex & 8 ? 8 : usual;
    case 'a':
        return word_size;
    case 't':
        return fields->reg % 8 > 1 ? 0 : fields->opcode & 1 ? usual : 1;
    default:
        return 0;
    }
}

static struct x86_instruction effect(enum x86_effect effect, int64_t amount)
{
    return (struct x86_instruction){.effect = effect, .reg = -1, .amount = amount};
}

static struct x86_instruction arithmetic_effect(const struct fields *fields)
{
    enum { ADD = 0, SUB = 5, CMP = 7 };
    const uint8_t operation = fields->reg % 8;
    if (fields->mod != 3 || fields->rm != SP || operation == CMP)
        return effect(X86_OTHER, 0);
    if (operation != ADD && operation != SUB)
        return effect(X86_LOSE_STACK, 0);
    return effect(X86_GROW_STACK, operation == SUB ? fields->immediate : -fields->immediate);
}

/* An instruction with two register-or-memory operands; bit 1 of its opcode is the direction. */
static struct x86_instruction move_effect(const struct fields *fields, bool is_move)
{
    const int memory_or_rm = fields->mod == 3 ? fields->rm : -1;
    const int target = fields->opcode & 2 ? fields->reg : memory_or_rm;
    const int source = fields->opcode & 2 ? memory_or_rm : fields->reg;
    if (is_move && target == BP && source == SP)
        return effect(X86_SET_FRAME, 0);
    return effect(target == SP ? X86_LOSE_STACK : X86_OTHER, 0);
}

static struct x86_instruction one_byte_effect(const struct fields *fields)
{
    static const enum x86_effect group_five[8] = {
        [2] = X86_CALL, [4] = X86_JUMP_INDIRECT, [6] = X86_PUSH};
    switch (fields->opcode) {
    case 0x50 ... 0x5f:
        return (struct x86_instruction){
            .effect = fields->opcode & 8 ? X86_POP : X86_PUSH,
            .reg = (int8_t)((fields->opcode & 7) | (fields->rex & 1) << 3)};
    case 0x68:
    case 0x6a:
    case 0x9c:
        return effect(X86_PUSH, 0);
    case 0x8f:
    case 0x9d:
        return effect(X86_POP, 0);
    case 0x81:
    case 0x83:
        return arithmetic_effect(fields);
    case 0x01:
    case 0x03:
    case 0x21:
    case 0x23:
    case 0x29:
    case 0x2b:
    case 0x89:
    case 0x8b:
        return move_effect(fields, fields->opcode > 0x80);
    case 0x8d:
        if (fields->reg != SP)
            return effect(X86_OTHER, 0);
        return effect(fields->rm == SP && fields->sib == 0x24 ? X86_GROW_STACK : X86_LOSE_STACK,
                      -fields->displacement);
    case 0xc8:
        return effect(X86_LOSE_STACK, 0);
    case 0xc9:
        return effect(X86_LEAVE, 0);
    case 0xe8: /* Calling the next instruction is how 32-bit code reads its pc. */
        return effect(fields->immediate ? X86_CALL : X86_PUSH, fields->immediate);
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return effect(X86_BRANCH, fields->immediate);
    case 0xe9:
    case 0xeb:
        return effect(X86_JUMP, fields->immediate);
    case 0xc2:
    case 0xc3:
    case 0xcc:
    case 0xf4:
        return effect(X86_STOP, 0);
    case 0xff:
        return effect(group_five[fields->reg % 8], 0);
    default:
        return effect(X86_OTHER, 0);
    }
}

static struct x86_instruction effect_of(const struct fields *fields)
{
    if (fields->map == 0 && !fields->vector)
        return one_byte_effect(fields);
    if (fields->map != 1 || fields->vector)
        return effect(X86_OTHER, 0);
    if (fields->opcode >> 4 == 8)
        return effect(X86_BRANCH, fields->immediate);
    return effect(fields->opcode == 0x0b ? X86_STOP : X86_OTHER, 0);
}

static char operands_of(const struct fields *fields)
{
    if (fields->map == 0)
        return one_byte_operands[fields->opcode];
    if (fields->map == 1 && (!fields->vector || two_byte_operands[fields->opcode] != '!'))
        return two_byte_operands[fields->opcode];
    return fields->map == 3 ? 'B' : 'm';
}

bool x86_decode(struct span code, uint8_t word_size, struct x86_instruction *out)
{
    struct cursor in = cursor_over(span_slice(code, 0, MAX_LENGTH));
    struct fields fields = {0};
    read_opcode(&in, word_size, &fields);
    const char operands = operands_of(&fields);
    if (strchr("mBZt", operands))
        read_modrm(&in, &fields);
    fields.immediate = read_signed(&in, immediate_size(operands, word_size, &fields));
    if (in.failed || operands == '!' || operands == 'p')
        return false;
    *out = effect_of(&fields);
    out->length = (uint8_t)(in.at - code.data);
    return true;
}

bool x86_ends_in_call(struct span code, uint64_t end_address, uint64_t *target)
{
    /* The direct call first: its last bytes can look like an indirect one. Prefixes do not matter
     * here, so 32- and 64-bit code decode alike. */
    static const uint8_t lengths[] = {5, 2, 3, 4, 6, 7};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const struct span tail = span_slice(code, code.size - lengths[i], lengths[i]);
        struct x86_instruction call;
        /* A direct one may go to the very next byte, as __stack_chk_fail's does. */
        const bool is_direct = lengths[i] == 5 && span_element(tail, 0, 1) == 0xe8;
        if (x86_decode(tail, 4, &call) && (is_direct || call.effect == X86_CALL) &&
            call.length == lengths[i]) {
            *target = is_direct
                          ? end_address +
                                (uint64_t)sign_extend(span_element(span_slice(tail, 1, 4), 0, 4), 4)
                          : 0;
            return true;
        }
    }
    return false;
}

/* The address of a ModRM operand in memory; `relative_to` is for one without a base. */
static uint64_t operand_address(const struct fields *fields, const uint64_t *values,
                                uint64_t relative_to)
{
    const uint64_t displacement = (uint64_t)fields->displacement;
    if (fields->rm % 8 != SP)
        return displacement +
               (!fields->mod && fields->rm % 8 == BP ? relative_to : values[fields->rm]);
    const uint8_t base = (fields->sib & 7) | (fields->rex & 1) << 3;
    const uint8_t index = (fields->sib >> 3 & 7) | (fields->rex & 2) << 2;
    return displacement + (!fields->mod && base % 8 == BP ? 0 : values[base]) +
           (index == SP ? 0 : values[index] << (fields->sib >> 6));
}

/* Then only a divisor of zero can have faulted, which tells it even if the core lacks its page. */
static bool any_quotient_fits(const uint64_t *values, uint8_t size, bool is_signed)
{
    enum { AX = 0, DX = 2 };
    const int64_t low = sign_extend(values[AX], size);
    const int64_t high = sign_extend(size == 1 ? values[AX] >> 8 : values[DX], size);
    const bool is_smallest = low < 0 && !truncate_to((uint64_t)low << 1, size);
    return is_signed ? high == (low < 0 ? -1 : 0) && !is_smallest : !high;
}

struct suspect x86_read_suspect(struct span code, uint8_t word_size, uint64_t address,
                                const uint64_t values[X86_REGISTERS])
{
    enum { CALL = 2, JUMP = 4, DIV = 6 };
    struct cursor in = cursor_over(code);
    struct fields fields = {0};
    read_opcode(&in, word_size, &fields);
    if (fields.map)
        return (struct suspect){.kind = fields.map == 1 && fields.opcode == 0x0b ? SUSPECT_TRAP
                                                                                 : SUSPECT_NONE};
    if (fields.opcode == 0xc3)
        return (struct suspect){SUSPECT_JUMP, values[SP], true, word_size};
    read_modrm(&in, &fields);
    const bool divides = (fields.opcode | 1) == 0xf7 && fields.reg % 8 >= DIV;
    const bool jumps = fields.opcode == 0xff && (fields.reg % 8 == CALL || fields.reg % 8 == JUMP);
    if (in.failed || fields.odd_address || (!divides && !jumps))
        return (struct suspect){.kind = SUSPECT_NONE};

    const uint8_t size = jumps || (fields.rex & 8) ? word_size
                         : fields.opcode == 0xf6   ? 1
                         : fields.short_operand    ? 2
                                                   : 4;
    if (divides && any_quotient_fits(values, size, fields.reg % 8 != DIV))
        return (struct suspect){SUSPECT_DIVISION, .operand = 0};
    const uint64_t next = word_size == 8 ? address + (uint64_t)(in.at - code.data) : 0;
    const bool is_high_byte = size == 1 && !fields.rex && fields.rm >= 4;
    const uint64_t operand =
        fields.mod != 3
            ? truncate_to(operand_address(&fields, values, next), word_size)
            : truncate_to(is_high_byte ? values[fields.rm - 4] >> 8 : values[fields.rm], size);
    return (struct suspect){jumps ? SUSPECT_JUMP : SUSPECT_DIVISION, operand, fields.mod != 3,
                            size};
}
