#include "cmd/engine/runtime/jit/perf_map.h"

#include <ctype.h>

void perf_map_deinit(struct perf_map *map)
{
    buffer_deinit(&map->text);
    array_deinit(&map->symbols);
    *map = (struct perf_map){0};
}

static uint8_t peek(const struct cursor *in)
{
    return cursor_left(in) ? *in->at : 0;
}

static void skip_blanks(struct cursor *in)
{
    while (isblank(peek(in)))
        cursor_skip(in, 1);
}

/* The number must be followed by a blank. */
static uint64_t read_hex(struct cursor *in)
{
    if (span_starts_with(cursor_rest(in), "0x") || span_starts_with(cursor_rest(in), "0X"))
        cursor_skip(in, 2);
    if (!isxdigit(peek(in)))
        cursor_fail(in);
    uint64_t value = 0;
    while (isxdigit(peek(in)) && !(value >> 60)) {
        const int digit = tolower(cursor_u8(in));
        value = value << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    if (!isblank(peek(in)))
        cursor_fail(in);
    skip_blanks(in);
    return value;
}

static bool parse_line(struct perf_map *map, struct span line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    while (line.size && isspace(line.data[line.size - 1]))
        line.size--;
    struct cursor in = cursor_over(line);
    if (span_starts_with(line, byte_order_mark))
        cursor_skip(&in, strlen(byte_order_mark));
    skip_blanks(&in);
    if (!cursor_left(&in))
        return true;
    const uint64_t start = read_hex(&in), size = read_hex(&in);
    if (in.failed || start + size < start)
        return false;
    if (size)
        array_push(&map->symbols, (struct perf_symbol){{start, start + size},
                                                       (size_t)(in.at - map->text.data),
                                                       cursor_left(&in)});
    return true;
}

void perf_map_parse(struct perf_map *map, bool is_complete)
{
    while (map->parsed_size < map->text.size) {
        struct span line = span_slice(buffer_span(&map->text), map->parsed_size, UINT64_MAX);
        const uint8_t *end = memchr(line.data, '\n', line.size);
        if (!end && !is_complete)
            return;
        line.size = end ? (size_t)(end - line.data) + 1 : line.size;
        map->parsed_size += line.size;
        map->line_count++;
        if (!parse_line(map, line) && !map->first_bad_line)
            map->first_bad_line = map->line_count;
    }
}

const struct perf_symbol *perf_map_find(const struct perf_map *map, size_t count, uint64_t address)
{
    size_t after = count;
    while (after && !range_holds(map->symbols.items[after - 1].range, address))
        after--;
    if (!after)
        return NULL;
    const struct perf_symbol *found = &map->symbols.items[after - 1];
    for (; after < count; after++)
        if (ranges_overlap(map->symbols.items[after].range, found->range))
            return NULL;
    return found;
}

struct span perf_map_name(const struct perf_map *map, const struct perf_symbol *symbol)
{
    return span_slice(buffer_span(&map->text), symbol->name_offset, symbol->name_size);
}
