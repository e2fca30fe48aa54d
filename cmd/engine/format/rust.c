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
    const struct pool *pool = context_pool(formatter->context);
    const char *name = pool_string(pool, object->type.name) ?: "", *separator = NULL;
    bool is_tuple = true;
    if (strcmp(name, "&str") == 0 && format_string_slice(formatter, object))
        return;
    buffer_string(formatter->out, name[0] == '(' ? "" : name);
    struct cursor in = cursor_over(object->type.members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);
         separator = ", ") {
        const char *field = pool_string(pool, member.name) ?: "";
        const struct value part = value_member(formatter->context, object, &member);
        is_tuple = strncmp(field, "__", 2) == 0;
        if (separator)
            buffer_string(formatter->out, separator);
        else
            buffer_format(formatter->out, "%s%c", is_variant || name[0] == '(' ? "" : " ",
                          is_tuple ? '(' : '{');
        if (!is_tuple)
            buffer_format(formatter->out, "%s: ", field);
        format_value(formatter, &part);
    }
    if (separator)
        buffer_byte(formatter->out, is_tuple ? ')' : '}');
}

static void format_variant(struct formatter *formatter, const struct value *object)
{
    struct value discriminant = {.is_located = true};
    pool_id chosen = 0;
    struct cursor in = cursor_over(object->type.members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);) {
        if (member.kind == MEMBER_DISCRIMINANT)
            discriminant = value_member(formatter->context, object, &member);
        else if (member.kind == MEMBER_DEFAULT_VARIANT
                     ? !chosen
                     : member_has_value(&member, value_bits(&discriminant), discriminant.bytes.size,
                                        discriminant.type.flags & TYPE_IS_SIGNED))
            chosen = member.type;
    }
    struct value variant = *object;
    variant.type = type_get(context_pool(formatter->context), chosen);
    if (chosen && value_is_known(&discriminant))
        format_fields(formatter, &variant, true);
    else
        buffer_string(formatter->out, "<optimized out>");
}

void format_rust_structure(struct formatter *formatter, const struct value *value)
{
    if (value->type.kind == TYPE_VARIANTS)
        format_variant(formatter, value);
    else
        format_fields(formatter, value, false);
}
