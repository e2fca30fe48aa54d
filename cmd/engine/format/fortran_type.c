/* Types in Fortran's syntax, as gdb spells them: a base, and then bounds and arguments. */
#include <inttypes.h>

#include "cmd/engine/format/type_name.h"

struct writer {
    struct buffer *out;
    int parts_left;
};

static void append_whole(struct writer *writer, const struct type *type, bool is_open);

/* Qualifiers are never shown, and typedefs only while the type is not opened. */
static const struct type *shown_type(const struct type *type, bool is_open)
{
    return is_open ? type_resolve(type) : type_unqualified(type);
}

/* The shape that an array was declared with, whether or not it has been settled since. */
static bool declared_shape(const struct type *type, struct shape *out)
{
    const struct type *declared = is_shape(type->bound) ? type : type->owner;
    return type->kind == TYPE_ARRAY && is_shape(declared->bound) &&
           shape_read(declared->bound, out);
}

/* gdb makes an array of characters of a string whose length it has had to work out. */
static bool is_spelled_as_string(const struct type *type)
{
    struct shape shape;
    return type->dimension.is_literal ||
           (declared_shape(type, &shape) && shape.is_string &&
            (is_shape(type->bound) || shape.subranges[0].count.kind == PROPERTY_CONSTANT));
}

static bool is_array(const struct type *type)
{
    return type->kind == TYPE_ARRAY && !is_spelled_as_string(type);
}

static void append_string(const struct type *type, struct buffer *out)
{
    struct shape shape;
    if (type->dimension.is_literal)
        buffer_format(out, "character*%" PRIu64, type->number);
    else if (declared_shape(type, &shape) && shape.subranges[0].count.kind == PROPERTY_CONSTANT)
        buffer_format(out, "character*%" PRId64, shape.subranges[0].count.number);
    else
        buffer_string(out, "character*(*)");
}

static void append_range(struct property lower, struct property upper, struct buffer *out)
{
    if (lower.kind != PROPERTY_CONSTANT || upper.kind > PROPERTY_CONSTANT) {
        buffer_byte(out, ':');
        return;
    }
    if (lower.number != 1)
        buffer_format(out, "%" PRId64 ":", lower.number);
    if (upper.kind == PROPERTY_ABSENT)
        buffer_byte(out, '*');
    else
        buffer_format(out, "%" PRId64, upper.number);
}

static struct property last_index(struct property lower, struct property count)
{
    count.number = (int64_t)((uint64_t)lower.number + (uint64_t)count.number - 1);
    return count;
}

static void append_declared_ranges(const struct shape *shape, struct buffer *out)
{
    for (size_t i = 0; i < shape->count; i++) {
        const struct subrange *range = &shape->subranges[i];
        buffer_string(out, i ? "," : "");
        append_range(range->lower,
                     range->count.kind ? last_index(range->lower, range->count) : range->upper,
                     out);
    }
}

/* The fastest dimension, which is the innermost type, comes first. Returns the elements' type. */
static const struct type *append_ranges(const struct type *array, struct buffer *out)
{
    const struct type *element = type_unqualified(array->target);
    struct shape shape;
    if (is_array(element)) {
        element = append_ranges(element, out);
        buffer_byte(out, ',');
    }
    if ((array->bound.size || array->dimension.presence) && declared_shape(array, &shape)) {
        append_declared_ranges(&shape, out);
        return element;
    }
    const struct property lower = {PROPERTY_CONSTANT, .number = array->dimension.lower};
    struct property count = {PROPERTY_CONSTANT, .number = (int64_t)array->number};
    if (array->bound.size || (array->flags & TYPE_HAS_LOST_BOUND))
        count.kind = PROPERTY_LOST;
    else if (array->flags & TYPE_IS_INCOMPLETE)
        count.kind = PROPERTY_ABSENT;
    append_range(lower, last_index(lower, count), out);
    return element;
}

static void append_arguments(struct writer *writer, const struct type *function)
{
    const char *separator = "";
    buffer_byte(writer->out, '(');
    array_each (parameter, type_members(function)) {
        buffer_string(writer->out, separator);
        append_whole(writer, parameter->type, false);
        separator = ", ";
    }
    buffer_string(writer->out, *separator ? ")" : "void)");
}

static bool is_indirect(const struct type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}

static void append_suffix(struct writer *writer, const struct type *type, bool is_open)
{
    type = shown_type(type, is_open);
    if ((type->name && !is_open) || --writer->parts_left <= 0)
        return;
    if (is_array(type)) {
        buffer_byte(writer->out, '(');
        const struct type *element = append_ranges(type, writer->out);
        buffer_byte(writer->out, ')');
        append_suffix(writer, element, is_open);
    } else if (is_indirect(type)) {
        if (shown_type(type->target, is_open)->kind == TYPE_FUNCTION)
            buffer_string(writer->out, ") ");
        append_suffix(writer, type->target, is_open);
        buffer_string(writer->out, " )");
    } else if (type->kind == TYPE_FUNCTION) {
        append_suffix(writer, type->target, false);
        append_arguments(writer, type);
    }
}

static void append_base(struct writer *writer, const struct type *type, bool is_open, int indent);

static void append_components(struct writer *writer, const struct type *type)
{
    buffer_byte(writer->out, '\n');
    array_each (member, type_members(type)) {
        writer->parts_left = MAX_TYPE_PARTS;
        append_base(writer, member->type, false, 4);
        buffer_format(writer->out, " :: %s", member->name ?: type_strip(member->type)->name ?: "");
        append_suffix(writer, member->type, false);
        buffer_byte(writer->out, '\n');
    }
    buffer_format(writer->out, "End Type %s", type->name ?: "");
}

static void append_derived(struct writer *writer, const struct type *type, bool is_open)
{
    const struct members *members = is_open ? type_members(type) : NULL;
    if (type->kind == TYPE_UNION)
        buffer_string(writer->out, "Type, C_Union :: ");
    else if (members && members->count && member_is_base(members->items))
        buffer_format(writer->out,
                      "Type, extends(%s) :: ", type_strip(members->items->type)->name ?: "");
    else
        buffer_string(writer->out, "Type ");
    buffer_string(writer->out, type->name ?: "");
    if (is_open)
        append_components(writer, type);
}

static void append_base(struct writer *writer, const struct type *type, bool is_open, int indent)
{
    struct buffer *out = writer->out;
    struct shape shape;
    type = shown_type(type, is_open);
    if (--writer->parts_left <= 0) {
        buffer_string(out, "...");
    } else if (is_spelled_as_string(type)) {
        append_string(type, out);
    } else if (type->kind == TYPE_ARRAY || (type->kind == TYPE_FUNCTION && !type->name)) {
        append_base(writer, type->target, is_open, indent);
    } else if (is_indirect(type)) {
        buffer_format(out, "%*s%s TO -> ( ", indent, "",
                      type->kind == TYPE_POINTER ? "PTR" : "REF");
        append_base(writer, type->target, is_open, 0);
    } else if (type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION) {
        buffer_format(out, "%*s", indent, "");
        append_derived(writer, type, is_open);
    } else if (is_open && type->kind == TYPE_VOID && !type->size) {
        buffer_format(out, "module %s", type->name ?: "");
    } else {
        buffer_format(out, "%*s%s", indent, "",
                      type->name
                          ?: type->kind == TYPE_VOID ? "void"
                                                     : "<unknown type>");
    }
    if (declared_shape(type, &shape) && shape.allocated.kind)
        buffer_string(out, ", allocatable");
}

static void append_whole(struct writer *writer, const struct type *type, bool is_open)
{
    append_base(writer, type, is_open, 0);
    const struct type *outer = shown_type(type, is_open), *inner = outer;
    while (is_indirect(inner))
        inner = shown_type(inner->target, is_open);
    if (is_array(inner) || (inner->kind == TYPE_FUNCTION && !inner->name))
        buffer_string(writer->out, inner != outer && inner->kind == TYPE_FUNCTION ? " (" : " ");
    append_suffix(writer, type, is_open);
}

void append_fortran_type(const struct type *type, bool is_open, struct buffer *out)
{
    struct writer writer = {out, MAX_TYPE_PARTS};
    append_whole(&writer, type, is_open);
    if (writer.parts_left <= 0)
        note_long_type_name(type);
}

void append_fortran_declaration(const struct type *type, const char *name, struct buffer *out)
{
    struct writer writer = {out, MAX_TYPE_PARTS};
    append_base(&writer, type, false, 0);
    buffer_format(out, " %s", name);
    append_suffix(&writer, type, false);
}
