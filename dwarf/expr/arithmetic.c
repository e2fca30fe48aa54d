#include "dwarf/expr/arithmetic.h"

typedef unsigned __int128 wide;

static struct stack_value with_bits(struct stack_value like, wide bits)
{
    like.bits = like.size >= 16 ? bits : bits & (((wide)1 << like.size * 8) - 1);
    return like;
}

struct stack_value stack_value_of(wide bits, uint16_t type, uint8_t word_size)
{
    const uint8_t size = MIN(type & BASE_TYPE_SIZE_MASK, 16);
    return with_bits(
        (struct stack_value){0, (uint8_t)(type >> BASE_TYPE_SIZE_BITS), size ?: word_size}, bits);
}

static bool is_float(struct stack_value value)
{
    return value.encoding == DW_ATE_float;
}

static bool is_signed(struct stack_value value)
{
    return !value.encoding || value.encoding == DW_ATE_signed ||
           value.encoding == DW_ATE_signed_char;
}

static __int128 as_signed(struct stack_value value)
{
    const unsigned spare = 128 - value.size * 8U;
    return (__int128)(value.bits << spare) >> spare;
}

union float_bits {
    float binary32;
    double binary64;
    uint32_t bits32;
    uint64_t bits64;
};

static bool get_float(struct stack_value value, double *out)
{
    *out = value.size == 4 ? (union float_bits){.bits32 = (uint32_t)value.bits}.binary32
                           : (union float_bits){.bits64 = (uint64_t)value.bits}.binary64;
    return is_float(value) && (value.size == 4 || value.size == 8);
}

static bool put_float(struct stack_value *value, double number)
{
    value->bits = value->size == 4 ? (union float_bits){.binary32 = (float)number}.bits32
                                   : (union float_bits){.binary64 = number}.bits64;
    return value->size == 4 || value->size == 8;
}

bool stack_value_convert(struct stack_value *value, uint16_t type, uint8_t word_size)
{
    const struct stack_value from = *value;
    const bool extends = from.encoding && is_signed(from);
    *value = stack_value_of(extends ? (wide)as_signed(from) : from.bits, type, word_size);
    if (!is_float(from))
        return !is_float(*value) ||
               put_float(value, extends ? (double)as_signed(from) : (double)from.bits);
    double number;
    if (!get_float(from, &number))
        return is_float(*value) && value->size == from.size;
    if (is_float(*value))
        return put_float(value, number);
    if (!(number > -0x1p100 && number < 0x1p100))
        return false;
    *value = with_bits(*value, (wide)(__int128)number);
    return true;
}

bool stack_value_unary(uint8_t code, struct stack_value *value)
{
    double number;
    if (is_float(*value))
        return code != DW_OP_not && get_float(*value, &number) &&
               put_float(value, code == DW_OP_neg || number < 0 ? -number : number);
    if (code == DW_OP_not)
        *value = with_bits(*value, ~value->bits);
    else if (code == DW_OP_neg || (is_signed(*value) && as_signed(*value) < 0))
        *value = with_bits(*value, -value->bits);
    return true;
}

static bool compare(uint8_t code, bool less, bool equal, bool greater)
{
    return (less && (code == DW_OP_lt || code == DW_OP_le)) ||
           (greater && (code == DW_OP_gt || code == DW_OP_ge)) ||
           (equal ? code == DW_OP_eq || code == DW_OP_le || code == DW_OP_ge : code == DW_OP_ne);
}

static bool float_binary(uint8_t code, struct stack_value *left, struct stack_value right,
                         uint8_t word_size)
{
    double a, b;
    if (!get_float(*left, &a) || !get_float(right, &b))
        return false;
    switch (code) {
    case DW_OP_plus:
        return put_float(left, a + b);
    case DW_OP_minus:
        return put_float(left, a - b);
    case DW_OP_mul:
        return put_float(left, a * b);
    case DW_OP_div:
        return put_float(left, a / b);
    case DW_OP_eq ... DW_OP_ne:
        *left = stack_value_of(compare(code, (a < b), a == b, (a > b)), 0, word_size);
        return true;
    default:
        return false;
    }
}

static wide divide(uint8_t code, struct stack_value left, struct stack_value right)
{
    /* DWARF makes the generic type signed for division, and unsigned for the remainder. */
    if (!is_signed(left) || (code == DW_OP_mod && !left.encoding))
        return code == DW_OP_div ? left.bits / right.bits : left.bits % right.bits;
    if (as_signed(right) == -1)
        return code == DW_OP_div ? -left.bits : 0;
    return (wide)(code == DW_OP_div ? as_signed(left) / as_signed(right)
                                    : as_signed(left) % as_signed(right));
}

static wide integer_result(uint8_t code, struct stack_value left, struct stack_value right)
{
    const wide a = left.bits, b = right.bits;
    switch (code) {
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_shl:
        return b < 128 ? a << b : 0;
    case DW_OP_shr:
        return b < 128 ? a >> b : 0;
    case DW_OP_shra:
        return (wide)(as_signed(left) >> MIN(b, 127));
    default:
        return divide(code, left, right);
    }
}

bool stack_value_binary(uint8_t code, struct stack_value *left, struct stack_value right,
                        uint8_t word_size)
{
    if (is_float(*left) || is_float(right))
        return float_binary(code, left, right, word_size);
    if ((code == DW_OP_div || code == DW_OP_mod) && !right.bits)
        return false;
    if (code < DW_OP_eq) {
        *left = with_bits(*left, integer_result(code, *left, right));
        return true;
    }
    const bool less =
        is_signed(*left) ? as_signed(*left) < as_signed(right) : left->bits < right.bits;
    const bool equal = left->bits == right.bits;
    *left = stack_value_of(compare(code, less, equal, !less && !equal), 0, word_size);
    return true;
}
