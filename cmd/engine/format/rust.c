/* Rust's structures, tuples, slices, enums and characters, in Rust's syntax. */
#include "cmd/engine/format/format.h"
#include "cmd/engine/value/wide_pointer.h"

static const struct type text_unit = {TYPE_CHARACTER, .size = 1};

void format_rust_character(uint32_t code, struct buffer *out)
{
    static const char special[] = "\0\n\r\t\\'", letters[] = "0nrt\\'";
    const char *found = code < 0x80 ? memchr(special, (int)code, sizeof special - 1) : NULL;
    if (found)
        buffer_format(out, "'\\%c'", letters[found - special]);
    else if (code >= ' ' && code < 0x7f)
        buffer_format(out, "'%c'", (char)code);
    else
        buffer_format(out, code <= UINT8_MAX ? "'\\x%02x'" : "'\\u{%06x}'", code);
}

void format_rust_literal(struct formatter *formatter, const struct value *text)
{
    /* format_string leaves out one last NUL. */
    AUTO_BUFFER units = {0};
    buffer_append(&units, text->bytes);
    buffer_byte(&units, 0);
    buffer_string(formatter->out, strcmp(text->type->name, "&str") == 0 ? "" : "b");
    format_string(formatter, buffer_span(&units), &text_unit);
}

void format_rust_pointed_bytes(struct formatter *formatter, uint64_t address,
                               const struct type *target)
{
    if (target->kind != TYPE_ARRAY || strcmp(type_strip(target->target)->name ?: "", "u8") != 0)
        return;
    buffer_string(formatter->out, " b");
    format_string_at(formatter, address, MIN(target->number, UINT64_MAX - 1), &text_unit);
}

static bool format_slice(struct formatter *formatter, const struct value *slice, const char *name)
{
    struct frame_context *context = formatter->context;
    if (!value_is_known(slice) || wide_kind_of(slice->type) != WIDE_SLICE)
        return false;
    const struct value elements = wide_pointer_target(context, *slice);
    if (elements.error)
        return false;
    if (strcmp(name, "&str") == 0) {
        format_string_at(formatter, elements.address, MIN(elements.type->number, UINT64_MAX - 1),
                         &text_unit);
        return true;
    }
    /* The address and the length say more of a damaged slice than an error does. */
    const struct value fetched = value_fetch(context, elements);
    if (fetched.error)
        return false;
    buffer_format(formatter->out, "%s ", name);
    format_array(formatter, &fetched);
    return true;
}

static void format_fields(struct formatter *formatter, const struct value *object, bool is_variant)
{
    const char *name = type_strip(object->type)->name ?: "";
    const bool is_pretty = formatter->options->pretty && !is_variant;
    bool is_tuple = true, has_fields = false;
    if (format_slice(formatter, object, name))
        return;
    buffer_string(formatter->out, name[0] == '(' ? "" : name);
    array_each (member, type_members(object->type)) {
        const char *field = member->name ?: "";
        is_tuple = starts_with(field, "__");
        if (has_fields)
            buffer_string(formatter->out, is_pretty ? "," : ", ");
        else
            buffer_format(formatter->out, "%s%c", is_variant || name[0] == '(' ? "" : " ",
                          is_tuple ? '(' : '{');
        if (is_pretty)
            format_new_line(formatter, formatter->depth);
        if (!is_tuple)
            buffer_format(formatter->out, "%s: ", field);
        format_part(formatter, value_member(formatter->context, *object, member));
        has_fields = true;
    }
    if (has_fields && is_pretty)
        format_new_line(formatter, formatter->depth - 1);
    if (has_fields)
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
