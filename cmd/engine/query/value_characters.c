/* The characters that a pointer or an array leads to, as a script reads them. */
#include "cmd/engine/query/step.h"
#include "cmd/engine/value_parts.h"

struct text_reading {
    uint64_t length, width;
    struct buffer *out;
    size_t start; /* of the text in `out` */
};

/* Drops the first null character from `from` on, and what follows it. False if there is none. */
static bool cut_at_null(const struct text_reading *text, size_t from)
{
    const struct span units = span_slice(buffer_span(text->out), from, UINT64_MAX);
    const size_t count = units.size / text->width;
    for (size_t i = 0; i < count; i++)
        if (!span_element(units, i, text->width)) {
            text->out->size = from + i * text->width;
            return true;
        }
    return false;
}

/* A block at a time, so that a wild length costs no more than the memory that is there. */
static struct value read_from_memory(const struct evaluator *evaluator,
                                     const struct text_reading *text, uint64_t address,
                                     uint64_t most)
{
    struct frame_context *context = evaluator->scope.context;
    uint64_t block = READ_BLOCK_SIZE;
    for (uint64_t done = 0; done < most && !program_is_cancelled(context->program);) {
        const uint64_t at = address + done * text->width;
        const uint64_t count = MIN(most - done, (block - at % block) / text->width ?: 1);
        const size_t size = count * text->width, from = text->out->size;
        if (done * text->width >= LARGEST_VALUE_SIZE)
            return value_failure(context, ERROR_LIMIT, "The string is longer than 256 MB.");
        if (!context_read(context, at, buffer_room(text->out, size), size)) {
            if (count == 1)
                return value_unreadable(context);
            block = 1; /* the text may end before the fault */
            continue;
        }
        text->out->size += size;
        if (text->length == UNTIL_NULL && cut_at_null(text, from))
            break;
        done += count;
    }
    return void_value();
}

static struct value read_characters(const struct evaluator *evaluator,
                                    const struct operands *operands)
{
    const struct text_reading *text = operands->detail;
    const struct value value = without_reference(evaluator, operands->left);
    const struct type *type = type_strip(value.type);
    const bool is_bounded = type->kind == TYPE_ARRAY && type_has_known_size(type) && type->number;
    const uint64_t most = text->length == UNTIL_NULL && is_bounded ? type->number : text->length;
    text->out->size = text->start;
    if (type->kind != TYPE_ARRAY || value.in_memory) {
        const struct value pointer = operand(evaluator, value);
        return pointer.error
                   ? pointer
                   : read_from_memory(evaluator, text, (uint64_t)value_bits(&pointer), most);
    }
    if (!value_is_known(&value))
        return value_not_known(&value);
    if (text->length != UNTIL_NULL && text->length > type->number)
        return failure(evaluator, "Attempt to take address of value not located in memory.");
    buffer_append(text->out, span_slice(value.bytes, 0, MIN(most, type->number) * text->width));
    if (text->length == UNTIL_NULL)
        cut_at_null(text, text->start);
    return void_value();
}

/* 0 if the type is no string. */
static uint64_t character_width(const struct type *type)
{
    type = type_strip(type_referent(type));
    const struct type *unit = type_strip(type->target);
    const bool is_text =
        (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) &&
        (unit->kind == TYPE_CHARACTER || (unit->kind == TYPE_INTEGER && unit->size == 1));
    return is_text && (unit->size == 1 || unit->size == 2 || unit->size == 4) ? unit->size : 0;
}

bool value_read_characters(const struct expression_scope *asked, struct held_value *value,
                           uint64_t length, struct buffer *out, uint64_t *width,
                           struct error *error)
{
    *width = character_width(value->value.type);
    if (!*width) {
        AUTO_BUFFER name = {0};
        return type_append_name(asked->program, value->value.type,
                                &(struct type_options){.language = asked->language}, &name,
                                error) &&
               error_format(error, ERROR_EXPRESSION,
                            "Trying to read string with inappropriate type `%s'.",
                            buffer_text(&name));
    }
    const struct expression_scope scope = step_scope(asked, value);
    const struct text_reading text = {length, *width, out, out->size};
    AUTO_QUESTION question = {0};
    const struct value read = step_ask(&question, &scope, read_characters, value, NULL, &text);
    return question_succeeded(scope.program, read.error, error);
}
