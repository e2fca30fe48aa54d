/* The effects of x86-64 instructions, by the opcode maps of Intel's manual (volume 2, appendix A).
 */
#include "core/arch/effects.h"
#include "core/arch/x86_fields.h"

enum { AX, CX, DX, BX, SP, BP, SI, DI, R11 = 11, ALL_REGISTERS = 0xffff };

struct decoding {
    struct x86_fields fields;
    uint64_t next; /* the address of the next instruction */
    uint8_t size;  /* of an operand, unless that is a byte */
    uint8_t first_byte;
    struct effects effects;
};

static int8_t regno_of(unsigned number)
{
    static const int8_t first_eight[] = {0, 2, 1, 3, 7, 6, 4, 5};
    return (int8_t)(number < COUNT_OF(first_eight) ? first_eight[number] : (int)number);
}

static struct scaled_register scaled(unsigned number, int32_t factor)
{
    return (struct scaled_register){regno_of(number), 8, false, factor};
}

static struct register_sum plus(unsigned number, int64_t offset)
{
    return (struct register_sum){scaled(number, 1), .offset = (uint64_t)offset};
}

static struct register_sum memory_operand(const struct decoding *in)
{
    const struct x86_fields *fields = &in->fields;
    struct register_sum sum = {.offset = (uint64_t)fields->displacement};
    if (fields->rm % 8 != SP) {
        if (!fields->mod && fields->rm % 8 == BP)
            sum.offset += in->next;
        else
            sum.base = scaled(fields->rm, 1);
        return sum;
    }
    const unsigned base = (fields->sib & 7) | (fields->rex & REX_B) << 3;
    const unsigned index = (fields->sib >> 3 & 7) | (fields->rex & REX_X) << 2;
    if (fields->mod || base % 8 != BP)
        sum.base = scaled(base, 1);
    if (index != SP)
        sum.index = scaled(index, 1 << (fields->sib >> 6));
    return sum;
}

static bool is_in_memory(const struct decoding *in)
{
    return in->fields.has_modrm && in->fields.mod != 3;
}

/* Without a REX prefix, the byte registers 4 to 7 are ah, ch, dh and bh. */
static bool is_high_byte(const struct decoding *in, unsigned number, uint8_t size)
{
    return size == 1 && !in->fields.rex && number >= 4;
}

static void overwrite(struct decoding *in, unsigned number, uint8_t size)
{
    in->effects.written |= 1U << regno_of(is_high_byte(in, number, size) ? number - 4 : number);
}

static void set(struct decoding *in, unsigned number, uint8_t size, struct register_sum sum)
{
    if (size < 4)
        overwrite(in, number, size);
    else
        add_effect(&in->effects, (struct effect){EFFECT_SET, regno_of(number), size, false, sum});
}

/* An address in the fs or gs segment is not described. */
static void access_operand(struct decoding *in, struct effect effect)
{
    if (is_in_memory(in) && !in->fields.has_address_prefix) {
        effect.sum = memory_operand(in);
        add_effect(&in->effects, effect);
    } else if (effect.kind != EFFECT_STORE && effect.regno >= 0) {
        in->effects.written |= 1U << effect.regno;
    }
}

static void read_operand(struct decoding *in, uint8_t size)
{
    access_operand(in, (struct effect){EFFECT_LOAD, NO_REGISTER, .size = size});
}

static void write_operand(struct decoding *in, uint8_t size)
{
    if (is_in_memory(in))
        access_operand(in, (struct effect){EFFECT_STORE, NO_REGISTER, .size = size});
    else
        overwrite(in, in->fields.rm, size);
}

/* The register that ModRM names gets something that depends on the other operand. */
static void compute(struct decoding *in, uint8_t size)
{
    read_operand(in, size);
    overwrite(in, in->fields.reg, size);
}

static void copy_operand(struct decoding *in, int8_t regno, uint8_t size, bool is_signed)
{
    if (is_in_memory(in) || is_high_byte(in, in->fields.rm, size))
        access_operand(in, (struct effect){EFFECT_LOAD, regno, size, .is_signed = is_signed});
    else
        add_effect(&in->effects,
                   (struct effect){EFFECT_SET, regno, size, is_signed, plus(in->fields.rm, 0)});
}

enum arithmetic { ADD, AND = 4, SUB, XOR, CMP };

static void read_arithmetic(struct decoding *in, uint8_t size)
{
    const struct x86_fields *fields = &in->fields;
    const enum arithmetic operation = fields->opcode >> 3;
    const bool to_register = fields->opcode & 2;
    const unsigned target = to_register ? fields->reg : fields->rm;
    const unsigned source = to_register ? fields->rm : fields->reg;
    if (operation == CMP)
        read_operand(in, size);
    else if (!fields->has_modrm && (operation == ADD || operation == SUB))
        set(in, AX, size, plus(AX, operation == ADD ? fields->immediate : -fields->immediate));
    else if (!fields->has_modrm)
        overwrite(in, AX, size);
    else if (is_in_memory(in) && !to_register)
        write_operand(in, size);
    else if (is_in_memory(in) && operation == ADD && size == 8)
        access_operand(in, (struct effect){EFFECT_ADD_FROM, regno_of(target), .size = size});
    else if (is_in_memory(in))
        compute(in, size);
    else if (operation == XOR && target == source)
        set(in, target, size, (struct register_sum){0});
    else if (operation == ADD || operation == SUB)
        set(in, target, size,
            (struct register_sum){scaled(target, 1), scaled(source, operation == ADD ? 1 : -1), 0});
    else
        overwrite(in, target, size);
}

static void read_arithmetic_with_constant(struct decoding *in, uint8_t size)
{
    enum { LARGEST_ALIGNMENT = 128 };
    const enum arithmetic operation = in->fields.reg % 8;
    const int64_t constant = in->fields.immediate;
    const unsigned target = in->fields.rm;
    if (operation == CMP)
        read_operand(in, size);
    else if (!is_in_memory(in) && (operation == ADD || operation == SUB))
        set(in, target, size, plus(target, operation == ADD ? constant : -constant));
    else if (!is_in_memory(in) && operation == AND && size == 8 && constant < 0 &&
             constant >= -LARGEST_ALIGNMENT)
        add_effect(&in->effects,
                   (struct effect){EFFECT_ALIGN, regno_of(target), 8, false, plus(target, 0)});
    else
        write_operand(in, size);
}

static void push(struct decoding *in, int8_t regno)
{
    add_effect(&in->effects, (struct effect){EFFECT_STORE, regno, 8, false, plus(SP, -8)});
    set(in, SP, 8, plus(SP, -8));
}

static void pop(struct decoding *in, unsigned number, unsigned from)
{
    add_effect(&in->effects,
               (struct effect){EFFECT_LOAD, regno_of(number), 8, false, plus(from, 0)});
    set(in, SP, 8, plus(from, 8));
}

/* movs, cmps, stos, lods and scas. */
static void read_string_operation(struct decoding *in, uint8_t size)
{
    const uint8_t opcode = in->fields.opcode & ~1;
    const bool writes = opcode == 0xa4 || opcode == 0xaa;
    if (opcode != 0xaa && opcode != 0xae)
        add_effect(&in->effects,
                   (struct effect){EFFECT_LOAD, NO_REGISTER, size, false, plus(SI, 0)});
    if (opcode != 0xac)
        add_effect(&in->effects, (struct effect){writes ? EFFECT_STORE : EFFECT_LOAD, NO_REGISTER,
                                                 size, false, plus(DI, 0)});
    overwrite(in, CX, 8);
    overwrite(in, SI, 8);
    overwrite(in, DI, 8);
    if (opcode == 0xac)
        overwrite(in, AX, 8);
}

static void read_unary(struct decoding *in, uint8_t size)
{
    enum { NOT = 2, NEG, MUL, DIV = 6 };
    const unsigned operation = in->fields.reg % 8;
    if (operation == NOT || operation == NEG)
        write_operand(in, size);
    else if (operation >= DIV)
        copy_operand(in, DIVISOR, size, false);
    else
        read_operand(in, size);
    if (operation >= MUL) {
        overwrite(in, AX, 8);
        overwrite(in, DX, 8);
    }
}

static void read_group_five(struct decoding *in, uint8_t size)
{
    enum { INC, DEC, CALL, JUMP = 4, PUSH = 6 };
    const unsigned operation = in->fields.reg % 8;
    if (operation == CALL || operation == JUMP) {
        copy_operand(in, JUMP_TARGET, 8, false);
    } else if (operation == PUSH) {
        read_operand(in, 8);
        push(in, NO_REGISTER);
    } else if (operation <= DEC && !is_in_memory(in)) {
        set(in, in->fields.rm, size, plus(in->fields.rm, operation == INC ? 1 : -1));
    } else {
        write_operand(in, size);
    }
}

static void multiply(struct decoding *in, unsigned target, int64_t factor)
{
    set(in, target, in->size,
        (struct register_sum){.base = scaled(in->fields.rm, (int32_t)factor)});
}

/* The moves, and what only makes an address or a constant. False for any other opcode. */
static bool read_move(struct decoding *in, uint8_t size)
{
    const struct x86_fields *fields = &in->fields;
    const unsigned in_opcode = (fields->opcode & 7) | (fields->rex & REX_B) << 3;
    const struct register_sum constant = {.offset = (uint64_t)fields->immediate};
    switch (fields->opcode) {
    case 0x50 ... 0x57:
        push(in, regno_of(in_opcode));
        return true;
    case 0x58 ... 0x5f:
        pop(in, in_opcode, SP);
        return true;
    case 0x63: /* movsxd */
        copy_operand(in, regno_of(fields->reg), 4, in->size == 8);
        return true;
    case 0x88 ... 0x89:
        if (!is_in_memory(in))
            set(in, fields->rm, size, plus(fields->reg, 0));
        else if (is_high_byte(in, fields->reg, size))
            write_operand(in, size);
        else
            access_operand(in, (struct effect){EFFECT_STORE, regno_of(fields->reg), .size = size});
        return true;
    case 0x8a ... 0x8b:
        if (size < 4)
            compute(in, size);
        else
            copy_operand(in, regno_of(fields->reg), size, false);
        return true;
    case 0x8d: /* lea */
        set(in, fields->reg, in->size, memory_operand(in));
        return true;
    case 0x98: /* cdqe */
        if (in->size == 8)
            add_effect(&in->effects,
                       (struct effect){EFFECT_SET, regno_of(AX), 4, true, plus(AX, 0)});
        overwrite(in, AX, 8);
        return true;
    case 0xb0 ... 0xbf:
        set(in, in_opcode, fields->opcode & 8 ? in->size : 1, constant);
        return true;
    case 0xc6 ... 0xc7:
        if (is_in_memory(in))
            write_operand(in, size);
        else
            set(in, fields->rm, size, constant);
        return true;
    case 0xc9: /* leave */
        pop(in, BP, BP);
        return true;
    default:
        return false;
    }
}

static void read_one_byte(struct decoding *in)
{
    enum { SHL = 4, LONGEST_SHIFT = 30 };
    const struct x86_fields *fields = &in->fields;
    const uint8_t size = fields->opcode & 1 ? in->size : 1;
    if (read_move(in, size))
        return;
    switch (fields->opcode) {
    case 0x00 ... 0x3f:
        return read_arithmetic(in, size);
    case 0x68:
    case 0x6a:
        return push(in, NO_REGISTER);
    case 0x69: /* imul */
    case 0x6b:
        return is_in_memory(in) ? compute(in, size) : multiply(in, fields->reg, fields->immediate);
    case 0x80 ... 0x83:
        return read_arithmetic_with_constant(in, size);
    case 0x84 ... 0x85: /* test */
        return read_operand(in, size);
    case 0x86 ... 0x87: /* xchg */
        overwrite(in, fields->reg, size);
        return write_operand(in, size);
    case 0x90:
        in->effects.is_padding = !(fields->rex & REX_B);
        in->effects.written = in->effects.is_padding ? 0 : ALL_REGISTERS;
        return;
    case 0x99: /* cdq */
        return overwrite(in, DX, 8);
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return read_string_operation(in, size);
    case 0xc0 ... 0xc1: /* shifts */
    case 0xd0 ... 0xd3:
        if (fields->opcode == 0xc1 && fields->reg % 8 == SHL && !is_in_memory(in) &&
            (uint64_t)fields->immediate <= LONGEST_SHIFT)
            return multiply(in, fields->rm, 1 << fields->immediate);
        return write_operand(in, size);
    case 0xd8 ... 0xdf: /* the x87's stores have odd opcodes */
        if (!is_in_memory(in))
            return fields->opcode == 0xdf ? overwrite(in, AX, 8) : (void)0;
        return fields->opcode & 1 && fields->reg % 8 ? write_operand(in, 10) : read_operand(in, 4);
    case 0xf6 ... 0xf7:
        return read_unary(in, size);
    case 0xfe ... 0xff:
        return read_group_five(in, size);
    case 0x70 ... 0x7f: /* jumps, calls, returns, and test with a constant */
    case 0xa8 ... 0xa9:
    case 0xc2 ... 0xc3:
    case 0xe8 ... 0xe9:
    case 0xeb:
        return;
    case 0xcc:
        in->effects.is_padding = true;
        return;
    default:
        in->effects.written = ALL_REGISTERS;
    }
}

/* The size of a vector store; too large where only a VEX prefix tells it. */
static uint8_t stored_size(const struct decoding *in)
{
    const uint8_t opcode = in->fields.opcode;
    if (opcode == 0x11 && (in->first_byte == 0xf2 || in->first_byte == 0xf3))
        return in->first_byte == 0xf2 ? 8 : 4;
    if (opcode == 0x13 || opcode == 0x17 || opcode == 0xd6)
        return 8;
    return !in->fields.vector ? 16 : in->first_byte == 0x62 ? 64 : 32;
}

static void read_vector(struct decoding *in)
{
    static const uint8_t stores[] = {0x11, 0x13, 0x17, 0x29, 0x2b, 0x7f, 0xd6, 0xe7};
    static const uint8_t to_general[] = {0x2c, 0x2d, 0x50, 0x78, 0x79, 0x93, 0xc5, 0xd7};
    const uint8_t opcode = in->fields.opcode;
    if (memchr(to_general, opcode, sizeof to_general))
        compute(in, 4);
    else if (opcode == 0x7e && in->first_byte != 0xf3) /* movd, movq */
        write_operand(in, in->fields.rex & REX_W || in->fields.vector ? 8 : 4);
    else if (is_in_memory(in) && memchr(stores, opcode, sizeof stores))
        write_operand(in, stored_size(in));
    else
        read_operand(in, 16);
}

static void read_two_bytes(struct decoding *in)
{
    const struct x86_fields *fields = &in->fields;
    switch (fields->opcode) {
    case 0x0b: /* ud2, prefetches, hints and branches */
    case 0x0d:
    case 0x18 ... 0x1e:
    case 0x80 ... 0x8f:
        return;
    case 0x1f:
        in->effects.is_padding = true;
        return;
    case 0x10 ... 0x17:
    case 0x28 ... 0x2f:
    case 0x50 ... 0x7f:
    case 0xc2:
    case 0xc4 ... 0xc6:
    case 0xd0 ... 0xff:
        return read_vector(in);
    case 0x40 ... 0x4f: /* cmov, imul, and counting bits */
    case 0xaf:
    case 0xb8:
    case 0xbc ... 0xbd:
        return compute(in, in->size);
    case 0x90 ... 0x9f: /* setcc */
        return write_operand(in, 1);
    case 0xa3: /* bt */
        return read_operand(in, in->size);
    case 0xa4 ... 0xa5: /* double shifts, and changing a bit */
    case 0xab ... 0xad:
    case 0xb3:
    case 0xba ... 0xbb:
        return write_operand(in, in->size);
    case 0xb0 ... 0xb1: /* cmpxchg */
        overwrite(in, AX, 8);
        return write_operand(in, fields->opcode & 1 ? in->size : 1);
    case 0xc0 ... 0xc1: /* xadd */
        overwrite(in, fields->reg, fields->opcode & 1 ? in->size : 1);
        return write_operand(in, fields->opcode & 1 ? in->size : 1);
    case 0xb6 ... 0xb7: /* movzx, movsx */
    case 0xbe ... 0xbf:
        return copy_operand(in, regno_of(fields->reg), 1 + (fields->opcode & 1),
                            fields->opcode & 8);
    case 0xc8 ... 0xcf: /* bswap */
        return overwrite(in, (fields->opcode & 7) | (fields->rex & REX_B) << 3, 8);
    case 0x05: /* syscall */
        overwrite(in, AX, 8);
        overwrite(in, CX, 8);
        return overwrite(in, R11, 8);
    default:
        in->effects.written = ALL_REGISTERS & ~(1U << regno_of(SP));
    }
}

/* The maps 0f 38 and 0f 3a are of vectors, but for their last rows and the extractions. */
static void read_three_bytes(struct decoding *in)
{
    const struct x86_fields *fields = &in->fields;
    const uint8_t opcode = fields->opcode;
    if (fields->map == 3 && opcode >= 0x14 && opcode <= 0x17)
        return write_operand(in, 8);
    read_operand(in, 16);
    if (fields->map == 3 && opcode >= 0x60 && opcode <= 0x63) /* pcmpistri */
        overwrite(in, CX, 8);
    else if (fields->map == 2 && (opcode == 0xf3 || opcode == 0xf6)) /* VEX names the target */
        in->effects.written = ALL_REGISTERS & ~(1U << regno_of(SP));
    else if (opcode >= 0xf0)
        overwrite(in, fields->reg, 8);
}

struct effects x86_64_read_effects(struct span code, uint64_t address)
{
    struct decoding in = {.first_byte = (uint8_t)span_element(code, 0, 1)};
    if (!x86_read_fields(code, 8, &in.fields))
        return (struct effects){.written = ALL_REGISTERS};
    in.next = address + in.fields.length;
    in.size = in.fields.rex & REX_W ? 8 : in.fields.short_operand ? 2 : 4;
    if (in.fields.map > 1)
        read_three_bytes(&in);
    else if (in.fields.vector)
        read_vector(&in);
    else if (in.fields.map)
        read_two_bytes(&in);
    else
        read_one_byte(&in);
    return in.effects;
}

bool read_stored_immediate(const struct arch *arch, struct span code, uint8_t size, uint64_t *out)
{
    enum { MOV_IMMEDIATE = 0xc6 }; /* of a byte; the next opcode is for the other sizes */
    struct x86_fields fields;
    if (arch != &arch_x86_64 || !x86_read_fields(code, arch->word_size, &fields) || fields.map ||
        (fields.opcode & ~1) != MOV_IMMEDIATE)
        return false;
    *out = truncate_to((uint64_t)fields.immediate, size);
    return true;
}
