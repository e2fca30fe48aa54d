#include "cmd/engine/runtime/jit/perf_map.h"

#include <ctype.h>
#include <search.h>

/* About as many scans cost what the index does, once the symbols outgrow the processor's cache. */
enum { MOST_SCANS = 30 };

static void leave_in_arena(void *symbol)
{
    (void)symbol;
}

void perf_map_deinit(struct perf_map *map)
{
    buffer_deinit(&map->text);
    array_deinit(&map->symbols);
    tdestroy(map->standing, leave_in_arena);
    arena_deinit(&map->copies);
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
    while (line.size && isspace(line.data[line.size - 1]))
        line.size--;
    struct cursor in = cursor_over(line);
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
    for (struct span line; line_next(&map->reader, buffer_span(&map->text), is_complete, &line);)
        if (!parse_line(map, line) && !map->first_bad_line)
            map->first_bad_line = map->reader.number;
}

static const struct perf_symbol *scan(const struct perf_map *map, size_t count, uint64_t address)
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

/* Symbols that overlap are equal. No two in the tree do. */
static int compare_symbols(const void *left, const void *right)
{
    const struct perf_symbol *a = left, *b = right;
    return (a->range.start >= b->range.end) - (b->range.start >= a->range.end);
}

static void index_symbol(struct perf_map *map, const struct perf_symbol *symbol)
{
    const struct perf_symbol *copy = arena_copy(&map->copies, symbol, sizeof *symbol);
    for (;;) {
        const struct perf_symbol *const *node = tsearch(copy, &map->standing, compare_symbols);
        if (!node)
            memory_failed();
        if (*node == copy)
            return;
        tdelete(*node, &map->standing, compare_symbols);
    }
}

const struct perf_symbol *perf_map_find(struct perf_map *map, size_t count, uint64_t address)
{
    if (map->scan_count++ < MOST_SCANS || count < map->indexed_count || address == UINT64_MAX)
        return scan(map, count, address);
    while (map->indexed_count < count)
        index_symbol(map, &map->symbols.items[map->indexed_count++]);
    const struct perf_symbol wanted = {.range = {address, address + 1}};
    const struct perf_symbol *const *node = tfind(&wanted, &map->standing, compare_symbols);
    return node ? *node : NULL;
}

struct span perf_map_name(const struct perf_map *map, const struct perf_symbol *symbol)
{
    return span_slice(buffer_span(&map->text), symbol->name_offset, symbol->name_size);
}
