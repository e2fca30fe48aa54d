/* Complex numbers: two numbers side by side, the real part first. */
#include "cmd/engine/expression/operations.h"

/* "complex(kind=4)" or "complex*8", where C has "complex float". */
static bool is_of_fortran(const struct type *type)
{
    const struct span name = span_of_string(type->name ?: "");
    return span_starts_with(name, "complex(") || span_starts_with(name, "complex*");
}

const struct type *complex_part_type(struct program *program, const struct type *type)
{
    type = type_strip(type);
    if (type->kind != TYPE_COMPLEX)
        return type;
    if (type->target != &unknown_type)
        return type->target;
    const uint64_t size = type->size / 2;
    const char *name = size == 4 ? "float" : size == 8 ? "double" : "long double";
    if (is_of_fortran(type))
        name = size == 4                    ? "real*4"
               : size == 8                  ? "real*8"
               : type->flags & TYPE_IS_QUAD ? "real*16"
                                            : "real*10";
    else if (type->flags & TYPE_IS_QUAD)
        name = "_Float128";
    return type_make(program,
                     (struct type){TYPE_FLOAT, type->flags & TYPE_IS_QUAD, size, .name = name});
}

static const struct type *part_type(const struct evaluator *evaluator, const struct type *type)
{
    return complex_part_type(evaluator->scope.context->program, type);
}

const struct type *complex_type(struct program *program, const struct type *part)
{
    AUTO_FREE char *name = string_format("_Complex %s", part->name ?: "?");
    return type_make(program, (struct type){TYPE_COMPLEX, part->flags & TYPE_IS_QUAD,
                                            2 * part->size, .name = name, .target = part});
}

struct value make_complex(const struct evaluator *evaluator, const struct type *type,
                          struct value real_part, struct value imaginary_part)
{
    const struct type *part = part_type(evaluator, type);
    real_part = cast(evaluator, NODE_CAST, part, real_part);
    imaginary_part = cast(evaluator, NODE_CAST, part, imaginary_part);
    if (real_part.error || imaginary_part.error)
        return real_part.error ? real_part : imaginary_part;
    AUTO_BUFFER bytes = {0};
    buffer_append(&bytes, real_part.bytes);
    buffer_append(&bytes, imaginary_part.bytes);
    return value_of_copy(evaluator->scope.context, type, buffer_span(&bytes));
}

struct value complex_part(const struct evaluator *evaluator, struct value number, bool is_imaginary)
{
    if (!is_complex(number.type))
        return is_imaginary ? make_number(evaluator, &builtin_int, 0) : number;
    const struct type *part = part_type(evaluator, number.type);
    return operand(evaluator, value_part(number, part, is_imaginary ? part->size : 0));
}

/* Complex, of the type that an operation on the operands' parts has. */
static const struct type *result_type(const struct evaluator *evaluator, const struct type *a,
                                      const struct type *b)
{
    const struct type *left = part_type(evaluator, a), *right = part_type(evaluator, b);
    const struct type *part = left->kind == TYPE_FLOAT || right->kind == TYPE_FLOAT
                                  ? wider_real_type(left, right)
                                  : common_integer(evaluator, left, right);
    if (is_complex(a) && part == left)
        return a;
    return is_complex(b) && part == right ? b
                                          : complex_type(evaluator->scope.context->program, part);
}

/* a * b + c * d, or with a minus. */
static struct value products(const struct evaluator *evaluator, struct value a, struct value b,
                             int sign, struct value c, struct value d)
{
    return apply_binary(evaluator, sign, apply_binary(evaluator, '*', a, b),
                        apply_binary(evaluator, '*', c, d));
}

struct value apply_to_complex(const struct evaluator *evaluator, int operation, struct value left,
                              struct value right)
{
    if (!is_number(left.type) || !is_number(right.type) || is_decimal(left.type) ||
        is_decimal(right.type))
        return failure(evaluator, "Argument to complex arithmetic operation not supported.");
    const struct type *type = result_type(evaluator, left.type, right.type);
    const bool is_right_real = !is_complex(right.type);
    left = cast(evaluator, NODE_CAST, type, left);
    right = cast(evaluator, NODE_CAST, type, right);
    if (left.error || right.error)
        return left.error ? left : right;
    const struct value a = complex_part(evaluator, left, false),
                       b = complex_part(evaluator, left, true),
                       c = complex_part(evaluator, right, false),
                       d = complex_part(evaluator, right, true);
    switch (operation) {
    case '+':
    case '-':
        return make_complex(evaluator, type, apply_binary(evaluator, operation, a, c),
                            apply_binary(evaluator, operation, b, d));
    case '*':
        return make_complex(evaluator, type, products(evaluator, a, c, '-', b, d),
                            products(evaluator, a, d, '+', b, c));
    case '/': {
        if (is_right_real) /* whose square might overflow */
            return make_complex(evaluator, type, apply_binary(evaluator, '/', a, c),
                                apply_binary(evaluator, '/', b, c));
        const struct value norm = products(evaluator, c, c, '+', d, d);
        return make_complex(
            evaluator, type,
            apply_binary(evaluator, '/', products(evaluator, a, c, '+', b, d), norm),
            apply_binary(evaluator, '/', products(evaluator, b, c, '-', a, d), norm));
    }
    case OP_EQUAL:
    case OP_UNEQUAL:
        return truth_of(evaluator, apply_binary(evaluator, operation == OP_EQUAL ? '&' : '|',
                                                apply_binary(evaluator, operation, a, c),
                                                apply_binary(evaluator, operation, b, d)));
    default:
        if (is_comparison(operation))
            return failure(evaluator, "Invalid type combination in ordering comparison.");
        return failure(evaluator, "Invalid binary operation on numbers.");
    }
}
