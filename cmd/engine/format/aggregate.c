/* Structures, unions and arrays, by value. */
#include <inttypes.h>

#include "cmd/engine/value/value.h"
#include "core/process/linking.h"

/* Members can overlap and nest, so a small value could otherwise print without end. */
enum { MAX_VALUE_TEXT = 4 << 20 };

static struct type type_of(const struct printer *printer, pool_id id)
{
    return type_get(viewpoint_pool(printer->view), id);
}

static const char *text_of(const struct printer *printer, pool_id id)
{
    return pool_string(viewpoint_pool(printer->view), id) ?: "";
}

static bool same_contents(const struct value *a, const struct value *b)
{
    return span_equal(a->bytes, b->bytes) &&
           (!a->bytes.size || memcmp(a->known, b->known, a->bytes.size) == 0);
}

/* gdb shows the address of an array that has no elements. */
static void print_empty_array(struct printer *printer, const struct value *array)
{
    uint64_t length;
    if (!array_length(printer->view, &array->type, &length)) {
        buffer_string(printer->out, "<optimized out>");
        return;
    }
    const uint8_t word = printer->view->reporter->process->arch->word_size;
    AUTO_CONTENTS pointer = {0};
    contents_of_number(array->address,
                       (struct type){TYPE_POINTER, .size = word, .target = array->type.target},
                       &pointer);
    if (printer->is_rust || !array->address)
        buffer_string(printer->out, printer->is_rust ? "[]" : "{}");
    else
        print_value(printer, &pointer.value);
}

static void print_array(struct printer *printer, const struct value *array)
{
    const struct type element = type_of(printer, array->type.target);
    const uint64_t size = size_of_type(printer->view, &element),
                   length = size ? array->bytes.size / size : 0;
    if (!length) {
        print_empty_array(printer, array);
        return;
    }
    if (element.kind == TYPE_CHARACTER && !(array->type.flags & TYPE_IS_VECTOR) &&
        !printer->is_rust && value_is_known(array)) {
        print_string(printer, array->bytes, &element);
        return;
    }
    const uint64_t limit = printer->view->reporter->options->elements ?: UINT64_MAX;
    uint64_t at = 0;
    buffer_byte(printer->out, printer->is_rust ? '[' : '{');
    for (uint64_t shown = 0; at < length && shown < limit && printer->out->size < MAX_VALUE_TEXT;) {
        const struct value first = value_part(array, element, at * size, size);
        uint64_t repeats = 1;
        for (struct value next; at + repeats < length; repeats++)
            if (next = value_part(array, element, (at + repeats) * size, size),
                !same_contents(&first, &next))
                break;
        buffer_string(printer->out, at ? ", " : "");
        print_value(printer, &first);
        if (repeats > MAX_REPEATS)
            buffer_format(printer->out, " <repeats %" PRIu64 " times>", repeats);
        at += repeats > MAX_REPEATS ? repeats : 1;
        shown += repeats > MAX_REPEATS ? MAX_REPEATS : 1;
    }
    buffer_format(printer->out, "%s%c", at < length ? "..." : "", printer->is_rust ? ']' : '}');
}

static void print_bit_field(struct printer *printer, const struct value *object,
                            const struct member *field)
{
    const struct type type = type_of(printer, field->type);
    const uint64_t offset = (uint64_t)field->number, size = MIN(field->bit_size, 64);
    const struct value part = value_part(object, type, offset / 8, (offset % 8 + size + 7) / 8);
    const struct value mask = {.bytes = {part.known, part.bytes.size}};
    const unsigned __int128 ones = ((unsigned __int128)1 << size) - 1;
    unsigned __int128 bits = value_bits(&part) >> offset % 8 & ones;
    if ((type.flags & TYPE_IS_SIGNED) && bits >> (size - 1))
        bits |= ~ones;
    AUTO_CONTENTS contents = {0};
    contents_of_number(bits, type, &contents);
    if ((value_bits(&mask) >> offset % 8 & ones) == ones)
        print_value(printer, &contents.value);
    else
        buffer_string(printer->out, "<optimized out>");
}

static bool is_being_printed(const struct open_static *member)
{
    for (const struct open_static *open = member->outer; open; open = open->outer)
        if (open->address == member->address && open->type_name == member->type_name)
            return true;
    return false;
}

static void print_static(struct printer *printer, const struct value *object,
                         const struct member *member)
{
    struct viewpoint *view = printer->view;
    const struct type type = member->type ? type_of(printer, member->type) : object->type;
    const uint64_t address =
        member->location.size || !member->number
            ? 0
            : process_resolve(view->reporter->process, viewpoint_site(view)->module,
                              text_of(printer, (pool_id)member->number));
    const struct open_static open = {address, type.name, printer->statics};
    AUTO_CONTENTS contents = {0};
    const enum fetch_status status = address
                                         ? fetch_at(view, address, type, &contents)
                                         : fetch_located(view, member->location, type, &contents);
    printer->statics = &open;
    if (address && is_being_printed(&open))
        buffer_string(printer->out, "<same as static member of an already seen type>");
    else if (status == FETCH_OK)
        print_value(printer, &contents.value);
    else
        buffer_string(printer->out, "<invalid address>");
    printer->statics = open.outer;
}

struct value member_value(struct printer *printer, const struct value *object,
                          const struct member *member)
{
    const struct type type = type_of(printer, member->type);
    return value_part(object, type, (uint64_t)member->number / 8,
                      size_of_type(printer->view, &type));
}

static void print_member(struct printer *printer, const struct value *object,
                         const struct member *member)
{
    const struct value part = member_value(printer, object, member);
    if (member->kind == MEMBER_STATIC)
        print_static(printer, object, member);
    else if (member->bit_size)
        print_bit_field(printer, object, member);
    else
        print_value(printer, &part);
}

static void print_nested(struct printer *printer, const struct value *value,
                         u64_array *virtual_bases);

static void print_base(struct printer *printer, const struct value *object,
                       const struct member *member, u64_array *virtual_bases)
{
    struct value base = member_value(printer, object, member);
    AUTO_CONTENTS contents = {0};
    unsigned __int128 address;
    buffer_format(printer->out, "<%s> = ", text_of(printer, base.type.name));
    if (member->kind == MEMBER_VIRTUAL_BASE) {
        if (!object->address ||
            !viewpoint_compute(printer->view, member->location, &object->address, &address) ||
            fetch_at(printer->view, (uint64_t)address, base.type, &contents) != FETCH_OK) {
            buffer_string(printer->out, object->address ? "<invalid address>" : "<optimized out>");
            return;
        }
        base = contents.value;
    }
    if (base.type.kind == TYPE_STRUCTURE && !value_is_absent(&base))
        print_nested(printer, &base, virtual_bases);
    else
        print_value(printer, &base);
}

/* An object has each virtual base once, however many of its bases name it. */
static bool is_repeated(const struct printer *printer, const struct member *member,
                        u64_array *virtual_bases)
{
    if (member->kind != MEMBER_VIRTUAL_BASE)
        return false;
    const pool_id name = type_of(printer, member->type).name;
    array_each (seen, virtual_bases)
        if (*seen == name)
            return true;
    array_push(virtual_bases, name);
    return false;
}

static void print_structure(struct printer *printer, const struct value *object,
                            u64_array *virtual_bases)
{
    struct buffer *out = printer->out;
    const char *separator = "";
    bool has_fields = false;
    struct cursor in = cursor_over(object->type.members);
    buffer_byte(out, '{');
    for (struct member member; cursor_left(&in) && type_next_member(&in, &member);) {
        const bool is_base = member.kind == MEMBER_BASE || member.kind == MEMBER_VIRTUAL_BASE;
        if (is_repeated(printer, &member, virtual_bases))
            continue;
        buffer_format(out, "%s%s", separator, member.kind == MEMBER_STATIC ? "static " : "");
        if (member.name && !is_base)
            buffer_format(out, "%s = ", text_of(printer, member.name));
        if (is_base)
            print_base(printer, object, &member, virtual_bases);
        else
            print_member(printer, object, &member);
        separator = ", ";
        has_fields |= !is_base;
    }
    if (!has_fields)
        buffer_format(out, "%s<No data fields>", separator);
    buffer_byte(out, '}');
}

static void print_nested(struct printer *printer, const struct value *value,
                         u64_array *virtual_bases)
{
    const bool is_text = value->type.kind == TYPE_ARRAY &&
                         type_of(printer, value->type.target).kind == TYPE_CHARACTER;
    if (value->type.flags & TYPE_IS_INCOMPLETE) {
        buffer_string(printer->out, "<incomplete type>");
        return;
    }
    if ((printer->depth >= MAX_VALUE_DEPTH && !is_text) || printer->out->size >= MAX_VALUE_TEXT) {
        buffer_string(printer->out, "{...}");
        return;
    }
    printer->depth++;
    if (value->type.kind == TYPE_ARRAY)
        print_array(printer, value);
    else if (printer->is_rust)
        print_rust_structure(printer, value);
    else
        print_structure(printer, value, virtual_bases);
    printer->depth--;
}

void print_aggregate(struct printer *printer, const struct value *value)
{
    u64_array virtual_bases = {0};
    print_nested(printer, value, &virtual_bases);
    array_deinit(&virtual_bases);
}
