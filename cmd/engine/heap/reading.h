/* What the files of the malloc reader share: rationed reads, and the proof of a chunk's bounds. */
#pragma once

#include "cmd/engine/heap/malloc.h"

enum { HEAP_PAGE = 4096, BIN_COUNT = 127 };
/* In pages. Damage is rare and nothing else explains it, so a sign of it is worth a longer walk. */
enum { USUAL_REACH = 160, DAMAGE_REACH = 8192 };

/* Starts a step that may make so many reads, unless the reader is thorough. */
void heap_allow(struct heap *heap, uint64_t reads);
/* Reads at least the page with that address, or else empties the window. */
void heap_move_window(struct heap *heap, uint64_t address);

/* What the window has from an address on; empty if nothing. */
static inline struct span heap_scanned_from(const struct heap *heap, uint64_t address)
{
    return span_slice((struct span){heap->window.bytes, heap->window.size},
                      address - heap->window.start, UINT64_MAX);
}

static inline uint64_t cursor_heap_word(const struct heap *heap, struct cursor *in)
{
    return heap->layout.word == sizeof(uint64_t) ? cursor_u64(in) : cursor_u32(in);
}

/* For a scan: reads the word's whole page, and keeps it for the next call. */
static inline bool heap_scan_word(struct heap *heap, uint64_t address, uint64_t *out)
{
    if (address - heap->window.start >= heap->window.size)
        heap_move_window(heap, address);
    struct cursor in = cursor_over(heap_scanned_from(heap, address));
    *out = cursor_heap_word(heap, &in);
    return !in.failed;
}

/* For a jump: reads at most four words. They are zeros if it fails. */
bool heap_read_words(struct heap *heap, uint64_t address, size_t count, uint64_t *out);
/* Whether the region could have come from an anonymous mmap. */
bool is_anonymous_memory(const struct heap *heap, const struct region *region);

static inline uint64_t header_size(const struct heap *heap)
{
    return 2 * (uint64_t)heap->layout.word;
}

/* The first place from `address` on whose block would be aligned. */
static inline uint64_t align_chunk(const struct heap *heap, uint64_t address)
{
    return address + (-(address + header_size(heap)) & (heap->layout.alignment - 1U));
}

static inline struct heap_block block_of_chunk(const struct heap *heap, enum block_state state,
                                               uint64_t chunk, uint64_t size)
{
    return (struct heap_block){state, chunk + header_size(heap),
                               .size = size > heap->layout.word ? size - heap->layout.word : 0};
}

/* Keeps it in `seen` if it may be cached. */
void heap_note_chunk(struct heap *heap, struct seen_chunk chunk);
/* Like heap_find_cached, but may leave out the lists of other sizes. */
void heap_find_cached_of_size(struct heap *heap, uint64_t size);
/* The last of the cached chunks found that starts no later than `address`, or NULL. */
const struct cached_chunk *heap_cached_up_to(const struct heap *heap, uint64_t address);
bool heap_mapped_at(struct heap *heap, uint64_t address, struct mapped_chunk *out);

/* A walk along a segment, from a chunk whose start is proved. */
struct chunk_walk {
    const struct heap_segment *segment;
    uint64_t chunk, size;
    uint64_t before; /* the chunk that ends here; 0 if unknown */
    enum chunk_status {
        CHUNK_SOUND,
        CHUNK_LAST, /* the top chunk, or a fencepost */
        CHUNK_UNREAD,
        CHUNK_BAD_SIZE,
        CHUNK_BAD_PREVIOUS_SIZE,
    } status;
    bool follows_free; /* by its own header */
};

struct chunk_walk walk_from(struct heap *heap, const struct heap_segment *segment, uint64_t chunk);
/* From a sound chunk to the next. It stays instead if that shows this one's size to be wrong. */
void walk_on(struct heap *heap, struct chunk_walk *walk);
/* The same steps, quickly, over chunks in use whose headers are at hand, but not beyond `limit`. */
void walk_over_used(struct heap *heap, struct chunk_walk *walk, uint64_t limit);
/* Stops at the chunk that has `address` in its size or its block. False if none is proved. A quick
 * reader walks over at most `reach` pages. */
bool heap_locate(struct heap *heap, const struct heap_segment *segment, uint64_t address,
                 uint64_t reach, struct chunk_walk *out);
/* The block that a walk is at, and the one before. */
void heap_blocks_at(struct heap *heap, const struct chunk_walk *walk, struct arena *arena,
                    struct heap_block *block, struct heap_block *before);
