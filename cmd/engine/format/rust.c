/* Rust's structures, tuples, string slices and enums, in Rust's syntax. */
#include "cmd/engine/value/value.h"

static bool print_string_slice(struct printer *printer, const struct value *slice)
{
    const uint8_t word = printer->view->reporter->process->arch->word_size;
    if (!value_is_known(slice) || slice->bytes.size != 2 * (size_t)word)
        return false;
    print_string_at(printer, span_element(slice->bytes, 0, word),
                    MIN(span_element(slice->bytes, 1, word), UINT64_MAX - 1),
                    &(struct type){TYPE_CHARACTER, .size = 1});
    return true;
}

static void print_fields(struct printer *printer, const struct value *object, bool is_variant)
{
    const struct pool *pool = viewpoint_pool(printer->view);
    const char *name = pool_string(pool, object->type.name) ?: "", *separator = NULL;
    bool is_tuple = true;
    if (strcmp(name, "&str") == 0 && print_string_slice(printer, object))
        return;
    buffer_string(printer->out, name[0] == '(' ? "" : name);
    struct cursor in = cursor_over(object->type.members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);
         separator = ", ") {
        const char *field = pool_string(pool, member.name) ?: "";
        const struct value part = member_value(printer, object, &member);
        is_tuple = strncmp(field, "__", 2) == 0;
        if (separator)
            buffer_string(printer->out, separator);
        else
            buffer_format(printer->out, "%s%c", is_variant || name[0] == '(' ? "" : " ",
                          is_tuple ? '(' : '{');
        if (!is_tuple)
            buffer_format(printer->out, "%s: ", field);
        print_value(printer, &part);
    }
    if (separator)
        buffer_byte(printer->out, is_tuple ? ')' : '}');
}

static void print_variant(struct printer *printer, const struct value *object)
{
    struct value discriminant = {.is_located = true};
    pool_id chosen = 0;
    struct cursor in = cursor_over(object->type.members);
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);) {
        if (member.kind == MEMBER_DISCRIMINANT)
            discriminant = member_value(printer, object, &member);
        else if (member.kind == MEMBER_DEFAULT_VARIANT
                     ? !chosen
                     : truncate_to((uint64_t)member.number, discriminant.bytes.size) ==
                           value_bits(&discriminant))
            chosen = member.type;
    }
    struct value variant = *object;
    variant.type = type_get(viewpoint_pool(printer->view), chosen);
    if (chosen && value_is_known(&discriminant))
        print_fields(printer, &variant, true);
    else
        buffer_string(printer->out, "<optimized out>");
}

void print_rust_structure(struct printer *printer, const struct value *value)
{
    if (value->type.kind == TYPE_VARIANTS)
        print_variant(printer, value);
    else
        print_fields(printer, value, false);
}
