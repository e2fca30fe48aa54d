/* Arithmetic, comparisons and truth, with gdb's promotions. */
#include "cmd/engine/expression/library.h"

bool is_comparison(int operation)
{
    return operation == '<' || operation == '>' ||
           (operation >= OP_EQUAL && operation <= OP_AT_LEAST);
}

bool comparison_holds(int comparison, int order)
{
    switch (comparison) {
    case '<':
        return order < 0;
    case '>':
        return order > 0;
    case OP_AT_MOST:
        return order <= 0;
    case OP_AT_LEAST:
        return order >= 0;
    default:
        return (order == 0) == (comparison == OP_EQUAL);
    }
}

/* For Rust, gdb widens to 64 bits. */
const struct type *common_integer(const struct evaluator *evaluator, const struct type *a,
                                  const struct type *b)
{
    const uint64_t size = MAX(MAX(type_size(a), type_size(b)), 4);
    const bool is_unsigned =
        (type_size(a) == size && !is_signed(a)) || (type_size(b) == size && !is_signed(b));
    if (!speaks_rust(evaluator))
        return builtin_integer(arch_of(evaluator), size, !is_unsigned);
    return builtin_rust_type(arch_of(evaluator), size > 8      ? is_unsigned ? "u128" : "i128"
                                                 : is_unsigned ? "u64"
                                                               : "i64");
}

static struct value converted(const struct evaluator *evaluator, const struct type *type,
                              struct value value)
{
    return make_number(evaluator, type, (unsigned __int128)integer_of(&value));
}

static struct value divide(const struct evaluator *evaluator, int operation,
                           const struct type *type, __int128 a, __int128 b)
{
    const unsigned __int128 x = (unsigned __int128)a, y = (unsigned __int128)b;
    if (!b)
        return evaluator->wants_only_type ? make_number(evaluator, type, 0)
                                          : failure(evaluator, "Division by zero");
    if (!is_signed(type))
        return make_number(evaluator, type, operation == '/' ? x / y : x % y);
    if (b == -1) /* which could overflow */
        return make_number(evaluator, type, operation == '/' ? -x : 0);
    return make_number(evaluator, type, (unsigned __int128)(operation == '/' ? a / b : a % b));
}

/* A count that is out of range shifts every bit out. */
static struct value shift(const struct evaluator *evaluator, int operation, struct value left,
                          __int128 count)
{
    const bool keeps_type =
        kind_of(left.type) == TYPE_INTEGER && type_size(left.type) >= 4 && !speaks_rust(evaluator);
    const struct type *type =
        keeps_type ? type_strip(left.type) : common_integer(evaluator, left.type, left.type);
    const __int128 number = integer_of(&left);
    if (count < 0 || count >= (__int128)type->size * 8)
        return make_number(
            evaluator, type,
            -(unsigned __int128)(operation == OP_RIGHT_SHIFT && is_signed(type) && number < 0));
    const unsigned __int128 bits = (unsigned __int128)number;
    return make_number(evaluator, type,
                       operation == OP_LEFT_SHIFT ? bits << count
                       : is_signed(type)          ? (unsigned __int128)(number >> count)
                                                  : bits >> count);
}

static struct value apply_to_integers(const struct evaluator *evaluator, int operation,
                                      struct value left, struct value right)
{
    if (operation == OP_LEFT_SHIFT || operation == OP_RIGHT_SHIFT)
        return shift(evaluator, operation, left, integer_of(&right));
    const bool stays_boolean = kind_of(left.type) == TYPE_BOOLEAN &&
                               kind_of(right.type) == TYPE_BOOLEAN &&
                               (operation == '&' || operation == '|' || operation == '^');
    const struct type *type =
        stays_boolean ? left.type : common_integer(evaluator, left.type, right.type);
    left = converted(evaluator, type, left);
    right = converted(evaluator, type, right);
    const __int128 a = integer_of(&left), b = integer_of(&right);
    const unsigned __int128 x = (unsigned __int128)a, y = (unsigned __int128)b;
    if (is_comparison(operation))
        return make_truth(
            evaluator,
            comparison_holds(operation, is_signed(type) ? (a > b) - (a < b) : (x > y) - (x < y)));
    if (operation == '/' || operation == '%')
        return divide(evaluator, operation, type, a, b);
    return make_number(evaluator, type,
                       operation == '+'   ? x + y
                       : operation == '-' ? x - y
                       : operation == '*' ? x * y
                       : operation == '&' ? x & y
                       : operation == '|' ? x | y
                                          : x ^ y);
}

const struct type *wider_real_type(const struct type *a, const struct type *b)
{
    const bool takes_second =
        kind_of(a) != TYPE_FLOAT || (kind_of(b) == TYPE_FLOAT && type_size(b) > type_size(a));
    return type_strip(takes_second ? b : a);
}

static struct value apply_to_reals(const struct evaluator *evaluator, int operation,
                                   struct value left, struct value right)
{
    if (is_decimal(left.type) || is_decimal(right.type))
        return apply_to_decimals(evaluator, operation, left, right);
    const struct type *type = wider_real_type(left.type, right.type);
    left = value_of_real(evaluator, type, real_of(&left));
    right = value_of_real(evaluator, type, real_of(&right));
    const real a = real_of(&left), b = real_of(&right);
    if (is_comparison(operation))
        return make_truth(evaluator, __builtin_isunordered(a, b)
                                         ? operation == OP_UNEQUAL
                                         : comparison_holds(operation, (a > b) - (a < b)));
    if (operation != '+' && operation != '-' && operation != '*' && operation != '/')
        return failure(evaluator, "Integer-only operation on floating point number.");
    return value_of_real(evaluator, type,
                         operation == '+'   ? a + b
                         : operation == '-' ? a - b
                         : operation == '*' ? a * b
                                            : a / b);
}

/* `left` is a pointer. */
static struct value add_to_pointer(const struct evaluator *evaluator, int operation,
                                   struct value left, struct value right)
{
    const struct type *target = type_resolve(type_strip(left.type)->target);
    const uint64_t size = size_of(target), a = (uint64_t)integer_of(&left),
                   b = (uint64_t)integer_of(&right);
    if ((!size && (target->flags & TYPE_IS_INCOMPLETE)) ||
        (target->kind == TYPE_UNKNOWN && (target->flags & TYPE_IS_OF_SYMBOL)))
        return failure(evaluator,
                       "Cannot perform pointer math on incomplete type \"%s\", try casting to a "
                       "known type, or void *.",
                       target->name ?: "?");
    if (!type_has_known_size(target) && !evaluator->wants_only_type)
        return failure(evaluator, "The size of what the pointer points at is not known.");
    if (is_integral(right.type))
        return make_number(evaluator, left.type, operation == '+' ? a + b * size : a - b * size);
    if (operation == '+')
        return failure(evaluator, NOT_A_NUMBER);
    if (kind_of(right.type) != TYPE_POINTER || size_of(type_strip(right.type)->target) != size)
        return failure(evaluator, "First argument of `-' is a pointer and second argument is "
                                  "neither an integer nor a pointer of the same type.");
    return make_word(evaluator, (uint64_t)((__int128)(int64_t)(a - b) / MAX(size, 1)), true);
}

/* gdb compares objects of one size by their bytes. */
static struct value compare_objects(const struct evaluator *evaluator, int operation,
                                    struct value left, struct value right)
{
    if ((operation != OP_EQUAL && operation != OP_UNEQUAL) ||
        kind_of(left.type) != kind_of(right.type) || type_size(left.type) != type_size(right.type))
        return failure(evaluator, "Invalid type combination in %s.",
                       operation == OP_EQUAL || operation == OP_UNEQUAL ? "equality test"
                                                                        : "ordering comparison");
    if (evaluator->wants_only_type)
        return make_truth(evaluator, false);
    left = value_fetch(evaluator->scope.context, left);
    right = value_fetch(evaluator->scope.context, right);
    if (left.error || right.error)
        return left.error ? left : right;
    if (!value_is_known(&left) || !value_is_known(&right))
        return value_not_known(value_is_known(&left) ? &right : &left);
    return make_truth(evaluator, comparison_holds(operation, !span_equal(left.bytes, right.bytes)));
}

struct value apply_binary(const struct evaluator *evaluator, int operation, struct value left,
                          struct value right)
{
    left = operand(evaluator, left);
    right = operand(evaluator, right);
    if (left.error || right.error)
        return left.error ? left : right;
    if ((operation == OP_EQUAL || operation == OP_UNEQUAL) &&
        (has_library_equality(left.type) || has_library_equality(right.type))) {
        const struct value same = compare_library_objects(evaluator, left, right);
        return operation == OP_EQUAL ? same : apply_unary(evaluator, '!', same);
    }
    if (has_operators(evaluator, left.type))
        return call_method(evaluator, left, "operator", (struct values){&right, 1});
    if ((is_vector(left.type) || is_vector(right.type)) && !is_comparison(operation))
        return apply_to_vectors(evaluator, operation, left, right);
    if (is_integral(left.type) && is_integral(right.type))
        return apply_to_integers(evaluator, operation, left, right);
    if (is_arithmetic(left.type) && is_arithmetic(right.type))
        return apply_to_reals(evaluator, operation, left, right);
    if (is_complex(left.type) || is_complex(right.type))
        return apply_to_complex(evaluator, operation, left, right);
    if (kind_of(left.type) == TYPE_POINTER && (operation == '+' || operation == '-'))
        return add_to_pointer(evaluator, operation, left, right);
    if (kind_of(right.type) == TYPE_POINTER && operation == '+')
        return add_to_pointer(evaluator, operation, right, left);
    if (!is_comparison(operation))
        return failure(evaluator, NOT_A_NUMBER);
    if (!(is_address(left.type) || is_integral(left.type)) ||
        !(is_address(right.type) || is_integral(right.type)))
        return compare_objects(evaluator, operation, left, right);
    const struct type *word = make_word(evaluator, 0, false).type;
    return apply_to_integers(evaluator, operation, converted(evaluator, word, left),
                             converted(evaluator, word, right));
}

static bool has_any_bit(struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i])
            return true;
    return false;
}

struct value truth_of(const struct evaluator *evaluator, struct value value)
{
    value = operand(evaluator, value);
    if (value.error)
        return value;
    if (has_operators(evaluator, value.type))
        return call_method(evaluator, value, "operator bool", (struct values){0});
    if (type_is_class(value.type))
        return failure(evaluator, NOT_A_NUMBER);
    if (is_complex(value.type))
        return apply_to_complex(evaluator, OP_UNEQUAL, value,
                                make_number(evaluator, &builtin_int, 0));
    if (is_decimal(value.type))
        return apply_to_decimals(evaluator, OP_UNEQUAL, value,
                                 make_number(evaluator, &builtin_int, 0));
    if (is_vector(value.type))
        return make_truth(evaluator, has_any_bit(value.bytes));
    return make_truth(evaluator, kind_of(value.type) == TYPE_ARRAY ||
                                     (kind_of(value.type) == TYPE_FLOAT ? real_of(&value) != 0
                                                                        : value_bits(&value) != 0));
}

struct value apply_unary(const struct evaluator *evaluator, int operation, struct value value)
{
    value = operand(evaluator, value);
    if (operation == '!' && !(speaks_rust(evaluator) && kind_of(value.type) == TYPE_INTEGER)) {
        value = truth_of(evaluator, value);
        return value.error ? value : make_truth(evaluator, !value_bits(&value));
    }
    const bool is_sign = operation == '-' || operation == '+';
    if (value.error)
        return value;
    if (is_vector(value.type))
        return apply_to_vector(evaluator, operation, value);
    if (is_complex(value.type)) /* ~ gives the conjugate, as in GNU C */
        return make_complex(evaluator, value.type,
                            apply_unary(evaluator, is_sign ? operation : '+',
                                        complex_part(evaluator, value, false)),
                            apply_unary(evaluator, is_sign ? operation : '-',
                                        complex_part(evaluator, value, true)));
    if (operation == '+' && is_arithmetic(value.type) &&
        (kind_of(value.type) == TYPE_FLOAT || type_size(value.type) >= 4))
        return value_of_bytes(
            value.type->kind == TYPE_TYPEDEF ? type_strip(value.type) : value.type, value.bytes);
    if (is_sign && is_decimal(value.type))
        return apply_to_decimals(evaluator, '-', make_number(evaluator, &builtin_int, 0), value);
    if (is_sign && kind_of(value.type) == TYPE_FLOAT)
        return value_of_real(evaluator, type_strip(value.type), -real_of(&value));
    if (!is_integral(value.type))
        return is_sign ? failure(evaluator, "Argument to %s operation not a number.",
                                 operation == '-' ? "negate" : "positive")
                       : failure(evaluator,
                                 "Argument to complement operation not an integer, boolean.");
    const unsigned __int128 bits = (unsigned __int128)integer_of(&value);
    const bool is_promoted = type_size(value.type) < 4 && !speaks_rust(evaluator);
    return make_number(evaluator, is_promoted ? &builtin_int : type_strip(value.type),
                       operation == '-' ? -bits
                       : is_sign        ? bits
                                        : ~bits);
}
