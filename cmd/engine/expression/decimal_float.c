/* _Decimal32, _Decimal64 and _Decimal128 in expressions. */
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/format/format.h"
#include "cmd/engine/value/decimal.h"

static struct decimal stored_decimal(const struct value *value)
{
    return decimal_decode(value_bits(value), value->bytes.size);
}

/* As in gdb, a binary fraction is converted by way of the digits that it is shown with. */
static struct decimal decimal_of(const struct value *value, uint64_t size)
{
    if (is_decimal(value->type))
        return stored_decimal(value);
    if (kind_of(value->type) == TYPE_FLOAT) {
        AUTO_BUFFER text = {0};
        const char *end;
        const struct value plain = value_of_bytes(type_strip(value->type), value->bytes);
        format_float(&plain, &text);
        return decimal_parse(buffer_text(&text), &end, size);
    }
    const bool is_negative = is_signed(value->type) && integer_of(value) < 0;
    const unsigned __int128 bits = (unsigned __int128)integer_of(value);
    return (struct decimal){.is_negative = is_negative, .coefficient = is_negative ? -bits : bits};
}

static struct value make_decimal(const struct evaluator *evaluator, const struct type *type,
                                 struct decimal number)
{
    return make_number(evaluator, type, decimal_encode(number, type_size(type)));
}

struct value cast_to_decimal(const struct evaluator *evaluator, const struct type *type,
                             struct value number)
{
    return make_decimal(evaluator, type, decimal_of(&number, type_size(type)));
}

struct value cast_decimal_to_integer(const struct evaluator *evaluator, const struct type *type,
                                     struct value value)
{
    const struct decimal number = stored_decimal(&value);
    unsigned __int128 whole;
    if (!decimal_truncate(number, &whole) || (type_size(type) <= 8 && whole > UINT64_MAX))
        return failure(evaluator, "The number is too large for an integer.");
    return make_number(evaluator, type, number.is_negative ? -whole : whole);
}

real real_of_decimal(const struct value *value)
{
    AUTO_BUFFER text = {0};
    struct decimal number = stored_decimal(value);
    if (decimal_is_nan(number))
        number = (struct decimal){DECIMAL_NAN, .is_negative = number.is_negative};
    decimal_append(number, &text);
    return real_from_text(buffer_text(&text), NULL);
}

struct value apply_to_decimals(const struct evaluator *evaluator, int operation, struct value left,
                               struct value right)
{
    if (kind_of(left.type) == kind_of(right.type) &&
        is_decimal(left.type) != is_decimal(right.type))
        return failure(evaluator,
                       "Mixing decimal floating types with other floating types is not allowed.");
    const struct type *type = wider_real_type(left.type, right.type);
    left = cast_to_decimal(evaluator, type, left);
    right = cast_to_decimal(evaluator, type, right);
    const struct decimal a = stored_decimal(&left), b = stored_decimal(&right);
    const bool has_nan = decimal_is_nan(a) || decimal_is_nan(b);
    if (is_comparison(operation))
        return make_truth(evaluator, has_nan ? operation == OP_UNEQUAL
                                             : comparison_holds(operation, decimal_compare(a, b)));
    if (operation != '+' && operation != '-' && operation != '*' && operation != '/')
        return failure(evaluator, "Operation not valid for decimal floating point number.");
    const struct decimal result = decimal_apply(operation, a, b, type->size);
    if (decimal_is_nan(result) && !has_nan && !evaluator->wants_only_type)
        return failure(evaluator, "Cannot perform operation: %s",
                       operation == '/' && b.kind == DECIMAL_FINITE ? "Division undefined"
                                                                    : "Invalid operation");
    return make_decimal(evaluator, type, result);
}
