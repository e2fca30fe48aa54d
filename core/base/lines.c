#include "core/base/lines.h"

/* In short steps, so that a text without one of the two bytes is not searched whole each time. */
static size_t size_before_ending(struct span text)
{
    enum { STEP = 256 };
    for (size_t at = 0; at < text.size; at += STEP) {
        const struct span part = span_slice(text, at, STEP);
        const uint8_t *feed = memchr(part.data, '\n', part.size);
        const uint8_t *end =
            memchr(part.data, '\r', feed ? (size_t)(feed - part.data) : part.size) ?: feed;
        if (end)
            return (size_t)(end - text.data);
    }
    return text.size;
}

bool line_pass_byte(struct line_reader *reader, uint8_t byte)
{
    reader->number += byte == '\r' || (byte == '\n' && !reader->is_after_return);
    reader->is_after_return = byte == '\r';
    return byte == '\r' || byte == '\n';
}

bool line_next(struct line_reader *reader, struct span text, bool is_complete, struct span *out)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (reader->is_after_return && reader->offset < text.size) {
        reader->offset += span_element(text, reader->offset, 1) == '\n';
        reader->is_after_return = false;
    }
    const struct span rest = span_slice(text, reader->offset, UINT64_MAX);
    reader->searched += size_before_ending(span_slice(rest, reader->searched, UINT64_MAX));
    const size_t size = reader->searched;
    const bool has_ending = size < rest.size;
    if (!has_ending && (!is_complete || !size))
        return false;
    line_pass_byte(reader, has_ending ? (uint8_t)span_element(rest, size, 1) : '\n');
    reader->offset += size + has_ending;
    reader->searched = 0;
    const size_t mark = span_starts_with(rest, byte_order_mark) ? strlen(byte_order_mark) : 0;
    *out = (struct span){rest.data + mark, size - mark};
    return true;
}
