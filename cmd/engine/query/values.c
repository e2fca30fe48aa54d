/* Evaluating expressions, and reading and converting the values that they give. */
#include "cmd/engine/context_value.h"
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/expression/user_call.h"
#include "cmd/engine/format/printed.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/held.h"
#include "cmd/engine/value_parts.h"
#include "core/base/text.h"

/* NULL, without an error, if a call is wanted. */
static struct held_value *attempt(const struct expression_scope *scope, const char *text,
                                  struct user_calls *calls, struct registers *changes,
                                  struct error *error)
{
    AUTO_QUESTION question = {0};
    struct value value;
    until_sound (scope->program) {
        user_calls_rewind(calls);
        question_start(&question, scope);
        question.evaluator.user_calls = calls;
        question.evaluator.changes = changes;
        if (changes)
            changes->known = 0;
        value = expression_value(&question.evaluator, text);
    }
    if (program_is_cancelled(scope->program))
        user_calls_rewind(calls);
    if (calls->wanted.call)
        return NULL;
    /* The value may be part of a variable that is about to be replaced. */
    struct held_value *held = question_answer(scope, value, error);
    if (!program_is_cancelled(scope->program))
        kept_values_assign(scope->kept, scope->program, &question.assignments);
    return held;
}

struct held_value *value_evaluate(const struct expression_scope *scope, const char *text,
                                  struct error *error)
{
    return value_evaluate_with_registers(scope, text, NULL, error);
}

struct held_value *value_evaluate_with_registers(const struct expression_scope *scope,
                                                 const char *text, struct registers *changes,
                                                 struct error *error)
{
    AUTO_USER_CALLS calls = {.frame = scope->frame};
    struct held_value *held = NULL;
    program_hold(scope->program); /* a function may close it */
    while (scope_is_current(scope, error)) {
        held = attempt(scope, text, &calls, changes, error);
        if (!calls.wanted.call || !user_calls_make(&calls, error))
            break;
    }
    program_release(scope->program);
    return held;
}

struct held_value *value_evaluate_type(const struct expression_scope *scope, const char *text,
                                       bool *is_type_name, struct error *error)
{
    if (!scope_is_current(scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    struct value value;
    until_sound (scope->program)
        value = expression_type(question_start(&question, scope), text, is_type_name);
    return question_answer(scope, (struct value){value.type, .error = value.error}, error);
}

struct held_value *convenience_read(const struct expression_scope *scope, const char *name,
                                    struct error *error)
{
    if (!scope_is_current(scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    struct value value;
    until_sound (scope->program)
        value = convenience_get(question_start(&question, scope), name);
    return question_answer(scope, value, error);
}

static bool scope_of_value(const struct expression_scope *asked, const struct held_value *held,
                           struct expression_scope *out, struct error *error)
{
    *out = *asked;
    out->program = program_of_value(asked->program, held);
    if (out->program != asked->program)
        out->frame = (struct frame_id){0};
    return scope_is_current(out, error);
}

struct held_value *value_read(const struct expression_scope *asked, struct held_value *held,
                              struct error *error)
{
    if (!held->value.is_lazy)
        return value_hold(held);
    struct expression_scope scope;
    if (!scope_of_value(asked, held, &scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    struct value value;
    until_sound (scope.program)
        value = value_fetch(question_start(&question, &scope)->scope.context, held->value);
    return question_answer(&scope, value, error);
}

struct held_value *value_complete_object(const struct expression_scope *asked,
                                         struct held_value *held, struct error *error)
{
    struct expression_scope scope;
    if (!scope_of_value(asked, held, &scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    const struct value part = held_in_frame(held, scope.frame);
    struct value whole;
    until_sound (scope.program) {
        struct frame_context *context = question_start(&question, &scope)->scope.context;
        if (!value_dynamic_pointer(context, part, &whole) && !value_dynamic(context, part, &whole))
            whole = value_failure(context, ERROR_NOT_FOUND, "No virtual table names its class.");
    }
    return question_answer(&scope, whole, error);
}

static const struct type *unit_type(struct program *program, enum type_kind kind, uint8_t size)
{
    static const char *const names[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
    struct type type = {kind, TYPE_IS_SIGNED, size, .name = names[__builtin_ctz(size | 8)]};
    if (kind == TYPE_CHARACTER && size > 1)
        type.number = size == 2 ? 'u' : 'U';
    return type_make(program, type);
}

const struct type *type_of_integer(struct program *program, uint8_t size)
{
    return unit_type(program, TYPE_INTEGER, size);
}

struct held_value *value_in_memory(const struct expression_scope *scope, uint64_t address,
                                   uint8_t size, struct error *error)
{
    const struct value lazy = value_at(type_of_integer(scope->program, size), address);
    AUTO_VALUE *held = held_create(scope->program, scope->frame, lazy);
    return value_read(scope, held, error);
}

bool value_to_integer(const struct expression_scope *asked, struct held_value *held, int64_t *out,
                      struct error *error)
{
    struct expression_scope scope;
    if (!scope_of_value(asked, held, &scope, error))
        return false;
    AUTO_QUESTION question = {0};
    struct value number;
    until_sound (scope.program)
        number =
            expression_integer(question_start(&question, &scope), held_in_frame(held, scope.frame));
    *out = (int64_t)value_bits(&number);
    return question_succeeded(scope.program, number.error, error);
}

static const struct error *read_text(const struct evaluator *evaluator, struct value value,
                                     struct text_request request, struct buffer *out)
{
    struct frame_context *context = evaluator->scope.context;
    const struct type *type = type_strip(value.type);
    if (type_strip(type_referent(type))->kind == TYPE_STRUCTURE)
        return expression_text(evaluator, value, out).error;
    const bool has_bytes = !value.in_memory && type->kind == TYPE_ARRAY;
    const size_t width = request.is_wide ? 4 : 1;
    if (!has_bytes)
        value = expression_integer(evaluator, value);
    if (value.error || !value_is_known(&value))
        return value.error ?: value_not_known(&value).error;
    const uint64_t address = has_bytes ? 0 : (uint64_t)value_bits(&value);
    if (!has_bytes && !address) {
        buffer_string(out, "(null)");
        return NULL;
    }
    for (uint64_t i = 0; i < request.limit && !program_is_cancelled(context->program); i++) {
        uint8_t bytes[4];
        if (!has_bytes && !context_read(context, address + i * width, bytes, width))
            return value_unreadable(context).error;
        const uint64_t code = has_bytes ? span_element(value.bytes, i, width)
                                        : span_element((struct span){bytes, width}, 0, width);
        if (!code)
            break;
        if (request.is_wide)
            append_wide_character(code, out);
        else
            buffer_byte(out, (uint8_t)code);
    }
    return NULL;
}

bool value_to_text(const struct expression_scope *asked, struct held_value *held,
                   struct text_request request, struct buffer *out, struct error *error)
{
    struct expression_scope scope;
    if (!scope_of_value(asked, held, &scope, error))
        return false;
    AUTO_QUESTION question = {0};
    const size_t start = out->size;
    const uint64_t later_reads = scope.program->target->later_reads;
    const struct error *failure;
    until_sound (scope.program) {
        out->size = start;
        failure = read_text(question_start(&question, &scope), held_in_frame(held, scope.frame),
                            request, out);
    }
    if (scope.program->target->later_reads != later_reads)
        return error_set(error, ERROR_UNAVAILABLE,
                         "The process has gone on, and its text with it.");
    return question_succeeded(scope.program, failure, error);
}

static bool append_by(void (*format)(struct formatter *formatter, struct value value),
                      bool is_summary, const struct expression_scope *asked,
                      struct held_value *held, const struct format_options *options,
                      struct buffer *out, struct error *error)
{
    struct expression_scope scope;
    if (!scope_of_value(asked, held, &scope, error))
        return false;
    AUTO_QUESTION question = {0};
    AUTO_BUFFER text = {0};
    const uint64_t later_reads = scope.program->target->later_reads;
    until_sound (scope.program) {
        text.size = 0;
        struct formatter formatter = {question_start(&question, &scope)->scope.context, options,
                                      &text, .language = scope.language, .is_summary = is_summary};
        format_whole(&formatter, held_in_frame(held, scope.frame), format);
    }
    if (scope.program->target->later_reads != later_reads)
        buffer_string(&text, " " LATER_MARK);
    if (scope.program != asked->program && scope.program->has_cut_text)
        program_note_cut(asked->program,
                         "a value of an earlier core or process was cut at a limit");
    if (!question_succeeded(scope.program, NULL, error))
        return false;
    append_printable_lines(buffer_text(&text), out);
    return true;
}

bool value_append(const struct expression_scope *scope, struct held_value *value,
                  const struct format_options *options, enum value_style style, struct buffer *out,
                  struct error *error)
{
    return append_by(style == STYLE_PRINT ? format_printed : format_value, false, scope, value,
                     options, out, error);
}

bool value_append_bare(const struct expression_scope *scope, struct held_value *value,
                       const struct format_options *options, struct bare_text manner,
                       struct buffer *out, struct error *error)
{
    return append_by(manner.follows_references ? format_value : format_part, manner.is_summary,
                     scope, value, options, out, error);
}

bool memory_append_string(const struct expression_scope *scope, uint64_t address, uint8_t unit_size,
                          const struct format_options *options, struct buffer *out,
                          struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    AUTO_BUFFER text = {0};
    until_sound (scope->program) {
        text.size = 0;
        struct formatter formatter = {question_start(&question, scope)->scope.context, options,
                                      &text, .language = scope->language};
        format_string_at(&formatter, address, UINT64_MAX,
                         unit_type(scope->program, TYPE_CHARACTER, unit_size));
    }
    if (!question_succeeded(scope->program, NULL, error))
        return false;
    append_printable(buffer_span(&text), out);
    return true;
}
