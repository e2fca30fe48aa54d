/* Calls. A core runs no code, so only those that fastbt answers itself succeed. */
#include "cmd/engine/expression/classes.h"
#include "cmd/engine/expression/library.h"

struct value refuse_call(const struct evaluator *evaluator)
{
    return value_failure(evaluator->scope.context, ERROR_REFUSED,
                         "You can't do that without a process to debug.");
}

struct value call_method(const struct evaluator *evaluator, struct value object, const char *name,
                         struct values arguments)
{
    struct value result;
    if (object.error)
        return object;
    return call_library_method(evaluator, object, name, arguments, &result) ||
                   (evaluator->wants_only_type &&
                    result_of_method(evaluator, object.type, name, arguments, &result))
               ? result
               : refuse_call(evaluator);
}

/* Unlike one of C, it may hold NULs. */
static struct value read_library_text(const struct library_object *text, struct buffer *out)
{
    const struct evaluator *evaluator = text->evaluator;
    const struct view *view = &text->view;
    if (view->kind == VIEW_INVALID)
        return library_damage(text);
    if (view->length && (!view->inner.in_memory || type_size(view->inner.type) != 1))
        return failure(evaluator, "The argument is not a string of bytes in memory.");
    for (uint64_t i = 0; i < view->length; i++) {
        const struct value unit =
            operand(evaluator, value_at(&builtin_char, view->inner.address + i));
        if (unit.error || program_is_cancelled(evaluator->scope.context->program))
            return unit.error ? unit : value_cancelled();
        buffer_byte(out, (uint8_t)value_bits(&unit));
    }
    return text->value;
}

struct value expression_text(const struct evaluator *evaluator, struct value text,
                             struct buffer *out)
{
    text = without_reference(evaluator, text);
    if (!text.error && speaks_rust(evaluator) && text.type->kind == TYPE_ARRAY && text.type->name) {
        buffer_append(out, text.bytes); /* a literal */
        return text;
    }
    struct library_object object;
    if (library_object_of(evaluator, text, &object) && (object.traits & IS_TEXT))
        return read_library_text(&object, out);
    if (!text.error && (object.traits & IS_TEXT))
        return library_unreadable(evaluator, text);
    const struct type *type = type_strip(text.type);
    if (!text.error &&
        ((type->kind != TYPE_ARRAY && type->kind != TYPE_POINTER) || type_size(type->target) != 1))
        return failure(evaluator, "The argument is not a string.");
    const uint64_t length = type->kind == TYPE_ARRAY && type->number ? type->number : UINT64_MAX;
    const struct value first = dereference(evaluator, text);
    for (uint64_t i = 0; i < length; i++) {
        const struct value unit = operand(
            evaluator, value_part(type->kind == TYPE_ARRAY ? text : first, &builtin_char, i));
        if (unit.error || !value_bits(&unit))
            return unit;
        if (program_is_cancelled(evaluator->scope.context->program))
            return value_cancelled();
        buffer_byte(out, (uint8_t)value_bits(&unit));
    }
    return text;
}

struct value compare_texts(const struct evaluator *evaluator, struct value left, struct value right)
{
    AUTO_BUFFER first = {0};
    AUTO_BUFFER second = {0};
    left = expression_text(evaluator, left, &first);
    right = left.error ? left : expression_text(evaluator, right, &second);
    return right.error
               ? right
               : make_truth(evaluator, span_equal(buffer_span(&first), buffer_span(&second)));
}
