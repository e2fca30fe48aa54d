/* Calls. A core runs no code, so only those that fastbt answers itself succeed. */
#include "cmd/engine/expression/operations.h"

struct value refuse_call(const struct evaluator *evaluator)
{
    return failure(evaluator, "You can't do that without a process to debug.");
}

struct value call_method(const struct evaluator *evaluator, struct value object, const char *name,
                         struct values arguments)
{
    (void)name;
    (void)arguments;
    return object.error ? object : refuse_call(evaluator);
}

/* Appends the text of a pointer to characters, or of an array of them. */
static struct value read_text(const struct evaluator *evaluator, struct value text,
                              struct buffer *out)
{
    text = without_reference(evaluator, text);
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
        if (evaluator->scope.context->program->is_interrupted)
            return failure(evaluator, "Quit");
        buffer_byte(out, (uint8_t)value_bits(&unit));
    }
    return text;
}

struct value call_convenience_function(const struct evaluator *evaluator, const char *name,
                                       struct values arguments)
{
    const bool compares = strcmp(name, "_streq") == 0, tests_void = strcmp(name, "_isvoid") == 0;
    if (!compares && !tests_void && strcmp(name, "_strlen") != 0)
        return failure(evaluator, "fastbt has no function $%s.", name);
    if (arguments.count != 1u + compares)
        return failure(evaluator, "You must provide %s for $%s.",
                       compares ? "two arguments" : "one argument", name);
    if (tests_void)
        return make_number(evaluator, &builtin_int, kind_of(arguments.items[0].type) == TYPE_VOID);
    AUTO_BUFFER first = {0};
    AUTO_BUFFER second = {0};
    struct value read = read_text(evaluator, arguments.items[0], &first);
    if (compares && !read.error)
        read = read_text(evaluator, arguments.items[1], &second);
    if (read.error)
        return read;
    return compares ? make_truth(evaluator, span_equal(buffer_span(&first), buffer_span(&second)))
                    : make_word(evaluator, first.size, true);
}
