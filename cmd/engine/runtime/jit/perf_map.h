/* A perf map: a text file to which a compiler adds `START SIZE NAME`, in hex, for each piece of
 * code that it makes (Linux, tools/perf/Documentation/jit-interface.txt).
 *
 * Nothing is ever taken out. A line that overlaps an earlier one shows that the earlier code is
 * gone. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/lines.h"

struct perf_symbol {
    struct range range;
    size_t name_offset, name_size; /* in the text */
};

struct perf_map {
    struct buffer text; /* the caller appends to it */
    struct line_reader reader;
    ARRAY(struct perf_symbol) symbols;
    uint64_t first_bad_line; /* from 1; 0 if there is none */

    /* The list is scanned for the first few look-ups, and indexed only when there are more. */
    size_t scan_count, indexed_count;
    void *standing;      /* a tsearch tree of those among the indexed that no later one overlaps */
    struct arena copies; /* which the tree points to */
};

void perf_map_deinit(struct perf_map *map);
/* Takes in the new lines. One without its ending waits for it, unless the text `is_complete`. */
void perf_map_parse(struct perf_map *map, bool is_complete);
/* Among the first `count` symbols; NULL if none stands. It lasts until more is parsed. */
const struct perf_symbol *perf_map_find(struct perf_map *map, size_t count, uint64_t address);
struct span perf_map_name(const struct perf_map *map, const struct perf_symbol *symbol);
