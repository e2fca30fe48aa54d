/* Arrays, with gdb's repeats and limit. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"

bool values_have_same_contents(const struct value *a, const struct value *b)
{
    return span_equal(a->bytes, b->bytes) &&
           (!a->bytes.size || !a->known || memcmp(a->known, b->known, a->bytes.size) == 0);
}

/* gdb shows the address of an array that has no elements. */
static void format_empty_array(struct formatter *formatter, const struct value *array)
{
    struct frame_context *context = formatter->context;
    if (array->type->flags & TYPE_HAS_LOST_BOUND)
        buffer_string(formatter->out, "<optimized out>");
    else if (formats_rust(formatter) || !array->in_memory)
        buffer_string(formatter->out, formats_rust(formatter) ? "[]" : "{}");
    else if (has_letter(formatter))
        format_address(formatter, array->address);
    else
        format_value(formatter, value_of_number(
                                    context, type_pointer_to(context->program, array->type->target),
                                    array->address));
}

static uint64_t run_length(const struct value *array, const struct value *first, uint64_t at,
                           uint64_t length)
{
    uint64_t repeats = 1;
    for (; at + repeats < length; repeats++) {
        const struct value next =
            value_part(*array, first->type, (at + repeats) * first->bytes.size);
        if (!values_have_same_contents(first, &next))
            break;
    }
    return repeats;
}

static void format_elements(struct formatter *formatter, const struct value *array, uint64_t size)
{
    const struct format_options *options = formatter->options;
    const uint64_t limit = options->elements ?: UINT64_MAX, length = array->bytes.size / size;
    uint64_t at = 0, run_end = 0;
    for (uint64_t shown = 0; at < length && shown < limit && !formatter_is_full(formatter);) {
        const struct value first = value_element(*array, at);
        if (at == run_end)
            run_end += options->repeats ? run_length(array, &first, at, length) : 1;
        const uint64_t repeats = run_end - at;
        const bool is_run = options->repeats && repeats > options->repeats;
        buffer_string(formatter->out, !at ? "" : options->pretty_arrays ? "," : ", ");
        if (options->pretty_arrays)
            format_new_line(formatter, formatter->depth);
        if (options->array_indexes)
            buffer_format(formatter->out, "[%" PRId64 "] = ",
                          (int64_t)((uint64_t)array->type->dimension.lower + at));
        format_part(formatter, first);
        if (is_run)
            buffer_format(formatter->out, " <repeats %" PRIu64 " times>", repeats);
        at += is_run ? repeats : 1;
        shown += is_run ? options->repeats : 1;
    }
    buffer_string(formatter->out, at < length ? "..." : "");
    if (options->pretty_arrays)
        format_new_line(formatter, formatter->depth - 1);
}

void format_array(struct formatter *formatter, const struct value *array)
{
    const struct type *element = type_strip(array->type->target);
    const uint64_t size = type_size(element);
    if (formats_rust(formatter) && array->type->name && !has_letter(formatter)) {
        format_rust_literal(formatter, array);
    } else if (!size || array->bytes.size < size) {
        format_empty_array(formatter, array);
    } else if (element->kind == TYPE_CHARACTER && !(array->type->flags & TYPE_IS_VECTOR) &&
               !formats_rust(formatter) && !has_letter(formatter) && value_is_known(array)) {
        format_string(formatter, array->bytes, element);
    } else {
        buffer_byte(formatter->out, formats_rust(formatter) ? '[' : '{');
        format_elements(formatter, array, size);
        buffer_byte(formatter->out, formats_rust(formatter) ? ']' : '}');
    }
}
