/* gdb's convenience functions, such as $_streq. */
#include "cmd/engine/expression/library.h"
#include "cmd/engine/format/format.h"
#include "core/base/pattern.h"

static struct value is_void(const struct evaluator *evaluator, const struct value *arguments)
{
    return make_number(evaluator, &builtin_int, kind_of(arguments[0].type) == TYPE_VOID);
}

static struct value text_equals(const struct evaluator *evaluator, const struct value *arguments)
{
    return compare_texts(evaluator, arguments[0], arguments[1]);
}

static struct value text_length(const struct evaluator *evaluator, const struct value *arguments)
{
    AUTO_BUFFER text = {0};
    const struct value read = expression_text(evaluator, arguments[0], &text);
    return read.error ? read : make_word(evaluator, text.size, true);
}

static struct value text_matches(const struct evaluator *evaluator, const struct value *arguments)
{
    AUTO_BUFFER text = {0};
    AUTO_BUFFER pattern = {0};
    struct value read = expression_text(evaluator, arguments[0], &text);
    read = read.error ? read : expression_text(evaluator, arguments[1], &pattern);
    if (read.error)
        return read;
    AUTO_ERROR error = {0};
    AUTO_PATTERN *compiled = pattern_compile(buffer_text(&pattern), PATTERN_PYTHON, &error);
    const bool matches = compiled && pattern_matches(compiled, buffer_text(&text));
    if (!compiled || !pattern_check(compiled, &error))
        return value_failure(evaluator->scope.context, error.code, "%s", error.message);
    return make_truth(evaluator, matches);
}

static struct value memory_equals(const struct evaluator *evaluator, const struct value *arguments)
{
    struct value numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if ((numbers[i] = expression_integer(evaluator, arguments[i])).error)
            return numbers[i];
    if (integer_of(&numbers[2]) < 0)
        return failure(evaluator, "length must be non-negative");
    const struct type *bytes = type_array_of(evaluator->scope.context->program, &builtin_char,
                                             (uint64_t)integer_of(&numbers[2]));
    for (size_t i = 0; i < 2; i++) {
        numbers[i] = value_at(bytes, (uint64_t)integer_of(&numbers[i]));
        if ((numbers[i] = value_fetch(evaluator->scope.context, numbers[i])).error)
            return numbers[i];
    }
    return make_truth(evaluator, span_equal(numbers[0].bytes, numbers[1].bytes));
}

static struct value as_text(const struct evaluator *evaluator, const struct value *arguments)
{
    struct frame_context *context = evaluator->scope.context;
    const struct value value = value_fetch(context, arguments[0]);
    AUTO_BUFFER text = {0};
    if (value.error)
        return value;
    format_value(&(struct formatter){context, &(struct format_options)FORMAT_DEFAULTS, &text,
                                     .language = evaluator->language},
                 value);
    buffer_byte(&text, '\0');
    return value_of_copy(context, type_array_of(context->program, &builtin_char, text.size),
                         buffer_span(&text));
}

static struct value part_of(const struct evaluator *evaluator, struct value number,
                            bool is_imaginary)
{
    number = operand(evaluator, number);
    return number.error              ? number
           : is_complex(number.type) ? complex_part(evaluator, number, is_imaginary)
                                     : failure(evaluator, "expected a complex number");
}

static struct value real_part(const struct evaluator *evaluator, const struct value *arguments)
{
    return part_of(evaluator, arguments[0], false);
}

static struct value imaginary_part(const struct evaluator *evaluator, const struct value *arguments)
{
    return part_of(evaluator, arguments[0], true);
}

struct value call_convenience_function(const struct evaluator *evaluator, const char *name,
                                       struct values arguments)
{
    static const char *const counts[] = {"one argument", "two arguments", "three arguments"};
    static const struct {
        const char *name;
        size_t count;
        struct value (*call)(const struct evaluator *evaluator, const struct value *arguments);
    } functions[] = {
        {"_isvoid", 1, is_void},     {"_streq", 2, text_equals},    {"_strlen", 1, text_length},
        {"_regex", 2, text_matches}, {"_memeq", 3, memory_equals},  {"_as_string", 1, as_text},
        {"_creal", 1, real_part},    {"_cimag", 1, imaginary_part},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return arguments.count == functions[i].count
                       ? functions[i].call(evaluator, arguments.items)
                       : failure(evaluator, "You must provide %s for $%s.",
                                 counts[functions[i].count - 1], name);
    return failure(evaluator, "fastbt has no function $%s.", name);
}
