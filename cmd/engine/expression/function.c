/* gdb's convenience functions, such as $_streq. */
#include "cmd/engine/expression/library.h"
#include "cmd/engine/format/format.h"
#include "core/base/pattern.h"
#include "core/base/text.h"

static struct value is_void(const struct evaluator *evaluator, struct values arguments)
{
    return make_number(evaluator, &builtin_int, kind_of(arguments.items[0].type) == TYPE_VOID);
}

/* As expression_text; but a string of wide characters is taken too, and becomes UTF-8. */
static struct value any_text(const struct evaluator *evaluator, struct value text,
                             struct buffer *out)
{
    text = without_reference(evaluator, text);
    const struct type *type = type_strip(text.type), *unit = type_strip(type->target);
    if ((type->kind != TYPE_ARRAY && type->kind != TYPE_POINTER) || unit->kind != TYPE_CHARACTER ||
        unit->size != 4)
        return expression_text(evaluator, text, out);
    const uint64_t length = type->kind == TYPE_ARRAY && type->number ? type->number : UINT64_MAX;
    for (uint64_t i = 0; i < length; i++) {
        const struct value code =
            operand(evaluator, element_of(evaluator, text, make_word(evaluator, i, true)));
        if (code.error || !value_bits(&code))
            return code;
        if (program_is_cancelled(evaluator->scope.context->program))
            return value_cancelled();
        append_wide_character((uint64_t)value_bits(&code), out);
    }
    return text;
}

static struct value text_equals(const struct evaluator *evaluator, struct values arguments)
{
    AUTO_BUFFER first = {0};
    AUTO_BUFFER second = {0};
    struct value read = any_text(evaluator, arguments.items[0], &first);
    read = read.error ? read : any_text(evaluator, arguments.items[1], &second);
    return read.error
               ? read
               : make_truth(evaluator, span_equal(buffer_span(&first), buffer_span(&second)));
}

/* In characters, where the text is UTF-8. */
static struct value text_length(const struct evaluator *evaluator, struct values arguments)
{
    AUTO_BUFFER text = {0};
    const struct value read = any_text(evaluator, arguments.items[0], &text);
    const size_t count = evaluator->options.charset || strlen(buffer_text(&text)) < text.size
                             ? SIZE_MAX
                             : mbstowcs(NULL, buffer_text(&text), 0);
    return read.error ? read : make_word(evaluator, count == SIZE_MAX ? text.size : count, true);
}

static struct value matches(const struct evaluator *evaluator, const char *text,
                            const char *pattern)
{
    AUTO_ERROR error = {0};
    AUTO_PATTERN *compiled = pattern_compile(pattern, PATTERN_PYTHON, &error);
    const bool is_match = compiled && pattern_matches(compiled, text);
    if (!compiled || !pattern_check(compiled, &error))
        return value_failure(evaluator->scope.context, error.code, "%s", error.message);
    return make_truth(evaluator, is_match);
}

static struct value text_matches(const struct evaluator *evaluator, struct values arguments)
{
    AUTO_BUFFER text = {0};
    AUTO_BUFFER pattern = {0};
    struct value read = any_text(evaluator, arguments.items[0], &text);
    read = read.error ? read : any_text(evaluator, arguments.items[1], &pattern);
    return read.error ? read : matches(evaluator, buffer_text(&text), buffer_text(&pattern));
}

/* The arguments are a name and how many frames out to go, by default one. */
static struct value test_callers(const struct evaluator *evaluator, struct values arguments,
                                 bool is_pattern, bool tests_all)
{
    const struct frame *selected = evaluator->scope.frame;
    AUTO_BUFFER wanted = {0};
    const struct value read = any_text(evaluator, arguments.items[0], &wanted);
    const struct value count = arguments.count > 1
                                   ? expression_integer(evaluator, arguments.items[1])
                                   : make_word(evaluator, 1, true);
    if (read.error || count.error)
        return read.error ? read : count;
    if (integer_of(&count) < 0)
        return failure(evaluator, "nframes must be >= 0");
    if (!selected)
        return failure(evaluator, "No frame is currently selected.");
    const uint64_t last = (uint64_t)integer_of(&count);
    struct frame frame;
    for (uint64_t i = tests_all ? 0 : last;
         i <= last && stack_frame(selected->stack, selected->level + i, &frame); i++) {
        const char *name = frame.location ? frame.location->function : NULL;
        const struct value found =
            name && is_pattern
                ? matches(evaluator, name, buffer_text(&wanted))
                : make_truth(evaluator, name && strcmp(name, buffer_text(&wanted)) == 0);
        if (found.error || value_bits(&found))
            return found;
    }
    return make_truth(evaluator, false);
}

static struct value caller_is(const struct evaluator *evaluator, struct values arguments)
{
    return test_callers(evaluator, arguments, false, false);
}

static struct value caller_matches(const struct evaluator *evaluator, struct values arguments)
{
    return test_callers(evaluator, arguments, true, false);
}

static struct value any_caller_is(const struct evaluator *evaluator, struct values arguments)
{
    return test_callers(evaluator, arguments, false, true);
}

static struct value any_caller_matches(const struct evaluator *evaluator, struct values arguments)
{
    return test_callers(evaluator, arguments, true, true);
}

static struct value make_string(const struct evaluator *evaluator, const char *text)
{
    struct frame_context *context = evaluator->scope.context;
    const struct span bytes = {(const uint8_t *)text, strlen(text) + 1};
    return value_of_copy(context, type_array_of(context->program, &builtin_char, bytes.size),
                         bytes);
}

static struct value read_setting(const struct evaluator *evaluator, struct value name,
                                 bool wants_text)
{
    const struct expression_options *options = &evaluator->options;
    const char *function = wants_text ? "$_gdb_setting_str" : "$_gdb_setting";
    AUTO_BUFFER text = {0};
    struct setting_facts setting;
    if (expression_text(evaluator, name, &text).error)
        return failure(evaluator, "First argument of %s must be a string.", function);
    if (!options->read_setting ||
        !options->read_setting(options->context, buffer_text(&text), &setting))
        return failure(evaluator,
                       "First argument of %s must be a valid setting of the 'show' command.",
                       function);
    if (wants_text || !setting.is_number)
        return make_string(evaluator, setting.text);
    return make_number(evaluator, builtin_integer(arch_of(evaluator), 4, setting.is_signed),
                       (uint64_t)setting.number);
}

static struct value setting_value(const struct evaluator *evaluator, struct values arguments)
{
    return read_setting(evaluator, arguments.items[0], false);
}

static struct value setting_text(const struct evaluator *evaluator, struct values arguments)
{
    return read_setting(evaluator, arguments.items[0], true);
}

static struct value memory_equals(const struct evaluator *evaluator, struct values arguments)
{
    struct value numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if ((numbers[i] = expression_integer(evaluator, arguments.items[i])).error)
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

static struct value as_text(const struct evaluator *evaluator, struct values arguments)
{
    struct frame_context *context = evaluator->scope.context;
    const struct value value = value_fetch(context, arguments.items[0]);
    AUTO_BUFFER text = {0};
    if (value.error)
        return value;
    format_value(&(struct formatter){context, &(struct format_options)FORMAT_DEFAULTS, &text,
                                     .language = evaluator->language},
                 value);
    return make_string(evaluator, buffer_text(&text));
}

static struct value part_of(const struct evaluator *evaluator, struct value number,
                            bool is_imaginary)
{
    number = operand(evaluator, number);
    return number.error              ? number
           : is_complex(number.type) ? complex_part(evaluator, number, is_imaginary)
                                     : failure(evaluator, "expected a complex number");
}

static struct value real_part(const struct evaluator *evaluator, struct values arguments)
{
    return part_of(evaluator, arguments.items[0], false);
}

static struct value imaginary_part(const struct evaluator *evaluator, struct values arguments)
{
    return part_of(evaluator, arguments.items[0], true);
}

static const struct function {
    const char *name;
    size_t fewest, most; /* of its arguments */
    struct value (*call)(const struct evaluator *evaluator, struct values arguments);
} functions[] = {
    {"_isvoid", 1, 1, is_void},
    {"_streq", 2, 2, text_equals},
    {"_strlen", 1, 1, text_length},
    {"_regex", 2, 2, text_matches},
    {"_memeq", 3, 3, memory_equals},
    {"_as_string", 1, 1, as_text},
    {"_creal", 1, 1, real_part},
    {"_cimag", 1, 1, imaginary_part},
    {"_caller_is", 1, 2, caller_is},
    {"_caller_matches", 1, 2, caller_matches},
    {"_any_caller_is", 1, 2, any_caller_is},
    {"_any_caller_matches", 1, 2, any_caller_matches},
    {"_gdb_setting", 1, 1, setting_value},
    {"_gdb_setting_str", 1, 1, setting_text},
};

static const struct function *find_function(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return &functions[i];
    return NULL;
}

bool is_convenience_function(const char *name)
{
    return find_function(name);
}

struct value call_convenience_function(const struct evaluator *evaluator, const char *name,
                                       struct values arguments)
{
    static const char *const counts[] = {"one argument", "two arguments", "three arguments"};
    const struct function *function = find_function(name);
    if (!function)
        return failure(evaluator, "fastbt has no function $%s.", name);
    if (arguments.count < function->fewest || arguments.count > function->most)
        return failure(evaluator, "You must provide %s for $%s.", counts[function->fewest - 1],
                       name);
    return function->call(evaluator, arguments);
}
