#include "cmd/engine/source.h"

#include <errno.h>

#include "core/base/array.h"
#include "core/base/file.h"
#include "core/base/lines.h"
#include "core/base/map.h"
#include "core/base/text.h"

enum { LARGEST_SOURCE = 64 << 20, WIDEST_LINE = 200, LINES_PER_MARK = 16 };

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
static bool read_file(const char *path, struct source_text *out, struct error *error)
{
    struct stat status;
    if (!file_read(NULL, path, LARGEST_SOURCE + 1, &out->text, error))
        return false;
    out->written_at = file_status(NULL, path, &status) == 0 ? status.st_mtime : 0;
    if (out->text.size <= LARGEST_SOURCE)
        return true;
    out->text.size = 0;
    return error_set(error, ERROR_LIMIT, strerror(EFBIG));
}

static void mark_lines(struct source_text *source)
{
    ARRAY(size_t) marks = {0};
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, buffer_span(&source->text), true, &line);)
        if (reader.number % LINES_PER_MARK == 1)
            array_push(&marks, (size_t)(line.data - source->text.data));
    source->marks = marks.items;
    source->line_count = reader.number;
}

bool source_read(const struct source_location *location, struct source_text *source,
                 struct error *error)
{
    AUTO_ERROR first = {0};
    if (!read_file(location->full_path ?: "", source, &first) &&
        !read_file(location->file, source, NULL))
        return error_copy(error, &first);
    mark_lines(source);
    return true;
}

static uint64_t key_of_file(const char *path)
{
    struct stat status;
    if (!path || file_status(NULL, path, &status) != 0)
        return 0;
    const uint64_t file = hash_mix(hash_mix(0, status.st_dev), status.st_ino);
    return hash_mix(hash_mix(file, (uint64_t)status.st_ctim.tv_sec),
                    (uint64_t)status.st_ctim.tv_nsec);
}

const struct source_text *source_cache_read(struct source_cache *cache,
                                            const struct source_location *location)
{
    const uint64_t key = key_of_file(location->full_path) ?: key_of_file(location->file);
    for (size_t i = 0; key && i < COUNT_OF(cache->slots); i++)
        if (cache->slots[i].key == key)
            return &cache->slots[i].text;
    AUTO_SOURCE text = {0};
    if (!source_read(location, &text, NULL))
        return NULL;
    struct cached_source *slot = &cache->slots[cache->next++ % COUNT_OF(cache->slots)];
    source_deinit(&slot->text);
    *slot = (struct cached_source){key, text};
    text = (struct source_text){0};
    return &slot->text;
}

void source_cache_deinit(struct source_cache *cache)
{
    for (size_t i = 0; i < COUNT_OF(cache->slots); i++)
        source_deinit(&cache->slots[i].text);
}

bool source_is_newer(const struct source_text *source, const struct source_location *location)
{
    return location->built_at && source->written_at > location->built_at;
}

void source_deinit(struct source_text *source)
{
    buffer_deinit(&source->text);
    free(source->marks);
    *source = (struct source_text){0};
}

static bool find_line(const struct source_text *source, uint64_t line, struct span *out)
{
    const uint64_t before = MAX(line, 1) - 1;
    if (before >= source->line_count)
        return false;
    struct line_reader reader = {.offset = source->marks[before / LINES_PER_MARK]};
    *out = (struct span){0};
    for (uint64_t i = 0; i <= before % LINES_PER_MARK; i++)
        line_next(&reader, buffer_span(&source->text), true, out);
    return true;
}

bool source_whole_line(const struct source_text *source, uint64_t line, struct buffer *out)
{
    struct span whole;
    if (!find_line(source, line, &whole))
        return false;
    append_keeping_tabs(whole, out);
    return true;
}

bool source_line(const struct source_text *source, uint64_t line, struct buffer *out)
{
    struct span whole;
    if (!find_line(source, line, &whole))
        return false;
    const struct span shown = cut_to_screen(whole);
    append_keeping_tabs(shown, out);
    buffer_string(out, shown.size < whole.size ? "..." : "");
    return true;
}
