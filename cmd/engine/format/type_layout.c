#include "cmd/engine/format/type_layout.h"

enum { MARGIN = 27 };

void layout_indent(const struct type_options *options, int columns, struct buffer *out)
{
    buffer_format(out, "%*s", columns + (options->shows_offsets ? MARGIN : 0), "");
}

static void append_gap(const struct layout *layout, uint64_t next, const char *word,
                       struct buffer *out)
{
    if (!layout->end || layout->end >= next)
        return;
    const uint64_t bits = next - layout->end;
    if (bits % 8)
        buffer_format(out, "/* XXX %2ju-bit %-7s    */\n", bits % 8, word);
    if (bits / 8)
        buffer_format(out, "/* XXX %2ju-byte %-7s   */\n", bits / 8, word);
}

static void append_offset(const struct type_options *options, uint64_t bits, bool is_bit_field,
                          struct buffer *out)
{
    buffer_format(out, options->in_hex ? "/* 0x%04jx" : "/* %6ju", bits / 8);
    if (is_bit_field)
        buffer_format(out, options->in_hex ? ": 0x%jx" : ":%2ju  ", bits % 8);
    else
        buffer_string(out, "     ");
    buffer_string(out, " |  ");
}

struct layout layout_field(const struct type_options *options, struct layout *layout,
                           const struct type *owner, const struct member *field, int columns,
                           struct buffer *out)
{
    if (!options->shows_offsets || field->kind == MEMBER_STATIC) {
        layout_indent(options, columns, out);
        return (struct layout){0};
    }
    const uint64_t offset = (uint64_t)field->number, size = type_size(field->type);
    if (owner->kind == TYPE_UNION) {
        buffer_format(out, "/*%16s", "");
    } else if (field->number == COMPUTED_OFFSET) {
        buffer_format(out, "/* %6s      |  ", "?");
        layout->end = 0;
    } else {
        append_gap(layout, offset, "hole", out);
        append_offset(options, layout->start + offset, field->bit_size, out);
        layout->end = offset + (field->bit_size ?: 8 * size);
    }
    buffer_format(out, options->in_hex ? "0x%04jx */%*s" : "%6ju */%*s", size, columns, "");
    return (struct layout){layout->start + offset, layout->end - 8 * size};
}

void layout_finish(const struct type_options *options, const struct layout *layout,
                   const struct type *type, int columns, struct buffer *out)
{
    if (!options->shows_offsets)
        return;
    append_gap(layout, 8 * type->size, "padding", out);
    buffer_byte(out, '\n');
    layout_indent(options, columns + 4, out);
    if (type_has_known_size(type))
        buffer_format(out, "/* total size (bytes): %4ju */\n", type->size);
    else
        buffer_string(out, "/* total size (bytes):    ? */\n");
}

void layout_close(const struct type_options *options, int columns, struct buffer *out)
{
    layout_indent(options, options->shows_offsets && !columns ? 2 : columns, out);
}
