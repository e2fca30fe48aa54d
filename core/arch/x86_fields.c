#include "core/arch/x86_fields.h"

enum { MAX_LENGTH = 15 };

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

/* VEX and EVEX prefixes carry the opcode map. In 32-bit code these bytes also have other uses. */
static bool read_vector_prefix(struct cursor *in, uint8_t word_size, struct x86_fields *fields)
{
    const uint8_t prefix = fields->opcode;
    struct cursor ahead = *in;
    const uint8_t first = cursor_u8(&ahead);
    if ((prefix != 0xc4 && prefix != 0xc5 && prefix != 0x62) || (word_size == 4 && first < 0xc0))
        return false;
    cursor_skip(in, prefix == 0xc5 ? 1 : prefix == 0xc4 ? 2 : 3);
    fields->map = prefix == 0xc5 ? 1 : first & 7;
    fields->vector = true;
    if (word_size == 8) /* REX's R, X and B, inverted; the short prefix has only R */
        fields->rex = (uint8_t)~first >> 5 & (prefix == 0xc5 ? REX_R : REX_R | REX_X | REX_B);
    return true;
}

static void read_opcode(struct cursor *in, uint8_t word_size, struct x86_fields *fields)
{
    while (one_byte_operands[fields->opcode = cursor_u8(in)] == 'p') {
        fields->short_operand |= fields->opcode == 0x66;
        fields->has_lock_prefix |= fields->opcode == 0xf0;
        fields->has_address_prefix |=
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
    return size ? sign_extend(cursor_uint(in, size), size) : 0;
}

static void read_modrm(struct cursor *in, struct x86_fields *fields)
{
    const uint8_t byte = cursor_u8(in);
    fields->has_modrm = true;
    fields->mod = byte >> 6;
    fields->reg = (byte >> 3 & 7) | (fields->rex & REX_R) << 1;
    fields->rm = (byte & 7) | (fields->rex & REX_B) << 3;
    uint8_t base = byte & 7;
    if (fields->mod != 3 && base == X86_SP) {
        fields->sib = cursor_u8(in);
        base = fields->sib & 7;
    }
    const bool is_long = fields->mod == 2 || (fields->mod == 0 && base == X86_BP);
    fields->displacement = read_signed(in, is_long ? 4 : fields->mod == 1);
}

static uint8_t immediate_size(char operands, uint8_t word_size, const struct x86_fields *fields)
{
    const uint8_t usual = fields->short_operand && !(fields->rex & REX_W) ? 2 : 4;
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
        return fields->rex & REX_W ? 8 : usual;
    case 'a':
        return word_size;
    case 't':
        return fields->reg % 8 > 1 ? 0 : fields->opcode & 1 ? usual : 1;
    default:
        return 0;
    }
}

static char operands_of(const struct x86_fields *fields)
{
    if (fields->map == 0)
        return one_byte_operands[fields->opcode];
    if (fields->map == 1 && (!fields->vector || two_byte_operands[fields->opcode] != '!'))
        return two_byte_operands[fields->opcode];
    return fields->map == 3 ? 'B' : 'm';
}

bool x86_read_fields(struct span code, uint8_t word_size, struct x86_fields *out)
{
    struct cursor in = cursor_over(span_slice(code, 0, MAX_LENGTH));
    *out = (struct x86_fields){0};
    read_opcode(&in, word_size, out);
    const char operands = operands_of(out);
    if (operands == 'm' || operands == 'B' || operands == 'Z' || operands == 't')
        read_modrm(&in, out);
    out->immediate = read_signed(&in, immediate_size(operands, word_size, out));
    if (in.failed || operands == '!' || operands == 'p')
        return false;
    out->length = (uint8_t)(in.at - code.data);
    return true;
}
