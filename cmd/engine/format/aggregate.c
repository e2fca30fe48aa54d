/* Structures, unions and arrays, by value. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"

/* Members can overlap and nest, so a small value could otherwise print without end. */
enum { MAX_VALUE_TEXT = 4 << 20 };

static struct type type_of(const struct formatter *formatter, pool_id id)
{
    return type_get(context_pool(formatter->context), id);
}

static const char *text_of(const struct formatter *formatter, pool_id id)
{
    return pool_string(context_pool(formatter->context), id) ?: "";
}

static bool same_contents(const struct value *a, const struct value *b)
{
    return span_equal(a->bytes, b->bytes) &&
           (!a->bytes.size || memcmp(a->known, b->known, a->bytes.size) == 0);
}

/* gdb shows the address of an array that has no elements. */
static void format_empty_array(struct formatter *formatter, const struct value *array)
{
    uint64_t length;
    if (!array_length(formatter->context, &array->type, &length)) {
        buffer_string(formatter->out, "<optimized out>");
        return;
    }
    const uint8_t word = formatter->context->program->process.arch->word_size;
    AUTO_CONTENTS pointer = {0};
    contents_of_number(array->address,
                       (struct type){TYPE_POINTER, .size = word, .target = array->type.target},
                       &pointer);
    if (formatter->is_rust || !array->address)
        buffer_string(formatter->out, formatter->is_rust ? "[]" : "{}");
    else
        format_value(formatter, &pointer.value);
}

static void format_array(struct formatter *formatter, const struct value *array)
{
    const struct type element = type_of(formatter, array->type.target);
    const uint64_t size = size_of_type(formatter->context, &element),
                   length = size ? array->bytes.size / size : 0;
    if (!length) {
        format_empty_array(formatter, array);
        return;
    }
    if (element.kind == TYPE_CHARACTER && !(array->type.flags & TYPE_IS_VECTOR) &&
        !formatter->is_rust && value_is_known(array)) {
        format_string(formatter, array->bytes, &element);
        return;
    }
    const uint64_t limit = formatter->options->elements ?: UINT64_MAX;
    uint64_t at = 0;
    buffer_byte(formatter->out, formatter->is_rust ? '[' : '{');
    for (uint64_t shown = 0;
         at < length && shown < limit && formatter->out->size < MAX_VALUE_TEXT;) {
        const struct value first = value_part(array, element, at * size, size);
        uint64_t repeats = 1;
        for (struct value next; at + repeats < length; repeats++)
            if (next = value_part(array, element, (at + repeats) * size, size),
                !same_contents(&first, &next))
                break;
        buffer_string(formatter->out, at ? ", " : "");
        format_value(formatter, &first);
        if (repeats > MAX_REPEATS)
            buffer_format(formatter->out, " <repeats %" PRIu64 " times>", repeats);
        at += repeats > MAX_REPEATS ? repeats : 1;
        shown += repeats > MAX_REPEATS ? MAX_REPEATS : 1;
    }
    buffer_format(formatter->out, "%s%c", at < length ? "..." : "", formatter->is_rust ? ']' : '}');
}

static void format_bit_field(struct formatter *formatter, const struct value *object,
                             const struct member *field)
{
    AUTO_CONTENTS contents = {0};
    if (fetch_bit_field(formatter->context, object, field, &contents))
        format_value(formatter, &contents.value);
    else
        buffer_string(formatter->out, "<optimized out>");
}

static bool is_being_printed(const struct open_static *member)
{
    for (const struct open_static *open = member->outer; open; open = open->outer)
        if (open->address == member->address && open->type_name == member->type_name)
            return true;
    return false;
}

static void format_static(struct formatter *formatter, const struct value *object,
                          const struct member *member)
{
    uint64_t address;
    AUTO_CONTENTS contents = {0};
    const bool is_there =
        fetch_static_member(formatter->context, object, member, &address, &contents);
    const struct open_static open = {address, contents.value.type.name, formatter->statics};
    formatter->statics = &open;
    if (address && is_being_printed(&open))
        buffer_string(formatter->out, "<same as static member of an already seen type>");
    else if (is_there)
        format_value(formatter, &contents.value);
    else
        buffer_string(formatter->out, "<invalid address>");
    formatter->statics = open.outer;
}

static void format_member(struct formatter *formatter, const struct value *object,
                          const struct member *member)
{
    const struct value part = value_member(formatter->context, object, member);
    if (member->kind == MEMBER_STATIC)
        format_static(formatter, object, member);
    else if (member->bit_size)
        format_bit_field(formatter, object, member);
    else
        format_value(formatter, &part);
}

static void format_nested(struct formatter *formatter, const struct value *value,
                          u64_array *virtual_bases);

static void format_base(struct formatter *formatter, const struct value *object,
                        const struct member *member, u64_array *virtual_bases)
{
    struct value base = value_member(formatter->context, object, member);
    AUTO_CONTENTS contents = {0};
    buffer_format(formatter->out, "<%s> = ", text_of(formatter, base.type.name));
    if (member->kind == MEMBER_VIRTUAL_BASE) {
        if (!fetch_virtual_base(formatter->context, object, member, &contents)) {
            buffer_string(formatter->out,
                          object->address ? "<invalid address>" : "<optimized out>");
            return;
        }
        base = contents.value;
    }
    if (base.type.kind == TYPE_STRUCTURE && !value_is_absent(&base))
        format_nested(formatter, &base, virtual_bases);
    else
        format_value(formatter, &base);
}

/* An object has each virtual base once, however many of its bases name it. */
static bool is_repeated(const struct formatter *formatter, const struct member *member,
                        u64_array *virtual_bases)
{
    if (member->kind != MEMBER_VIRTUAL_BASE)
        return false;
    const pool_id name = type_of(formatter, member->type).name;
    array_each (seen, virtual_bases)
        if (*seen == name)
            return true;
    array_push(virtual_bases, name);
    return false;
}

static void format_structure(struct formatter *formatter, const struct value *object,
                             u64_array *virtual_bases)
{
    struct buffer *out = formatter->out;
    const char *separator = "";
    bool has_fields = false;
    struct cursor in = cursor_over(object->type.members);
    buffer_byte(out, '{');
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);) {
        const bool is_base = member.kind == MEMBER_BASE || member.kind == MEMBER_VIRTUAL_BASE;
        if (is_repeated(formatter, &member, virtual_bases))
            continue;
        buffer_format(out, "%s%s", separator, member.kind == MEMBER_STATIC ? "static " : "");
        if (member.name && !is_base)
            buffer_format(out, "%s = ", text_of(formatter, member.name));
        if (is_base)
            format_base(formatter, object, &member, virtual_bases);
        else
            format_member(formatter, object, &member);
        separator = ", ";
        has_fields |= !is_base;
    }
    if (!has_fields)
        buffer_format(out, "%s<No data fields>", separator);
    buffer_byte(out, '}');
}

static void format_nested(struct formatter *formatter, const struct value *value,
                          u64_array *virtual_bases)
{
    const bool is_text = value->type.kind == TYPE_ARRAY &&
                         type_of(formatter, value->type.target).kind == TYPE_CHARACTER;
    if (value->type.flags & TYPE_IS_INCOMPLETE) {
        buffer_string(formatter->out, "<incomplete type>");
        return;
    }
    if ((formatter->depth >= MAX_VALUE_DEPTH && !is_text) ||
        formatter->out->size >= MAX_VALUE_TEXT) {
        buffer_string(formatter->out, "{...}");
        return;
    }
    formatter->depth++;
    if (value->type.kind == TYPE_ARRAY)
        format_array(formatter, value);
    else if (formatter->is_rust)
        format_rust_structure(formatter, value);
    else
        format_structure(formatter, value, virtual_bases);
    formatter->depth--;
}

void format_aggregate(struct formatter *formatter, const struct value *value)
{
    u64_array virtual_bases = {0};
    format_nested(formatter, value, &virtual_bases);
    array_deinit(&virtual_bases);
}
