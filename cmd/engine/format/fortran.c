/* Values in Fortran's syntax, where that is not C's: arrays, derived types, logicals and complex
 * numbers. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"

/* gdb counts the elements of all dimensions against one limit. */
struct array_writer {
    struct formatter *formatter;
    uint64_t elements_left;
};

/* C's `char` is a number in Fortran. */
static bool is_character(const struct type *type)
{
    return type->kind == TYPE_CHARACTER && type->name &&
           strncasecmp(type->name, "character", strlen("character")) == 0;
}

static bool is_text(const struct type *array)
{
    return array->kind == TYPE_ARRAY &&
           (array->dimension.is_string || is_character(type_strip(array->target)));
}

static uint64_t element_count(const struct type *type)
{
    uint64_t count = 1;
    for (type = type_strip(type); type_is_dimension(type); type = type_strip(type->target))
        if (__builtin_mul_overflow(count, type->number, &count))
            return UINT64_MAX;
    return count;
}

/* How many items from `at` on are the same, and fit in `room` items. */
static uint64_t run_length(const struct value *array, uint64_t at, uint64_t room)
{
    const uint64_t most = MIN(type_strip(array->type)->number - at, room);
    const struct value first = value_element(*array, at);
    uint64_t length = first.bytes.size ? 1 : MAX(most, 1);
    for (; length < most; length++) {
        const struct value next = value_element(*array, at + length);
        if (!values_have_same_contents(&first, &next))
            break;
    }
    return length;
}

static void format_dimension(struct array_writer *writer, const struct value *array)
{
    struct formatter *formatter = writer->formatter;
    const struct format_options *options = formatter->options;
    const struct type *type = type_strip(array->type);
    const bool is_innermost = !type_is_dimension(type_strip(type->target));
    const char *separator = is_innermost ? ", " : " ";
    const uint64_t each = element_count(type->target);
    uint64_t at = 0, run_end = 0;
    buffer_byte(formatter->out, '(');
    while (at < type->number && writer->elements_left && !formatter_is_full(formatter)) {
        const struct value item = value_element(*array, at);
        if (at == run_end)
            run_end +=
                options->repeats ? run_length(array, at, writer->elements_left / MAX(each, 1)) : 1;
        const uint64_t repeats = run_end - at > MAX(options->repeats, 1) ? run_end - at : 1;
        buffer_string(formatter->out, at ? separator : "");
        if (options->array_indexes)
            buffer_format(formatter->out,
                          "(%" PRId64 ") = ", (int64_t)((uint64_t)type->dimension.lower + at));
        if (is_innermost)
            format_part(formatter, item);
        else
            format_dimension(writer, &item);
        if (repeats > 1)
            buffer_format(formatter->out, "%s<repeats %" PRIu64 " times>", separator, repeats);
        writer->elements_left -= MIN(writer->elements_left, (repeats - !is_innermost) * each);
        at += repeats;
    }
    if (at < type->number)
        buffer_format(formatter->out, "%s...", at ? separator : "");
    buffer_byte(formatter->out, ')');
}

static void format_components(struct formatter *formatter, const struct value *object)
{
    const char *separator = "";
    buffer_string(formatter->out, "( ");
    formatter->depth++;
    array_each (member, type_members(object->type)) {
        buffer_string(formatter->out, separator);
        if (member->name || member_is_base(member))
            buffer_format(formatter->out, "%s = ",
                          member->name ?: type_strip(member->type)->name ?: "");
        format_part(formatter, value_member(formatter->context, *object, member));
        separator = ", ";
    }
    formatter->depth--;
    buffer_string(formatter->out, " )");
}

void format_fortran_aggregate(struct formatter *formatter, const struct value *value)
{
    const struct type *type = value->type;
    if (type->flags & TYPE_IS_INCOMPLETE)
        buffer_string(formatter->out, type->kind == TYPE_ARRAY
                                          ? "<error reading variable: failed to get range bounds>"
                                          : "<incomplete type>");
    else if (type->flags & TYPE_HAS_LOST_BOUND || (is_text(type) && !value_is_known(value)))
        buffer_string(formatter->out, "<optimized out>");
    else if (is_text(type))
        format_string(formatter, value->bytes, type_strip(type->target));
    else if (formatter->depth >= formatter->options->max_depth ||
             formatter_is_too_deep(formatter, formatter->depth) || formatter_is_full(formatter))
        buffer_string(formatter->out, "(...)");
    else if (type->kind == TYPE_ARRAY)
        format_dimension(
            &(struct array_writer){formatter, formatter->options->elements ?: UINT64_MAX}, value);
    else
        format_components(formatter, value);
}

bool format_fortran_scalar(struct formatter *formatter, const struct value *value)
{
    struct buffer *out = formatter->out;
    if (value->type->kind == TYPE_BOOLEAN) {
        buffer_string(out, value_bits(value) ? ".TRUE." : ".FALSE.");
        return true;
    }
    if (value->type->kind != TYPE_COMPLEX)
        return false;
    const struct type part = {TYPE_FLOAT, value->type->flags, .size = value->bytes.size / 2};
    for (uint64_t i = 0; i < 2; i++) {
        const struct value number = value_part(*value, &part, i * part.size);
        buffer_byte(out, i ? ',' : '(');
        format_float(&number, out);
    }
    buffer_byte(out, ')');
    return true;
}
