#include "cmd/engine/expression/unpromoted.h"

#include "cmd/engine/type_parts.h"

struct value raise_to_power(const struct evaluator *evaluator, struct value base,
                            struct value exponent)
{
    base = operand(evaluator, base);
    exponent = operand(evaluator, exponent);
    if (base.error || exponent.error)
        return base.error ? base : exponent;
    if (!is_number(base.type) || !is_arithmetic(exponent.type))
        return failure(evaluator, NOT_A_NUMBER);
    const real wanted = real_of(&exponent);
    if (!(wanted > -0x1p62 && wanted < 0x1p62) || wanted != (int64_t)wanted)
        return failure(evaluator, "fastbt raises only to whole powers.");
    const struct type *type =
        is_integral(base.type) && !is_integral(exponent.type) ? exponent.type : base.type;
    const struct value one =
        cast(evaluator, NODE_CAST, type, make_number(evaluator, &builtin_int, 1));
    struct value result = one;
    base = cast(evaluator, NODE_CAST, type, base);
    if (wanted < 0 && is_integral(type))
        base = apply_binary(evaluator, '/', one, base);
    for (uint64_t bits = (uint64_t)(wanted < 0 ? -wanted : wanted); bits; bits >>= 1) {
        result = bits & 1 ? apply_binary(evaluator, '*', result, base) : result;
        base = apply_binary(evaluator, '*', base, base);
    }
    if (wanted < 0 && !is_integral(type))
        result = apply_binary(evaluator, '/', one, result);
    return result.error ? result : cast(evaluator, NODE_CAST, type, result);
}

/* Of two that are as wide, the first, unless only the second is unsigned. */
static const struct type *wider_integer(const struct type *a, const struct type *b)
{
    if (type_size(a) != type_size(b))
        return type_size(a) > type_size(b) ? a : b;
    return is_signed(a) && !is_signed(b) ? b : a;
}

static struct value as_type(const struct evaluator *evaluator, const struct type *type,
                            struct value value)
{
    if (value.error || value.type == type)
        return value;
    return cast(evaluator, NODE_CAST,
                type_without_typedefs(evaluator->scope.context->program, type), value);
}

/* gdb computes with 64 bits, whatever the operands' size. */
static struct value widened(const struct evaluator *evaluator, const struct type *result,
                            struct value number)
{
    const uint64_t size = MAX(type_size(result), 8);
    return make_number(evaluator, builtin_integer(arch_of(evaluator), size, is_signed(result)),
                       (unsigned __int128)integer_of(&number));
}

static struct value apply_to_integers(const struct evaluator *evaluator, int operation,
                                      struct value left, struct value right)
{
    const bool keeps_left =
        operation == OP_LEFT_SHIFT || operation == OP_RIGHT_SHIFT || operation == OP_POWER;
    const struct type *type = keeps_left ? left.type : wider_integer(left.type, right.type);
    left = widened(evaluator, type, left);
    if (!keeps_left)
        right = widened(evaluator, type, right);
    const struct value result = operation == OP_POWER
                                    ? raise_to_power(evaluator, left, right)
                                    : apply_binary(evaluator, operation, left, right);
    return as_type(evaluator, type, result);
}

static bool is_countable(const struct type *type)
{
    return is_integral(type) || kind_of(type) == TYPE_POINTER;
}

/* Of integers and pointers. Every loop of a script does this, so no values are made for it. */
static int order_of(const struct value *left, const struct value *right)
{
    const __int128 a = integer_of(left), b = integer_of(right);
    const bool has_pointer =
        kind_of(left->type) == TYPE_POINTER || kind_of(right->type) == TYPE_POINTER;
    if (!has_pointer && is_signed(wider_integer(left->type, right->type)))
        return (a > b) - (a < b);
    const bool is_wide = left->bytes.size > 8 || right->bytes.size > 8;
    const unsigned __int128 mask = is_wide ? ~(unsigned __int128)0 : UINT64_MAX;
    const unsigned __int128 x = (unsigned __int128)a & mask, y = (unsigned __int128)b & mask;
    return (x > y) - (x < y);
}

struct value apply_unpromoted(const struct evaluator *evaluator, int operation, struct value left,
                              struct value right)
{
    left = operand(evaluator, left);
    right = operand(evaluator, right);
    if (left.error || right.error)
        return left.error ? left : right;
    if (is_comparison(operation) && is_countable(left.type) && is_countable(right.type))
        return make_truth(evaluator, comparison_holds(operation, order_of(&left, &right)));
    if (is_integral(left.type) && is_integral(right.type))
        return apply_to_integers(evaluator, operation, left, right);
    if (operation == OP_POWER)
        return raise_to_power(evaluator, left, right);
    struct value result = apply_binary(evaluator, operation, left, right);
    if (!result.error)
        result.type = type_without_typedefs(evaluator->scope.context->program, result.type);
    return result;
}

struct value apply_unpromoted_unary(const struct evaluator *evaluator, int operation,
                                    struct value value)
{
    value = operand(evaluator, value);
    const struct value result = apply_unary(evaluator, operation, value);
    return is_integral(value.type) ? as_type(evaluator, value.type, result) : result;
}
