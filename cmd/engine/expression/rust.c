/* Rust's fields, elements and slices. rustc names a tuple's fields __0, __1 and so on, and makes a
 * slice a structure of data_ptr and length. */
#include "cmd/engine/view/rust/rust.h"
#include "cmd/engine/expression/library.h"

static bool has_field(const struct type *type, const char *name)
{
    return rust_field_type(type, name) != &unknown_type;
}

struct value rust_field(const struct evaluator *evaluator, struct value object, const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    object = object_of(evaluator, object);
    /* A holder's own fields come first, as in gdb. */
    for (int depth = 0; depth < MAX_TYPE_DEPTH && !has_field(object.type, name) &&
                        !(is_digit(*name) && has_field(object.type, "__0")) &&
                        rust_held(evaluator, object, &object);
         depth++)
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

static struct value elements_of(const struct library_object *owner)
{
    const struct evaluator *evaluator = owner->evaluator;
    if (owner->view.problem)
        return library_damage(owner);
    struct value first =
        evaluator->wants_only_type ? library_placeholder(owner, 0) : owner->view.inner;
    if (owner->traits & IS_TEXT)
        first = value_at(builtin_rust_type(arch_of(evaluator), "u8"), first.address);
    return first.error ? first
                       : value_at(type_array_of(evaluator->scope.context->program, first.type,
                                                owner->view.length),
                                  first.address);
}

struct value rust_as_array(const struct evaluator *evaluator, struct value value)
{
    struct frame_context *context = evaluator->scope.context;
    struct value data, length;
    struct library_object owner;
    value = rust_innermost(evaluator, value);
    if (value.error || kind_of(value.type) == TYPE_ARRAY)
        return value;
    if (!has_field(value.type, "data_ptr") && library_object_of(evaluator, value, &owner) &&
        (owner.traits & IS_CONTIGUOUS))
        return elements_of(&owner);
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
        !(type->name && (*type->name == '&' || strncmp(type->name, "alloc::boxed::Box<", 18) == 0)))
        return element_of(evaluator, sequence, index);
    struct value element;
    sequence = rust_innermost(evaluator, sequence);
    if (!(rust_traits(type_strip(sequence.type)->name ?: "") & IS_CONTIGUOUS) &&
        call_library_method(evaluator, sequence, "operator[]", (struct values){&index, 1},
                            &element))
        return element;
    const struct value array = rust_as_array(evaluator, sequence);
    index = expression_integer(evaluator, index);
    if (array.error || index.error)
        return array.error ? array : index;
    if (integer_of(&index) < 0)
        return failure(evaluator, "Index less than zero");
    if (!evaluator->wants_only_type && integer_of(&index) >= type_strip(array.type)->number)
        return failure(evaluator, "Index greater than length");
    return element_of(evaluator, array, index);
}

struct value rust_slice(const struct evaluator *evaluator, struct value sequence,
                        const struct value *low, const struct value *high)
{
    sequence = rust_innermost(evaluator, sequence);
    const struct value array = rust_as_array(evaluator, sequence),
                       start = address_of(evaluator, array);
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
    struct frame_context *context = evaluator->scope.context;
    const char *name = rust_traits(type_strip(sequence.type)->name ?: "") & IS_TEXT
                           ? "&str"
                           : arena_format(context->arena, "&[%s]", type->target->name ?: "_");
    return rust_make_slice(
        context, name,
        value_at(type->target, array.address + (uint64_t)from * type_size(type->target)),
        (uint64_t)(to - from));
}
