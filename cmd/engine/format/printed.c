#include "cmd/engine/format/printed.h"

#include "cmd/engine/format/type_name.h"

void append_flags(const char *const *names, uint64_t flags, struct buffer *out)
{
    buffer_string(out, "[ ");
    for (size_t bit = 0; bit < 32; bit++)
        if (names[bit] && *names[bit] && flags >> bit & 1)
            buffer_format(out, "%s ", names[bit]);
    buffer_byte(out, ']');
}

/* A string speaks for itself. */
static bool shows_type(const struct type *type)
{
    type = type_unqualified(type);
    const struct type *target = type_unqualified(type->target);
    static const char *const characters[] = {"char", "wchar_t", "char16_t", "char32_t"};
    for (size_t i = 0; type->kind == TYPE_POINTER && !type->name && i < COUNT_OF(characters); i++)
        if (target->name && strcmp(target->name, characters[i]) == 0)
            return false;
    return type_strip(type)->kind == TYPE_POINTER || type_strip(type)->kind == TYPE_REFERENCE;
}

static void append_in_parentheses(const struct formatter *formatter, const struct type *type)
{
    buffer_byte(formatter->out, '(');
    append_type_name(type, formatter->language, formatter->out);
    buffer_string(formatter->out, ") ");
}

/* Appends the type where gdb shows one. Returns the value to show after it. */
static struct value append_prefix(const struct formatter *formatter, struct value value)
{
    struct value whole;
    const bool is_dynamic = formatter->options->dynamic_types;
    if (shows_type(value.type)) {
        if (is_dynamic && value_dynamic_pointer(formatter->context, value, &whole))
            value = whole;
        append_in_parentheses(formatter, value.type);
    } else if (is_dynamic && value_dynamic(formatter->context, value, &whole)) {
        value = whole;
        append_in_parentheses(formatter, value.type);
    }
    return value;
}

/* gdb asks no printer about a number that is given a letter. */
static void format_plain(struct formatter formatter, struct value value)
{
    struct format_options options = *formatter.options;
    options.printers = NULL;
    formatter.options = &options;
    format_value(&formatter, value);
}

void format_printed(struct formatter *formatter, struct value value)
{
    const enum type_kind kind = type_strip(value.type)->kind;
    if (value.is_unsaved)
        buffer_string(formatter->out, "<not saved>");
    else if (kind == TYPE_VOID)
        buffer_string(formatter->out, "void");
    else if ((has_letter(formatter) && !type_is_aggregate(value.type) && kind != TYPE_REFERENCE) ||
             value_is_absent(&value))
        format_plain(*formatter, value);
    else if (value.type->flag_names)
        append_flags(value.type->flag_names, (uint64_t)value_bits(&value), formatter->out);
    else if (!format_view(formatter, value, true))
        format_value(formatter, append_prefix(formatter, value));
}
