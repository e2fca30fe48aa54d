/* Rust's fields, elements and slices. rustc names a tuple's fields __0, __1 and so on, and makes a
 * slice a structure of data_ptr and length. */
#include "cmd/engine/expression/operations.h"

struct value rust_field(const struct evaluator *evaluator, struct value object, const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    object = object_of(evaluator, object);
    if (!object.error && type_has_variants(object.type)) {
        const struct member *variant = value_variant(context, object);
        object = variant ? value_member(context, object, variant)
                         : failure(evaluator, "The enum's variant cannot be known.");
    }
    if (!is_digit(*name) || object.error)
        return member_of(evaluator, object, NULL, name, false);
    if (!is_class(object.type))
        return failure(evaluator, "Anonymous field access is only allowed on tuples, tuple "
                                  "structs, and tuple-like enum variants");
    struct value field;
    if (value_find_member(context, object, arena_format(context->arena, "__%s", name), &field))
        return field;
    return failure(evaluator, "Cannot access field %s of %s, there are only %zu fields", name,
                   type_strip(object.type)->name ?: "?", type_members(object.type)->count);
}

/* An array, or a slice as the array that it borrows. */
static struct value as_array(const struct evaluator *evaluator, struct value value)
{
    struct frame_context *context = evaluator->scope.context;
    struct value data, length;
    value = object_of(evaluator, value);
    if (value.error || kind_of(value.type) == TYPE_ARRAY)
        return value;
    if (!value_find_member(context, value, "data_ptr", &data) ||
        !value_find_member(context, value, "length", &length) || kind_of(data.type) != TYPE_POINTER)
        return failure(evaluator, "Cannot subscript non-array type");
    data = operand(evaluator, data);
    length = operand(evaluator, length);
    if (data.error || length.error)
        return data.error ? data : length;
    return value_at(type_array_of(context->program, type_strip(data.type)->target,
                                  (uint64_t)integer_of(&length)),
                    (uint64_t)integer_of(&data));
}

struct value rust_element(const struct evaluator *evaluator, struct value sequence,
                          struct value index)
{
    const struct type *type = type_strip(sequence.type);
    if (type->kind == TYPE_POINTER && kind_of(type->target) != TYPE_ARRAY &&
        !(type->name && *type->name == '&'))
        return element_of(evaluator, sequence, index);
    const struct value array = as_array(evaluator, sequence);
    index = expression_integer(evaluator, index);
    if (array.error || index.error)
        return array.error ? array : index;
    if (integer_of(&index) < 0)
        return failure(evaluator, "Index less than zero");
    if (!evaluator->wants_only_type && integer_of(&index) >= type_strip(array.type)->number)
        return failure(evaluator, "Index greater than length");
    return element_of(evaluator, array, index);
}

static const struct type *slice_type(const struct evaluator *evaluator, const struct type *element)
{
    struct program *program = evaluator->scope.context->program;
    const struct type *word = builtin_rust_type(arch_of(evaluator), "usize");
    const struct member fields[] = {
        {MEMBER_FIELD, .name = "data_ptr", .type = type_pointer_to(program, element)},
        {MEMBER_FIELD, .name = "length", .type = word, .number = (int64_t)word->size * 8},
    };
    const char *name = arena_format(&program->type_arena, "&[%s]", element->name ?: "_");
    return type_make_with(program,
                          (struct type){TYPE_STRUCTURE, .size = 2 * word->size, .name = name},
                          (struct members){fields, COUNT_OF(fields)});
}

struct value rust_slice(const struct evaluator *evaluator, struct value sequence,
                        const struct value *low, const struct value *high)
{
    const struct value array = as_array(evaluator, sequence), start = address_of(evaluator, array);
    const struct type *type = type_strip(array.type);
    const struct value first = expression_integer(evaluator,
                                                  low ? *low : make_word(evaluator, 0, false)),
                       end = expression_integer(
                           evaluator, high ? *high : make_word(evaluator, type->number, false));
    if (start.error || first.error || end.error)
        return start.error ? start : first.error ? first : end;
    const __int128 from = integer_of(&first), to = integer_of(&end);
    if (!evaluator->wants_only_type && (from < 0 || from > to || to > type->number))
        return failure(evaluator, from < 0    ? "Index less than zero"
                                  : from > to ? "Low index greater than high index"
                                              : "High index greater than length");
    const uint8_t word = arch_of(evaluator)->word_size;
    const uint64_t address =
        truncate_to(array.address + (uint64_t)from * type_size(type->target), word);
    return make_number(
        evaluator, is_class(sequence.type) ? sequence.type : slice_type(evaluator, type->target),
        (unsigned __int128)(to - from) << 8 * word | address);
}
