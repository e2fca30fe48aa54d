/* glibc's malloc, as its own structures describe it (malloc/malloc.c and arena.c, 2.17 to 2.43).
 *
 * An arena owns segments, each an unbroken row of chunks. A chunk starts with two words: the size
 * of the chunk before, which is valid only if that one is free, and its own size with three flags.
 * The block that malloc returns follows them. A chunk in a thread's cache or a fastbin is "cached":
 * it is free, but looks used to its neighbour. A large chunk may have a mapping to itself. */
#pragma once

#include "cmd/engine/heap.h"
#include "cmd/engine/program/program.h"

enum { PREV_INUSE = 1, IS_MMAPPED = 2, NON_MAIN_ARENA = 4, CHUNK_FLAGS = 7 };

struct malloc_layout {
    uint8_t word, alignment, smallest_chunk;
    uint8_t fastbin_count; /* 0 from 2.43 */
    uint8_t bins_offset;   /* in an arena */
    bool counts_threads;   /* an arena has attached_threads */
    bool is_old;           /* of 2.26 or before, so threads may have no caches */
};

struct malloc_arena {
    uint64_t address, top, system_bytes;
};

struct heap_segment {
    /* From its first chunk to the end of its last. That is the top chunk if `top` is set. Else the
     * row ends with fenceposts: see chunk_is_fencepost. */
    struct range range;
    uint64_t top;
    size_t arena; /* 0 is the main one */
};

struct cached_chunk {
    uint64_t address, size;
};

struct seen_chunk {
    uint64_t address, size, link; /* the last is its block's first word */
};

struct mapped_chunk {
    struct range range; /* of the mapping */
    uint64_t block, block_size;
};

enum heap_effort {
    HEAP_QUICK, /* each question reads a bounded number of pages, and may so prove less */
    HEAP_THOROUGH,
};

/* A reader. Each part is empty until the function that is named with it has been called. It must
 * not outlive one round of until_sound. A caller that wants none of what it reads in a slim core
 * starts a probe of the target. */
struct heap {
    struct program *program;
    enum heap_effort effort;
    bool needs_no_block_before; /* a cached one, so that its list alone may prove it */

    /* heap_find_arenas */
    bool has_sought_arenas;
    struct malloc_layout layout;
    ARRAY(struct malloc_arena) arenas;
    ARRAY(struct heap_segment) segments; /* by address */
    uint64_t unlocated_bytes;            /* that the arenas own, but no segment has */
    uint64_t mapped_bytes; /* in chunks with their own mappings, by malloc's count; or UINT64_MAX */
    struct module *library; /* that has the main arena */
    bool lacks_arenas;      /* their list is broken */

    /* heap_find_cached */
    bool has_sought_cached, has_sought_caches;
    uint64_t sought_size;              /* if the rest is of this size alone; else 0 */
    ARRAY(struct cached_chunk) cached; /* by address */
    u64_array thread_caches;           /* the chunks that hold the caches themselves, by address */
    bool lacks_caches;                 /* some thread's could not be looked for */
    size_t broken_lists;               /* that could not be read to their ends */
    uint64_t doubted_sizes[2];         /* see heap_may_be_cached */
    ARRAY(struct heap_damage) list_damage; /* with only `start` and `size` of `block` */

    /* heap_find_mapped */
    bool has_sought_mapped;
    ARRAY(struct mapped_chunk) mapped; /* by address */

    /* By address: chunks that may be cached, which a walk met while `notes_chunks` was set. */
    ARRAY(struct seen_chunk) seen;
    bool notes_chunks;

    struct heap_window {
        uint64_t start, size;
        uint8_t *bytes;
    } window;
    uint64_t reads_left; /* of a page or less, for the present step of a question */
};

/* Reads nothing yet. */
struct heap heap_of(struct program *program, enum heap_effort effort);
void heap_deinit(struct heap *heap);
#define AUTO_HEAP CLEANUP(heap_deinit) struct heap

/* False if glibc's malloc has not been used, or its main arena cannot be read. */
bool heap_find_arenas(struct heap *heap);
void heap_find_cached(struct heap *heap);
void heap_find_mapped(struct heap *heap);

/* NULL where there is none. */
const struct heap_segment *heap_segment_at(const struct heap *heap, uint64_t address);
/* Whether a chunk of this size could be in a part of a list that was not read. */
bool heap_may_be_cached(const struct heap *heap, uint64_t chunk_size);
/* After a damaged header at `chunk`: the next place from which the row of chunks makes sense again,
 * or else the top chunk or the segment's end. It is likely, but not proved. */
uint64_t heap_resume_after(struct heap *heap, const struct heap_segment *segment, uint64_t chunk);

static inline uint64_t chunk_size(uint64_t size_word)
{
    return size_word & ~(uint64_t)CHUNK_FLAGS;
}

/* Whether a chunk other than the top and the fenceposts can have this second word. */
static inline bool chunk_is_plausible(const struct malloc_layout *layout,
                                      const struct heap_segment *segment, uint64_t chunk,
                                      uint64_t size_word)
{
    const uint64_t size = chunk_size(size_word);
    const uint64_t limit = segment->top ?: segment->range.end - 2 * (uint64_t)layout->word;
    const uint64_t forbidden = segment->arena ? IS_MMAPPED : IS_MMAPPED | NON_MAIN_ARENA;
    return !(size_word & forbidden) && size >= layout->smallest_chunk &&
           !(size & (layout->alignment - 1U)) && chunk < limit && size <= limit - chunk;
}

/* A segment that its arena has left ends with one or two headers that have no block (sysmalloc). */
static inline bool chunk_is_fencepost(const struct malloc_layout *layout,
                                      const struct heap_segment *segment, uint64_t chunk)
{
    return !segment->top && segment->range.end - chunk < 2 * (uint64_t)layout->smallest_chunk;
}

/* Where the program has called sbrk itself, two fenceposts precede its memory (sysmalloc). */
static inline bool chunk_is_before_gap(const struct malloc_layout *layout,
                                       const struct heap_segment *segment, uint64_t size,
                                       uint64_t next_size_word)
{
    return !segment->arena && size == 2 * (uint64_t)layout->word &&
           next_size_word == (size | PREV_INUSE);
}
