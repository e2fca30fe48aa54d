/* Structures and unions by value, and how deep they and arrays may nest. */
#include "cmd/engine/format/format.h"

static bool is_being_printed(const struct open_static *member)
{
    for (const struct open_static *open = member->outer; open; open = open->outer)
        if (open->address == member->address && strcmp(open->type_name, member->type_name) == 0)
            return true;
    return false;
}

static bool is_array_of_owner(const struct type *owner, const struct member *member)
{
    const struct type *element = type_strip(member->type);
    if (member->kind != MEMBER_STATIC || element->kind != TYPE_ARRAY)
        return false;
    while (element->kind == TYPE_ARRAY)
        element = type_strip(element->target);
    return element->name && owner->name && strcmp(element->name, owner->name) == 0;
}

/* Each element would show all the others again, so only a class's first such array is shown. */
static bool follows_array_of_owner(const struct type *owner, const struct member *member)
{
    if (!is_array_of_owner(owner, member))
        return false;
    for (const struct member *before = type_members(owner)->items; before < member; before++)
        if (is_array_of_owner(owner, before))
            return true;
    return false;
}

static void format_static(struct formatter *formatter, struct value member, bool is_repeated)
{
    member = value_fetch(formatter->context, member);
    const struct open_static open = {member.address, type_strip(member.type)->name ?: "",
                                     formatter->statics};
    formatter->statics = &open;
    if (member.in_memory && (is_repeated || is_being_printed(&open)))
        buffer_string(formatter->out, "<same as static member of an already seen type>");
    else if (member.error)
        buffer_string(formatter->out, "<invalid address>");
    else if (value_is_absent(&member) && type_is_aggregate(member.type) && !member.is_unavailable)
        buffer_string(formatter->out, "<optimized out>");
    else
        format_part(formatter, member);
    formatter->statics = open.outer;
}

static void format_nested(struct formatter *formatter, const struct value *value,
                          string_array *virtual_bases);

static void format_base(struct formatter *formatter, const struct value *object,
                        const struct member *member, string_array *virtual_bases)
{
    struct value base =
        value_fetch(formatter->context, value_member(formatter->context, *object, member));
    base.type = type_resolve(base.type);
    buffer_format(formatter->out, "<%s> = ", type_strip(member->type)->name ?: "");
    if (base.error)
        buffer_string(formatter->out, "<invalid address>");
    else if (format_view(formatter, base, true))
        return;
    else if (base.type->kind == TYPE_STRUCTURE)
        format_nested(formatter, &base, virtual_bases);
    else
        format_part(formatter, base);
}

/* An object has each virtual base once, however many of its bases name it. */
static bool is_repeated(const struct member *member, string_array *virtual_bases)
{
    if (member->kind != MEMBER_VIRTUAL_BASE)
        return false;
    const char *name = type_strip(member->type)->name ?: "";
    array_each (seen, virtual_bases)
        if (strcmp(*seen, name) == 0)
            return true;
    array_push(virtual_bases, name);
    return false;
}

static void format_table_pointer(struct formatter formatter, struct value value)
{
    struct format_options options = *formatter.options;
    options.letter = 0;
    options.hide_symbols = false;
    formatter.options = &options;
    format_part(&formatter, value);
}

/* Its members are those of the structure around it, so it does not count as a level. */
static void format_nameless(struct formatter formatter, struct value value)
{
    struct format_options options = *formatter.options;
    options.max_depth += options.max_depth < UINT64_MAX;
    formatter.options = &options;
    format_part(&formatter, value);
}

static void format_field(struct formatter *formatter, const struct value *object,
                         const struct member *member)
{
    const struct value field = value_member(formatter->context, *object, member);
    buffer_string(formatter->out, member->kind == MEMBER_STATIC ? "static " : "");
    if (member->name)
        buffer_format(formatter->out, "%s = ", member->name);
    if (member->kind == MEMBER_STATIC)
        format_static(formatter, field, follows_array_of_owner(object->type, member));
    else if (formatter->options->hide_unions && type_strip(field.type)->kind == TYPE_UNION)
        buffer_string(formatter->out, "{...}");
    else if (member_is_table_pointer(member))
        format_table_pointer(*formatter, field);
    else if (!member->name)
        format_nameless(*formatter, field);
    else
        format_part(formatter, field);
}

static void format_structure(struct formatter *formatter, const struct value *object,
                             string_array *virtual_bases)
{
    struct buffer *out = formatter->out;
    const bool is_pretty = formatter->options->pretty;
    bool has_bases = false, has_fields = false, shows_fields = false;
    buffer_byte(out, '{');
    array_each (member, type_members(object->type)) {
        const bool is_base = member_is_base(member);
        has_bases |= is_base;
        has_fields |= !is_base;
        if (is_repeated(member, virtual_bases) ||
            (member->kind == MEMBER_STATIC && formatter->options->hide_static_members))
            continue;
        buffer_string(out, !shows_fields ? "" : is_pretty ? "," : ", ");
        if (is_pretty && has_bases && !is_base && !shows_fields) {
            format_new_line(formatter, formatter->depth);
            buffer_format(out, "members of %s:", object->type->name ?: "");
        }
        if (is_pretty)
            format_new_line(formatter, formatter->depth);
        if (is_base)
            format_base(formatter, object, member, virtual_bases);
        else
            format_field(formatter, object, member);
        buffer_string(out, is_base ? ", " : "");
        shows_fields |= !is_base;
    }
    if (!has_fields)
        buffer_string(out, "<No data fields>");
    else if (is_pretty)
        format_new_line(formatter, formatter->depth - 1);
    buffer_byte(out, '}');
}

static void format_nested(struct formatter *formatter, const struct value *value,
                          string_array *virtual_bases)
{
    const bool is_array = value->type->kind == TYPE_ARRAY;
    const bool is_text = is_array && type_strip(value->type->target)->kind == TYPE_CHARACTER;
    if (!is_array && (value->type->flags & TYPE_IS_INCOMPLETE)) {
        buffer_string(formatter->out, "<incomplete type>");
        return;
    }
    if ((!is_text && (formatter->depth >= formatter->options->max_depth ||
                      formatter_is_too_deep(formatter, formatter->depth))) ||
        formatter_is_full(formatter)) {
        buffer_string(formatter->out, "{...}");
        return;
    }
    formatter->depth++;
    if (is_array)
        format_array(formatter, value);
    else if (formats_rust(formatter))
        format_rust_structure(formatter, value);
    else
        format_structure(formatter, value, virtual_bases);
    formatter->depth--;
}

void format_aggregate(struct formatter *formatter, const struct value *value)
{
    string_array virtual_bases = {0};
    format_nested(formatter, value, &virtual_bases);
    array_deinit(&virtual_bases);
}
