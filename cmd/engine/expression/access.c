/* From one object to another: pointers, members and elements. */
#include "cmd/engine/expression/go.h"
#include "cmd/engine/expression/library.h"
#include "cmd/engine/format/type_name.h"
#include "cmd/engine/value/virtual_table.h"
#include "cmd/engine/value/wide_pointer.h"
#include "cmd/engine/view/go/go.h"

struct value address_of(const struct evaluator *evaluator, struct value value)
{
    /* As in gdb, `&&reference` is where the reference itself lies. */
    if (!value.error && value.in_memory && kind_of(value.type) == TYPE_REFERENCE) {
        value.type =
            type_pointer_to(evaluator->scope.context->program, type_strip(value.type)->target);
        return value;
    }
    value = without_reference(evaluator, value);
    if (value.error)
        return value;
    if (!value.in_memory && !value.is_packed)
        return failure(evaluator, "Attempt to take address of value not located in memory.");
    return make_pointer(evaluator, value.type, value.address);
}

static struct value follow(const struct evaluator *evaluator, struct value pointer)
{
    return evaluator->wants_only_type ? value_at(type_strip(pointer.type)->target, 0)
                                      : value_dereference(evaluator->scope.context, pointer);
}

struct value dereference(const struct evaluator *evaluator, struct value pointer)
{
    const struct type *type = type_strip(pointer.type);
    if (pointer.error || type->kind == TYPE_FUNCTION)
        return pointer;
    if (type->kind == TYPE_POINTER && kind_of(type->target) == TYPE_VOID &&
        !evaluator->wants_only_type)
        return failure(evaluator, "Attempt to dereference a generic pointer.");
    if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        return follow(evaluator, pointer);
    if (type->kind == TYPE_ARRAY && !is_vector(type))
        return value_part(pointer, type->target, 0);
    if (has_operators(evaluator, type))
        return call_method(evaluator, pointer, "operator*", (struct values){0});
    if (wide_kind_of(type) != NOT_WIDE)
        return wide_pointer_target(evaluator->scope.context, pointer);
    if (go_held(evaluator, pointer, &pointer))
        return kind_of(pointer.type) == TYPE_POINTER && !go_printer(pointer.type)
                   ? follow(evaluator, pointer)
                   : pointer;
    if (rust_held(evaluator, pointer, &pointer))
        return pointer;
    if (type->kind == TYPE_MEMBER_POINTER || type->kind == TYPE_METHOD_POINTER)
        return failure(evaluator, "Attempt to dereference pointer to member without an object");
    if (type->kind != TYPE_INTEGER && (type->kind != TYPE_CHARACTER || speaks_rust(evaluator)))
        return failure(evaluator, "Attempt to take contents of a non-pointer value.");
    pointer = operand(evaluator, pointer);
    return pointer.error ? pointer : value_at(&builtin_int, (uint64_t)integer_of(&pointer));
}

struct value object_of(const struct evaluator *evaluator, struct value value)
{
    for (;;) {
        const struct type *type = type_strip(value.type);
        if (value.error)
            return value;
        if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
            value = follow(evaluator, value);
        else if (type->kind == TYPE_ARRAY && !speaks_rust(evaluator))
            value = value_part(value, type->target, 0);
        else
            return value;
    }
}

static bool find_member(const struct evaluator *evaluator, struct value object, const char *name,
                        struct value *out)
{
    /* An absent object has members too, and none of them is read. */
    if (!value_find_member(
            evaluator->scope.context,
            evaluator->wants_only_type ? (struct value){.type = object.type} : object, name, out))
        return false;
    if (evaluator->wants_only_type && !out->error)
        *out = value_at(out->type, 0);
    return true;
}

const struct member *find_method(const struct type *type, const char *name)
{
    array_each (member, type_declarations(type))
        if (member->kind == MEMBER_METHOD && member->name && strcmp(member->name, name) == 0)
            return member;
    return NULL;
}

static struct value method_of(const struct evaluator *evaluator, const struct type *class,
                              const char *name)
{
    const struct values methods = lookup_methods(&evaluator->scope, class, name);
    const struct member *declared = find_method(class, name);
    if (!methods.count && !declared)
        return failure(evaluator, "There is no member%s named %s.",
                       speaks_cxx(evaluator) ? " or method" : "", name);
    if (methods.count != 1)
        return failure(evaluator, "cannot resolve overloaded method `%s': no arguments supplied",
                       name);
    struct value method = methods.items[0];
    if (*name == '~' && declared && method.in_memory)
        method = value_at(declared->type, method.address); /* with its hidden parameters */
    method.type = type_as_method(evaluator->scope.context->program, method.type, class);
    return method;
}

struct value member_of(const struct evaluator *evaluator, struct value object,
                       const struct type *base, const char *name, bool is_arrow)
{
    object = without_reference(evaluator, object);
    const bool may_be_smart = is_arrow && has_operators(evaluator, object.type);
    struct value member, pointer;
    if (may_be_smart &&
        call_library_method(evaluator, object, "operator->", (struct values){0}, &pointer))
        object = pointer;
    const struct value holder = object;
    object = object_of(evaluator, object);
    if (object.error)
        return object;
    if (!type_is_class(object.type))
        return failure(evaluator,
                       "Attempt to extract a component of a value that is not a structure%s.",
                       is_arrow ? " pointer" : "");
    if (base && !find_base(evaluator, object, base, &object))
        return failure(evaluator, "%s is not a base class of the object.",
                       type_strip(base)->name ?: "That");
    if (object.error)
        return object;
    if (find_member(evaluator, object, name, &member))
        return member;
    if (is_arrow && !base && evaluator->options.finds_dynamic_members &&
        value_dynamic_pointer(evaluator->scope.context, holder, &pointer) &&
        find_member(evaluator, object_of(evaluator, pointer), name, &member))
        return member;
    if (go_held(evaluator, object, &pointer) &&
        type_is_class((pointer = object_of(evaluator, pointer)).type) &&
        find_member(evaluator, pointer, name, &member))
        return member;
    return method_of(evaluator, object.type, name);
}

struct value element_of(const struct evaluator *evaluator, struct value array, struct value index)
{
    array = without_reference(evaluator, array);
    const struct type *type = type_strip(array.type);
    if (array.error || index.error)
        return array.error ? array : index;
    struct value element;
    if (go_element(evaluator, array, index, &element))
        return element;
    if (has_operators(evaluator, type))
        return call_method(evaluator, array, "operator[]", (struct values){&index, 1});
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_POINTER) {
        AUTO_BUFFER name = {0};
        append_type_name(array.type, evaluator->language, &name);
        return failure(evaluator, "cannot subscript something of type `%s'", buffer_text(&name));
    }
    index = expression_integer(evaluator, index);
    if (index.error)
        return index;
    const uint64_t number = (uint64_t)integer_of(&index) - (uint64_t)type->dimension.lower;
    if (type->kind == TYPE_POINTER)
        return dereference(evaluator, number ? apply_binary(evaluator, '+', array, index) : array);
    if (number && !type_has_known_size(type->target) && !evaluator->wants_only_type)
        return failure(evaluator, "The size of the array's elements is not known.");
    const bool has_bounds = is_shape(type->owner->bound) && !(type->flags & TYPE_IS_INCOMPLETE);
    if ((!array.in_memory || is_vector(type) || has_bounds) && number >= type->number)
        return failure(evaluator, "no such vector element");
    return value_element(array, number);
}

struct value repeat(const struct evaluator *evaluator, struct value first, struct value count)
{
    first = without_reference(evaluator, first);
    count = expression_integer(evaluator, count);
    if (first.error || count.error)
        return first.error ? first : count;
    if (kind_of(first.type) == TYPE_UNKNOWN)
        return operand(evaluator, first); /* which refuses it */
    if (!first.in_memory)
        return failure(evaluator, "Only values in memory can be extended with '@'.");
    if (integer_of(&count) < 1)
        return failure(evaluator, "Invalid number %jd of repetitions.",
                       (intmax_t)integer_of(&count));
    return value_at(
        type_array_of(evaluator->scope.context->program, first.type, (uint64_t)integer_of(&count)),
        first.address);
}
