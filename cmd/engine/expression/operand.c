/* Values as operators take and give them. */
#include "cmd/engine/expression/fortran/fortran.h"
#include "cmd/engine/expression/operations.h"

struct value make_number(const struct evaluator *evaluator, const struct type *type,
                         unsigned __int128 number)
{
    return value_of_number(evaluator->scope.context, type, number);
}

struct value make_pointer(const struct evaluator *evaluator, const struct type *target,
                          uint64_t address)
{
    return make_number(evaluator, type_pointer_to(evaluator->scope.context->program, target),
                       address);
}

struct value make_truth(const struct evaluator *evaluator, bool truth)
{
    if (speaks_fortran(evaluator))
        return make_number(evaluator, fortran_type(program_of(evaluator), "logical", 4), truth);
    return make_number(evaluator, speaks_c(evaluator) ? &builtin_int : &builtin_bool, truth);
}

struct value make_word(const struct evaluator *evaluator, uint64_t number, bool is_signed)
{
    const struct arch *arch = arch_of(evaluator);
    return make_number(evaluator,
                       speaks_rust(evaluator)
                           ? builtin_rust_type(arch, is_signed ? "isize" : "usize")
                           : builtin_integer(arch, arch->word_size, is_signed),
                       number);
}

struct value without_reference(const struct evaluator *evaluator, struct value value)
{
    return !value.error && kind_of(value.type) == TYPE_REFERENCE ? dereference(evaluator, value)
                                                                 : value;
}

struct value operand(const struct evaluator *evaluator, struct value value)
{
    value = without_reference(evaluator, value);
    const struct type *type = type_strip(value.type);
    if (type->dimension.presence || type_is_strided(type))
        return failure(evaluator, "The array has no elements in a row, and so is no pointer.");
    const bool is_scalar = !type_is_aggregate(type) || is_vector(type);
    if (value.in_memory &&
        ((type->kind == TYPE_ARRAY && !is_scalar) || type->kind == TYPE_FUNCTION))
        return make_pointer(evaluator, type->kind == TYPE_ARRAY ? type->target : value.type,
                            value.address);
    if (value.error || !is_scalar || type->kind == TYPE_VOID)
        return value;
    if (type->kind == TYPE_UNKNOWN)
        return failure(evaluator, "The value has unknown type; cast it to its declared type");
    if (type->kind == TYPE_FLOAT && type->size != 2 && type->size != 4 && type->size != 8 &&
        type->size != 12 && type->size != 16)
        return failure(evaluator,
                       "fastbt does not compute with floating-point numbers of that size.");
    if (evaluator->wants_only_type && (value.is_lazy || !value_is_known(&value)))
        return make_number(evaluator, value.type, 0);
    value = value_decoded(evaluator->scope.context, value_fetch(evaluator->scope.context, value));
    if (value.error || value_is_known(&value))
        return value;
    return value_not_known(&value);
}

struct value decayed(const struct evaluator *evaluator, struct value value)
{
    const bool decays = kind_of(value.type) == TYPE_ARRAY || kind_of(value.type) == TYPE_FUNCTION;
    return decays && value.in_memory && !speaks_rust(evaluator) &&
                   !language_is_fortran(evaluator->language)
               ? operand(evaluator, value)
               : value;
}

__int128 integer_of(const struct value *value)
{
    const unsigned __int128 bits = value_bits(value);
    return is_signed(value->type) || kind_of(value->type) == TYPE_MEMBER_POINTER
               ? sign_extend_wide(bits, value->bytes.size)
               : (__int128)bits;
}

struct value expression_integer(const struct evaluator *evaluator, struct value value)
{
    value = operand(evaluator, value);
    if (!value.error && !is_arithmetic(value.type) && !is_address(value.type))
        return failure(evaluator, "Value can't be converted to integer.");
    return cast(evaluator, NODE_CAST, builtin_integer(arch_of(evaluator), 8, true), value);
}
