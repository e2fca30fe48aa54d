#include "cmd/engine/source.h"

#include <errno.h>

#include "core/base/file.h"
#include "core/base/text.h"

enum { LARGEST_SOURCE = 64 << 20, WIDEST_LINE = 200 };

static struct span take_until(struct cursor *in, uint8_t separator)
{
    const uint8_t *end = memchr(in->at, separator, cursor_left(in));
    const struct span part = cursor_bytes(in, end ? (size_t)(end - in->at) : cursor_left(in));
    cursor_skip(in, end != NULL);
    return part;
}

/* Generated code has lines of megabytes. The cut falls between UTF-8 characters. */
static struct span cut_to_screen(struct span line)
{
    enum { CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80, LONGEST_CHARACTER = 4 };
    size_t size = 0;
    for (size_t characters = 0; size < MIN(line.size, WIDEST_LINE * LONGEST_CHARACTER); size++)
        if ((line.data[size] & CONTINUATION_MASK) != CONTINUATION && characters++ == WIDEST_LINE)
            break;
    return span_slice(line, 0, size);
}

static void append_keeping_tabs(struct span line, struct buffer *out)
{
    for (struct cursor in = cursor_over(line); cursor_left(&in);) {
        append_printable(take_until(&in, '\t'), out);
        if (in.at[-1] == '\t')
            buffer_byte(out, '\t');
    }
}

/* Read rather than mapped: once a second thread has run, unmapping costs more than the copy. */
static bool read_file(const char *path, struct buffer *out, struct error *error)
{
    if (!file_read(NULL, path, LARGEST_SOURCE + 1, out, error))
        return false;
    if (out->size <= LARGEST_SOURCE)
        return true;
    out->size = 0;
    return error_set(error, ERROR_LIMIT, strerror(EFBIG));
}

bool source_read(const struct source_location *location, struct buffer *source, struct error *error)
{
    AUTO_ERROR first = {0};
    return read_file(location->full_path ?: "", source, &first) ||
           read_file(location->file, source, NULL) || error_copy(error, &first);
}

const char *source_line(const struct buffer *source, uint32_t line, struct buffer *out)
{
    struct cursor in = cursor_over(buffer_span(source));
    for (uint32_t number = 1; number < line && cursor_left(&in); number++)
        take_until(&in, '\n');
    if (!cursor_left(&in))
        return "the file has no such line";
    struct span whole = take_until(&in, '\n');
    if (whole.size && whole.data[whole.size - 1] == '\r')
        whole.size--;
    const struct span shown = cut_to_screen(whole);
    append_keeping_tabs(shown, out);
    buffer_string(out, shown.size < whole.size ? "..." : "");
    return NULL;
}
