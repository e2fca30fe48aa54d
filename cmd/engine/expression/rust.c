/* Rust's fields, elements and slices. rustc names a tuple's fields __0, __1 and so on, and makes a
 * slice a structure of data_ptr and length. */
#include "cmd/engine/view/rust/rust.h"
#include "cmd/engine/expression/library.h"
#include "cmd/engine/value/wide_pointer.h"

static bool has_field(const struct type *type, const char *name)
{
    return rust_field_type(type, name) != &unknown_type;
}

struct value rust_unit(const struct evaluator *evaluator)
{
    return value_of_bytes(
        type_make(evaluator->scope.context->program, (struct type){TYPE_INTEGER, .name = "()"}),
        (struct span){0});
}

struct value rust_copies(const struct evaluator *evaluator, struct value element, uint64_t count)
{
    struct frame_context *context = evaluator->scope.context;
    const struct type *type = type_array_of(context->program, element.type, count);
    if (evaluator->wants_only_type)
        return (struct value){.type = type};
    element = value_fetch(context, element);
    if (element.error || !value_is_known(&element))
        return element.error ? element : value_not_known(&element);
    if (type_size(type) > context->program->max_value_size)
        return failure(evaluator, "value requires %ju bytes, which is more than max-value-size",
                       (uintmax_t)type_size(type));
    AUTO_BUFFER bytes = {0};
    for (uint64_t i = 0; element.bytes.size && i < count; i++)
        buffer_append(&bytes, element.bytes);
    return value_of_copy(context, type, buffer_span(&bytes));
}

/* A reference, a box or a cell stands for what it holds. False for any other value. */
static bool look_inside(const struct evaluator *evaluator, struct value *value)
{
    const enum wide_kind kind = wide_kind_of(value->type);
    if (kind == NOT_WIDE || kind == WIDE_SLICE)
        return rust_held(evaluator, *value, value);
    *value = wide_pointer_target(evaluator->scope.context, *value);
    return !value->error;
}

static struct value missing_field(const struct evaluator *evaluator, const struct type *type,
                                  const char *name, bool is_variant)
{
    const char *own = type_strip(type)->name ?: "?";
    const size_t count = type_members(type)->count;
    const bool is_tuple = !count || has_field(type, "__0");
    if (!is_digit(*name))
        return is_tuple
                   ? failure(evaluator,
                             "Attempting to access named field %s of tuple variant %s, which "
                             "has only anonymous fields",
                             name, own)
                   : failure(evaluator, "Could not find field %s of struct variant %s", name, own);
    if (kind_of(type) != TYPE_STRUCTURE)
        return failure(evaluator, "Anonymous field access is only allowed on tuples, tuple "
                                  "structs, and tuple-like enum variants");
    if (is_tuple || strtoull(name, NULL, 10) >= count)
        return failure(evaluator, "Cannot access field %s of %s%s, there are only %zu fields", name,
                       is_variant ? "variant " : "", own, count);
    return is_variant ? failure(evaluator, "Variant %s is not a tuple variant", own)
                      : failure(evaluator,
                                "Attempting to access anonymous field %s of %s, which is not a "
                                "tuple, tuple struct, or tuple-like variant",
                                name, own);
}

struct value rust_field(const struct evaluator *evaluator, struct value object, const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    object = object_of(evaluator, object);
    /* A holder's own fields come first, as in gdb. */
    for (int depth = 0;
         depth < MAX_TYPE_DEPTH && !has_field(object.type, name) &&
         !(is_digit(*name) && has_field(object.type, "__0")) && look_inside(evaluator, &object);
         depth++)
        object = object_of(evaluator, object);
    const bool is_variant = !object.error && type_has_variants(object.type);
    if (is_variant) {
        const struct member *variant = value_variant(context, object);
        object = variant ? value_member(context, object, variant)
                         : failure(evaluator, "The enum's variant cannot be known.");
    }
    if (object.error || (!is_digit(*name) && !is_variant))
        return member_of(evaluator, object, NULL, name, false);
    const char *own = is_digit(*name) ? arena_format(context->arena, "__%s", name) : name;
    struct value field;
    return type_is_class(object.type) && value_find_member(context, object, own, &field)
               ? field
               : missing_field(evaluator, object.type, name, is_variant);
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
    struct library_object owner;
    value = rust_innermost(evaluator, value);
    if (value.error || kind_of(value.type) == TYPE_ARRAY)
        return value;
    if (!has_field(value.type, "data_ptr") && library_object_of(evaluator, value, &owner) &&
        (owner.traits & IS_CONTIGUOUS))
        return elements_of(&owner);
    return wide_kind_of(value.type) == WIDE_SLICE
               ? wide_pointer_target(evaluator->scope.context, value)
               : failure(evaluator, "Cannot subscript non-array type");
}

struct value rust_element(const struct evaluator *evaluator, struct value sequence,
                          struct value index)
{
    const struct type *type = type_strip(sequence.type);
    if (type->kind == TYPE_POINTER && kind_of(type->target) != TYPE_ARRAY &&
        !(type->name && (*type->name == '&' || starts_with(type->name, "alloc::boxed::Box<"))))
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
