/* The table of all live blocks, at two bytes for each chunk, and their tallies.
 *
 * Segments are cut into pieces, which all processors read. Only the chunk before says where a chunk
 * starts, so the pieces take turns to follow the headers, and are then tallied at the same time. */
#pragma once

#include "cmd/engine/census.h"
#include "cmd/engine/heap/malloc.h"

enum { HEAP_PIECE_SIZE = 256 << 10 };
#define MOST_BYTES_SEARCHED (UINT64_C(1) << 40)

/* The live blocks of one size that start with one word. */
struct tally {
    uint64_t table; /* that word if it could point to a virtual table; else 0 */
    uint64_t size, count;
    uint64_t example; /* one of them, the same however the work was shared */
    size_t row;       /* for the census to set */
};

struct tallies {
    ARRAY(struct tally) list;
    struct map numbers; /* from 1 */
};

/* The chunks that start in one piece. */
struct piece_chunks {
    struct range range; /* from the first one's start to the last one's end */
    uint16_t *entries;  /* each one's offset from the first, in units of 4 bytes; plus 1 if live */
    size_t count;
};

struct block_table {
    struct heap *heap;
    ARRAY(struct piece_chunks) pieces; /* by address */
    struct tallies tallies;
    range_array unread;        /* by address */
    struct heap_census totals; /* without rows or a verdict */
};

/* The table is empty if the heap has no segments. Fails for a slim core, and past the limit. */
bool block_table_build(struct block_table *table, struct heap *heap, struct error *error);
void block_table_deinit(struct block_table *table);
#define AUTO_BLOCK_TABLE CLEANUP(block_table_deinit) struct block_table

enum block_use {
    OUTSIDE_BLOCKS, /* or in a part of the heap that could not be read */
    IN_LIVE_BLOCK,
    IN_UNUSED_MEMORY, /* a free block, a header or a thread's cache */
};

/* Sets `block` for a live one. Threads may share the table. */
enum block_use block_table_find(const struct block_table *table, uint64_t address,
                                struct range *block);
/* That of a live block; NULL if memory has changed. */
const struct tally *block_table_tally(const struct block_table *table, uint64_t first_word,
                                      uint64_t size);
/* Whether the first makes a better example than the second: an arbitrary, but fixed, order. */
static inline bool is_better_example(uint64_t block, uint64_t other)
{
    return hash_mix(0, block) < hash_mix(0, other);
}

/* Whether the word is part of an arena, whose lists point at the last words of live blocks. */
bool is_in_arena(const struct heap *heap, uint64_t address);
