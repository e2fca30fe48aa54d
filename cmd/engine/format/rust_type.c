/* Types in Rust's syntax. */
#include "cmd/engine/format/type_layout.h"

static void append_name(const struct type *type, int *parts_left, struct buffer *out);

static void append_function(const struct type *type, int *parts_left, struct buffer *out)
{
    const char *separator = "";
    buffer_string(out, "fn (");
    array_each (parameter, type_members(type)) {
        buffer_string(out, separator);
        append_name(parameter->type, parts_left, out);
        separator = ", ";
    }
    buffer_byte(out, ')');
    if (type->target->kind != TYPE_VOID) {
        buffer_string(out, " -> ");
        append_name(type->target, parts_left, out);
    }
}

static void append_name(const struct type *type, int *parts_left, struct buffer *out)
{
    if (--*parts_left < 0) {
        buffer_string(out, "{...}");
    } else if (type->kind == TYPE_POINTER || type->kind == TYPE_QUALIFIED) {
        buffer_string(out, type->kind == TYPE_POINTER ? "*mut " : "");
        append_name(type->target, parts_left, out);
    } else if (type->kind == TYPE_FUNCTION) {
        append_function(type, parts_left, out);
    } else if (type->kind == TYPE_ARRAY && !type->name) {
        buffer_byte(out, '[');
        append_name(type->target, parts_left, out);
        buffer_format(out, "; %ju]", type->number);
    } else if (type->kind == TYPE_VOID || type->name) {
        buffer_string(out, type->kind == TYPE_VOID ? "()" : type->name);
    } else {
        append_type_name(type, DW_LANG_C, out);
    }
}

void append_rust_type_name(const struct type *type, struct buffer *out)
{
    int parts_left = MAX_TYPE_PARTS;
    append_name(type, &parts_left, out);
    if (parts_left < 0)
        note_long_type_name(type);
}

static bool is_positional(const struct member *field)
{
    return field->name && starts_with(field->name, "__");
}

static bool is_tuple(const struct type *type)
{
    return type_members(type)->count && is_positional(type_members(type)->items);
}

static void append_field(const struct member *field, struct buffer *out)
{
    if (!is_positional(field))
        buffer_format(out, "%s: ", field->name ?: "");
    append_rust_type_name(field->type, out);
}

static void append_variant(const struct type *variant, struct buffer *out)
{
    const char *separator = is_tuple(variant) ? "(" : "{";
    array_each (field, type_members(variant)) {
        buffer_string(out, separator);
        append_field(field, out);
        separator = ", ";
    }
    if (type_members(variant)->count)
        buffer_byte(out, is_tuple(variant) ? ')' : '}');
}

static int by_offset(const void *left, const void *right)
{
    const struct member *a = *(const struct member *const *)left,
                        *b = *(const struct member *const *)right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : (a > b) - (a < b);
}

static void append_fields(const struct type_options *options, const struct type *type, int columns,
                          struct buffer *out)
{
    ARRAY(const struct member *) fields = {0};
    struct layout layout = {0};
    array_each (field, type_members(type))
        array_push(&fields, field);
    if (!fields.count)
        return;
    if (options->shows_offsets)
        qsort(fields.items, fields.count, sizeof(const struct member *), by_offset);
    buffer_string(out, is_tuple(type) ? " (\n" : " {\n");
    array_each (field, &fields) {
        layout_field(options, &layout, type, *field, columns + (options->shows_offsets ? 4 : 2),
                     out);
        append_field(*field, out);
        buffer_string(out, ",\n");
    }
    layout_finish(options, &layout, type, columns, out);
    layout_close(options, columns, out);
    buffer_byte(out, is_tuple(type) ? ')' : '}');
    array_deinit(&fields);
}

static void append_variants(const struct type_options *options, const struct type *type,
                            struct buffer *out)
{
    const struct type_options own = {.shows_offsets =
                                         options->shows_offsets && type->kind != TYPE_ENUMERATION,
                                     .in_hex = options->in_hex};
    buffer_format(out, "enum %s {\n", type->name ?: "");
    array_each (member, type_members(type)) {
        if (member->kind == MEMBER_DISCRIMINANT)
            continue;
        layout_field(&own, &(struct layout){0}, type, &(struct member){.type = member->type},
                     own.shows_offsets ? 4 : 2, out);
        buffer_string(out, member->name ?: "?");
        if (own.shows_offsets)
            append_fields(&own, type_resolve(member->type), 4, out);
        else
            append_variant(member->type, out);
        buffer_string(out, ",\n");
    }
    layout_finish(&own, &(struct layout){0}, type, 0, out);
    layout_close(&own, 0, out);
    buffer_byte(out, '}');
}

void append_rust_body(const struct type_options *options, const struct type *type,
                      struct buffer *out)
{
    type = type_resolve(type);
    if (type->kind == TYPE_ENUMERATION || type_has_variants(type)) {
        append_variants(options, type, out);
    } else if ((type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION) &&
               !(type->name && type->name[0] == '(')) {
        buffer_format(out, "%s %s", type->kind == TYPE_UNION ? "union" : "struct",
                      type->name ?: "");
        append_fields(options, type, 0, out);
    } else {
        append_rust_type_name(type, out);
    }
}
