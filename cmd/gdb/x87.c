/* info float: the x87 unit's stack and its words (Intel's manual, volume 1, 8.1). Other processors
 * have only a list of registers. */
#include "cmd/gdb/values.h"

enum { X87_SIZE = 10, X87_REGISTERS = 8 };
enum x87_tag { TAG_VALID, TAG_ZERO, TAG_SPECIAL, TAG_EMPTY };

static bool read_word(const struct expression_scope *scope, const char *name, uint32_t *out)
{
    AUTO_VALUE *value = register_read(scope, name, NULL);
    if (!value || !value_describe(value).is_known)
        return false;
    *out = (uint32_t)span_element(value_describe(value).bytes, 0, sizeof *out);
    return true;
}

static void append_number(const struct expression_scope *scope, struct held_value *value,
                          struct buffer *out)
{
    const struct span bytes = value_describe(value).bytes;
    const uint64_t significand = span_element(bytes, 0, 8), high = span_element(bytes, 4, 2);
    const uint64_t exponent = high & 0x7fff, fraction = significand & INT64_MAX;
    const bool is_negative = high >> 15, has_integer_bit = significand >> 63;
    long double real;
    if (exponent == 0x7fff && has_integer_bit)
        buffer_string(out, !fraction ? (is_negative ? " -Inf" : " +Inf")
                           : is_negative && fraction == UINT64_C(1) << 62
                               ? " Real Indefinite (QNaN)"
                           : fraction >> 62 ? " QNaN"
                                            : " SNaN");
    else if (exponent && !has_integer_bit)
        buffer_string(out, " Unsupported");
    else if (value_to_real(scope, value, &real, NULL))
        buffer_format(out, " %-+27.19Lg%s", real,
                      exponent || !significand ? ""
                      : has_integer_bit        ? " Pseudo-Denormal"
                                               : " Denormal");
}

static void print_stack(struct debugger *debugger, const struct expression_scope *scope,
                        uint32_t top, uint32_t tags)
{
    static const char *const tag_names[] = {"Valid", "Zero", "Special", "Empty"};
    struct buffer *out = &debugger->out;
    for (uint32_t i = X87_REGISTERS; i--;) {
        const char name[] = {'s', 't', (char)('0' + (i - top) % X87_REGISTERS), 0};
        AUTO_VALUE *value = register_read(scope, name, NULL);
        const struct span bytes = value ? value_describe(value).bytes : (struct span){0};
        const enum x87_tag tag = tags >> 2 * i & 3;
        if (bytes.size < X87_SIZE)
            continue;
        buffer_format(out, "%sR%u: %-7s 0x%04jx%016jx", i == top ? "=>" : "  ", i, tag_names[tag],
                      span_element(bytes, 4, 2), span_element(bytes, 0, 8));
        if (tag != TAG_EMPTY)
            append_number(scope, value, out);
        buffer_byte(out, '\n');
    }
}

/* Each bit has its columns, which are blank unless it is set. */
static void append_bits(uint32_t word, const char *const *names, const uint8_t *bits,
                        struct buffer *out)
{
    for (size_t i = 0; names[i]; i++)
        buffer_format(out, "%*s", (int)strlen(names[i]), word >> bits[i] & 1 ? names[i] : "");
    buffer_byte(out, '\n');
}

static void print_status(uint32_t status, struct buffer *out)
{
    static const char *const names[] = {"IE ",   "DE ",   "ZE ", "OE ", "UE ", "PE ", "  ES ",
                                        "  SF ", "  C0 ", "C1 ", "C2 ", "C3",  NULL};
    static const uint8_t bits[] = {0, 1, 2, 3, 4, 5, 7, 6, 8, 9, 10, 14};
    buffer_format(out, "\nStatus Word:         0x%04x   ", status);
    append_bits(status, names, bits, out);
    buffer_format(out, "%23sTOP: %u\n", "", status >> 11 & 7);
}

static void print_control(uint32_t control, struct buffer *out)
{
    static const char *const names[] = {"IM ", "DM ", "ZM ", "OM ", "UM ", "PM", NULL};
    static const uint8_t bits[] = {0, 1, 2, 3, 4, 5};
    static const char *const precisions[] = {"Single Precision (24-bits)", "Reserved",
                                             "Double Precision (53-bits)",
                                             "Extended Precision (64-bits)"};
    static const char *const roundings[] = {"to nearest", "down", "up", "toward zero"};
    buffer_format(out, "Control Word:        0x%04x   ", control);
    append_bits(control, names, bits, out);
    buffer_format(out, "%23sPC: %s\n", "", precisions[control >> 8 & 3]);
    buffer_format(out, "%23sRC: Round %s\n", "", roundings[control >> 10 & 3]);
}

bool info_float_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    enum { CONTROL, STATUS, TAGS, CODE_SEGMENT, CODE, DATA_SEGMENT, DATA, OPCODE, WORDS };
    static const char *const names[WORDS] = {"fctrl", "fstat", "ftag",  "fiseg",
                                             "fioff", "foseg", "fooff", "fop"};
    const struct expression_scope scope = debugger_scope(debugger);
    uint32_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        if (!read_word(&scope, names[i], &words[i]))
            return info_registers_command(debugger, "float");
    struct buffer *out = &debugger->out;
    print_stack(debugger, &scope, words[STATUS] >> 11 & 7, words[TAGS]);
    print_status(words[STATUS], out);
    print_control(words[CONTROL], out);
    buffer_format(out, "Tag Word:            0x%04x\n", words[TAGS]);
    buffer_format(out, "Instruction Pointer: 0x%02x:0x%08x\n", words[CODE_SEGMENT], words[CODE]);
    buffer_format(out, "Operand Pointer:     0x%02x:0x%08x\n", words[DATA_SEGMENT], words[DATA]);
    /* The five bits that every x87 instruction starts with are not stored. */
    buffer_format(out, "Opcode:              0x%04x\n", words[OPCODE] ? words[OPCODE] | 0xd800 : 0);
    return true;
}
