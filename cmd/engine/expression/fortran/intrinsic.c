/* Fortran's intrinsic functions: those that inquire about an object, and a few of arithmetic. */
#include <ctype.h>

#include "cmd/engine/expression/fortran/fortran.h"

enum { MAX_ARGUMENTS = 3 };

struct call {
    const struct evaluator *evaluator;
    const char *name, *title; /* in lower and in upper case */
    struct value arguments[MAX_ARGUMENTS];
    size_t count;
};

static bool is_called(const struct call *call, const char *name)
{
    return strcmp(call->name, name) == 0;
}

static struct value integer_argument(const struct call *call, size_t place)
{
    const struct evaluator reader = in_mode(call->evaluator, false);
    return is_integral(call->arguments[place].type)
               ? expression_integer(&reader, call->arguments[place])
               : failure(&reader, "argument %zu to %s must be an integer", place + 1, call->title);
}

/* A value with only the type of that kind which the argument asks for, or of kind 4. */
static struct value result_type(const struct call *call, const char *base, size_t place)
{
    const struct value kind = place < call->count ? integer_argument(call, place)
                                                  : make_number(call->evaluator, &builtin_int, 4);
    if (kind.error)
        return kind;
    const struct type *type = fortran_type(program_of(call->evaluator), base, integer_of(&kind));
    return type ? (struct value){.type = type}
                : failure(call->evaluator, "unsupported kind %jd for type %s*4",
                          (intmax_t)integer_of(&kind), base);
}

static struct value integer_result(const struct call *call, __int128 number, size_t kind_place)
{
    const struct value result = result_type(call, "integer", kind_place);
    return result.error ? result
                        : make_number(call->evaluator, result.type, (unsigned __int128)number);
}

static struct value presence(const struct call *call)
{
    const struct value *object = call->arguments;
    const struct type *type = type_strip(object->type);
    struct shape shape;
    if (type->kind == TYPE_POINTER)
        return truth_of(call->evaluator, *object);
    if (type_has_shape(type))
        return value_not_known(object);
    if (type->kind != TYPE_ARRAY || !is_shape(type->owner->bound) ||
        !shape_read(type->owner->bound, &shape) || !(shape.allocated.kind || shape.associated.kind))
        return failure(call->evaluator, is_called(call, "allocated")
                                            ? "ALLOCATED can only be applied to arrays"
                                            : "ASSOCIATED can only be applied to pointers");
    return make_truth(call->evaluator, type->dimension.presence == PRESENT);
}

/* Whether they are the same elements in the same order. */
static bool has_same_elements(const struct type *a, const struct type *b)
{
    a = type_strip(a);
    b = type_strip(b);
    for (; a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY;
         a = type_strip(a->target), b = type_strip(b->target))
        if (!a->number || a->number != b->number ||
            (a->number > 1 && type_stride(a) != type_stride(b)))
            return false;
    return a->kind == b->kind && type_size(a) == type_size(b);
}

static struct value associated(const struct call *call)
{
    const struct value is_associated = presence(call);
    if (call->count == 1 || is_associated.error || !value_bits(&is_associated))
        return is_associated;
    struct value ends[2];
    for (size_t i = 0; i < 2; i++) {
        ends[i] = call->arguments[i];
        if (kind_of(ends[i].type) == TYPE_POINTER)
            ends[i] = dereference(call->evaluator, ends[i]);
        if (ends[i].error || !ends[i].in_memory)
            return ends[i].error ? ends[i] : value_not_known(&ends[i]);
    }
    return make_truth(call->evaluator, ends[0].address == ends[1].address &&
                                           has_same_elements(ends[0].type, ends[1].type));
}

/* LBOUND, UBOUND, SHAPE or SIZE of one dimension. */
static __int128 measure(const struct call *call, const struct type *dimension)
{
    const __int128 lower = dimension->dimension.lower;
    return is_called(call, "lbound")   ? lower
           : is_called(call, "ubound") ? lower + dimension->number - 1
                                       : dimension->number;
}

static struct value list_of_measures(const struct call *call, const struct type *const *dimensions,
                                     size_t rank)
{
    AUTO_BUFFER bytes = {0};
    struct program *program = program_of(call->evaluator);
    for (size_t i = 0; i < rank; i++)
        buffer_append(&bytes,
                      integer_result(call, measure(call, dimensions[i]), MAX_ARGUMENTS).bytes);
    return value_of_copy(call->evaluator->scope.context,
                         fortran_array_of(program, fortran_type(program, "integer", 4), rank),
                         buffer_span(&bytes));
}

static struct value bounds(const struct call *call)
{
    const struct evaluator *evaluator = call->evaluator;
    const struct type *dimensions[MAX_RANK], *type = type_strip(call->arguments->type);
    if (!type_is_dimension(type))
        return is_called(call, "shape")
                   ? list_of_measures(call, NULL, 0)
                   : failure(evaluator, "%s can only be applied to arrays", call->title);
    if (type->dimension.presence)
        return failure(evaluator,
                       is_called(call, "shape")
                           ? "The array passed to %s must be allocated or associated"
                           : "%s can only be used on allocated/associated arrays",
                       call->title);
    if (type_has_shape(type))
        return value_not_known(call->arguments);
    size_t first = 0, end = fortran_dimensions(type, dimensions);
    if (call->count > 1) {
        const struct value which = integer_argument(call, 1);
        if (which.error)
            return which;
        if (integer_of(&which) < 1 || integer_of(&which) > end)
            return is_called(call, "size")
                       ? failure(evaluator, "DIM argument to SIZE must be between 1 and %zu", end)
                       : failure(evaluator, "%s dimension must be from 1 to %zu", call->title, end);
        end = (size_t)integer_of(&which);
        first = end - 1;
    }
    if (!is_called(call, "lbound") &&
        (dimensions[end - 1]->flags & (TYPE_IS_INCOMPLETE | TYPE_HAS_LOST_BOUND)))
        return failure(evaluator, "failed to find array bounds");
    if (call->count == 1 && !is_called(call, "size"))
        return list_of_measures(call, dimensions, end);
    unsigned __int128 product = 1;
    for (size_t i = first; i < end; i++)
        product *= (unsigned __int128)measure(call, dimensions[i]);
    return integer_result(call, (__int128)product, 2);
}

static struct value rank(const struct call *call)
{
    const struct type *dimensions[MAX_RANK], *type = type_strip(call->arguments->type);
    const struct type *declared = type->dimension.presence ? type->owner : type;
    struct shape shape;
    if (!type_has_shape(declared))
        return integer_result(
            call, type_is_dimension(type) ? fortran_dimensions(type, dimensions) : 0, 1);
    return shape_read(declared->bound, &shape) && !shape.rank.kind
               ? integer_result(call, shape.is_string ? 0 : shape.count, 1)
               : value_not_known(call->arguments);
}

static struct value kind(const struct call *call)
{
    const struct type *type = type_strip(call->arguments->type);
    while (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER)
        type = type_strip(type->target);
    if (!is_number(type))
        return failure(call->evaluator, "argument to kind must be an intrinsic type");
    const uint64_t size = type->size / (is_complex(type) ? 2 : 1);
    const bool is_x87 = !is_integral(type) && size > 8 && !(type->flags & TYPE_IS_QUAD);
    return make_number(call->evaluator, &builtin_int, is_x87 ? 10 : size);
}

static struct value size_in_bytes(const struct call *call)
{
    const struct type *type = type_resolve(call->arguments->type);
    if (type->kind == TYPE_UNKNOWN || type_has_shape(type) ||
        (type->flags & (TYPE_IS_INCOMPLETE | TYPE_HAS_LOST_BOUND)))
        return failure(call->evaluator, "The size of an incomplete type is not known.");
    const uint64_t size = size_of(type);
    return size > INT32_MAX ? make_word(call->evaluator, size, false)
                            : make_number(call->evaluator, &builtin_int, size);
}

static struct value location(const struct call *call)
{
    const struct value pointer = address_of(call->evaluator, call->arguments[0]);
    return pointer.error ? pointer
                         : make_number(call->evaluator,
                                       fortran_type(program_of(call->evaluator), "integer",
                                                    type_size(pointer.type)),
                                       value_bits(&pointer));
}

static struct value absolute(const struct call *call)
{
    const struct value number = operand(call->evaluator, call->arguments[0]);
    if (number.error || !is_arithmetic(number.type))
        return number.error ? number
                            : failure(call->evaluator, "ABS of type %s not supported",
                                      type_strip(number.type)->name ?: "?");
    return real_of(&number) < 0 ? cast(call->evaluator, NODE_CAST, number.type,
                                       apply_unary(call->evaluator, '-', number))
                                : number;
}

/* Whether its whole part fits in __int128, with every digit. */
static bool is_moderate(real number)
{
    return number > -0x1p100 && number < 0x1p100;
}

static struct value rounded(const struct call *call)
{
    const struct value number = operand(call->evaluator, call->arguments[0]);
    if (number.error)
        return number;
    if (kind_of(number.type) != TYPE_FLOAT)
        return failure(call->evaluator, "argument to %s must be of type float", call->title);
    const real exact = real_of(&number);
    if (!is_moderate(exact))
        return failure(call->evaluator, "The argument to %s is out of range.", call->title);
    const __int128 whole = (__int128)exact;
    return integer_result(
        call, is_called(call, "floor") ? whole - (exact < whole) : whole + (exact > whole), 1);
}

/* By long division, in which every step is exact. Both are finite, and `divisor` is positive. */
static real real_remainder(real dividend, real divisor)
{
    real rest = dividend < 0 ? -dividend : dividend, multiple = divisor;
    while (multiple <= rest / 2)
        multiple *= 2;
    while (rest >= divisor) {
        rest -= rest >= multiple ? multiple : 0;
        multiple /= 2;
    }
    return dividend < 0 ? -rest : rest;
}

/* MOD has the sign of the dividend, and MODULO that of the divisor. */
static struct value remainder_of(const struct call *call)
{
    const struct evaluator *evaluator = call->evaluator;
    const struct value a = operand(evaluator, call->arguments[0]);
    const struct value b = operand(evaluator, call->arguments[1]);
    if (a.error || b.error)
        return a.error ? a : b;
    if (!is_arithmetic(a.type) || kind_of(a.type) != kind_of(b.type))
        return failure(evaluator, "non-matching types for parameters to %s ()", call->title);
    if (evaluator->wants_only_type)
        return a;
    const real dividend = real_of(&a), divisor = real_of(&b);
    if (divisor == 0)
        return failure(evaluator, "calling %s (N, 0) is undefined", call->title);
    if (!is_moderate(dividend) || !is_moderate(divisor))
        return failure(evaluator, "The argument to %s is out of range.", call->title);
    real rest = real_remainder(dividend, divisor < 0 ? -divisor : divisor);
    if (is_called(call, "modulo") && rest != 0 && (rest < 0) != (divisor < 0))
        rest += divisor;
    return is_integral(a.type) ? make_number(evaluator, a.type, (unsigned __int128)(__int128)rest)
                               : value_of_real(evaluator, a.type, rest);
}

static struct value to_complex(const struct call *call)
{
    const struct evaluator *evaluator = call->evaluator;
    const struct value result = result_type(call, "complex", 2), first = call->arguments[0];
    if (result.error)
        return result;
    if (call->count > 1 && (is_complex(first.type) || is_complex(call->arguments[1].type)))
        return failure(evaluator, "Types of arguments for CMPLX called with more than one argument "
                                  "must be REAL or INTEGER");
    return make_complex(evaluator, result.type, complex_part(evaluator, first, false),
                        call->count > 1 ? call->arguments[1]
                                        : complex_part(evaluator, first, true));
}

static const struct intrinsic {
    const char *name;
    size_t least, most; /* arguments */
    struct value (*apply)(const struct call *call);
} intrinsics[] = {
    {"abs", 1, 1, absolute},     {"allocated", 1, 1, presence},  {"associated", 1, 2, associated},
    {"ceiling", 1, 2, rounded},  {"cmplx", 1, 3, to_complex},    {"floor", 1, 2, rounded},
    {"kind", 1, 1, kind},        {"lbound", 1, 3, bounds},       {"loc", 1, 1, location},
    {"mod", 2, 2, remainder_of}, {"modulo", 2, 2, remainder_of}, {"rank", 1, 1, rank},
    {"shape", 1, 1, bounds},     {"size", 1, 3, bounds},         {"sizeof", 1, 1, size_in_bytes},
    {"ubound", 1, 3, bounds},
};

static const struct intrinsic *find_intrinsic(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (strcmp(name, intrinsics[i].name) == 0)
            return &intrinsics[i];
    return NULL;
}

bool is_fortran_intrinsic(const char *name)
{
    return find_intrinsic(name);
}

struct value fortran_intrinsic(const struct evaluator *evaluator, const struct node *node)
{
    const struct intrinsic *intrinsic = find_intrinsic(node->name);
    char *title = arena_format(evaluator->scope.context->arena, "%s", node->name);
    for (char *at = title; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    struct call call = {evaluator, node->name, title, .count = 0};
    const struct node *argument = node->right;
    for (; argument && call.count < intrinsic->most; argument = argument->next) {
        const bool is_measured_type =
            argument->kind == NODE_TYPE && intrinsic->apply == size_in_bytes;
        const struct value value = is_measured_type ? evaluate_type(evaluator, argument)
                                                    : fortran_object(evaluator, argument);
        if (value.error)
            return value;
        call.arguments[call.count++] = value;
    }
    return argument || call.count < intrinsic->least
               ? failure(evaluator, "wrong number of arguments for %s", title)
               : intrinsic->apply(&call);
}
