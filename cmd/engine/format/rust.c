/* Rust's structures, tuples, string slices and enums, in Rust's syntax. */
#include "cmd/engine/format/format.h"

static bool format_string_slice(struct formatter *formatter, const struct value *slice)
{
    const uint8_t word = formatter->context->program->process.arch->word_size;
    if (!value_is_known(slice) || slice->bytes.size != 2 * (size_t)word)
        return false;
    format_string_at(formatter, span_element(slice->bytes, 0, word),
                     MIN(span_element(slice->bytes, 1, word), UINT64_MAX - 1),
                     &(struct type){TYPE_CHARACTER, .size = 1});
    return true;
}

static void format_fields(struct formatter *formatter, const struct value *object, bool is_variant)
{
    const char *name = type_strip(object->type)->name ?: "", *separator = NULL;
    bool is_tuple = true;
    if (strcmp(name, "&str") == 0 && format_string_slice(formatter, object))
        return;
    buffer_string(formatter->out, name[0] == '(' ? "" : name);
    array_each (member, type_members(object->type)) {
        const char *field = member->name ?: "";
        is_tuple = strncmp(field, "__", 2) == 0;
        if (separator)
            buffer_string(formatter->out, separator);
        else
            buffer_format(formatter->out, "%s%c", is_variant || name[0] == '(' ? "" : " ",
                          is_tuple ? '(' : '{');
        if (!is_tuple)
            buffer_format(formatter->out, "%s: ", field);
        format_part(formatter, value_member(formatter->context, *object, member));
        separator = ", ";
    }
    if (separator)
        buffer_byte(formatter->out, is_tuple ? ')' : '}');
}

void format_rust_structure(struct formatter *formatter, const struct value *value)
{
    if (!type_has_variants(value->type)) {
        format_fields(formatter, value, false);
        return;
    }
    const struct member *variant = value_variant(formatter->context, *value);
    struct value contents = *value;
    contents.type = variant ? variant->type : value->type;
    if (variant)
        format_fields(formatter, &contents, true);
    else
        buffer_string(formatter->out, "<optimized out>");
}
