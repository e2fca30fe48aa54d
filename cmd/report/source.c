#include "cmd/report/source.h"

#include "core/base/text.h"

static struct span take_until(struct cursor *in, uint8_t separator)
{
    const uint8_t *end = memchr(in->at, separator, cursor_left(in));
    const struct span part = cursor_bytes(in, end ? (size_t)(end - in->at) : cursor_left(in));
    cursor_skip(in, end != NULL);
    return part;
}

static void append_keeping_tabs(struct span line, struct buffer *out)
{
    line.size -= line.size && line.data[line.size - 1] == '\r';
    for (struct cursor in = cursor_over(line); cursor_left(&in);) {
        append_printable(take_until(&in, '\t'), out);
        if (in.at[-1] == '\t')
            buffer_byte(out, '\t');
    }
}

const char *source_line(const struct spot *spot, uint32_t line, struct buffer *out)
{
    struct mapped_file file;
    const char *failure = file_map(spot->full_path ?: "", &file);
    if (failure && file_map(spot->file, &file))
        return failure;
    struct cursor in = cursor_over(file.bytes);
    for (uint32_t number = 1; number < line && cursor_left(&in); number++)
        take_until(&in, '\n');
    failure = cursor_left(&in) ? NULL : "the file has no such line";
    if (!failure)
        append_keeping_tabs(take_until(&in, '\n'), out);
    file_unmap(&file);
    return failure;
}
