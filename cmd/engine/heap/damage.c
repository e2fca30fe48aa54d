/* Finds the word of malloc's own that a stray write has changed. */
#include "cmd/engine/heap/address.h"
#include "cmd/engine/heap/reading.h"

enum { NEAR_READS = 64, CHUNKS_NEAR = 3 };

static void conclude(struct heap *heap, const struct chunk_walk *walk, enum heap_damage_kind kind,
                     uint64_t address, struct arena *arena, struct heap_damage *out)
{
    *out = (struct heap_damage){kind, .address = address};
    process_read_word(&heap->program->process, address, &out->value);
    heap_blocks_at(heap, walk, arena, &out->block, &out->before);
}

/* A link is to blame if it leads to no chunk and no bin. Otherwise its other end may be. */
static uint64_t wild_link(const struct heap *heap, const struct chunk_walk *walk,
                          const uint64_t links[2])
{
    const uint64_t bins =
        heap->arenas.items[walk->segment->arena].address + heap->layout.bins_offset;
    const uint64_t at = walk->chunk + header_size(heap);
    if (heap->unlocated_bytes || heap->lacks_arenas)
        return 0;
    for (size_t i = 0; i < 2; i++) {
        const uint64_t link = links[i];
        if (link + header_size(heap) - bins < BIN_COUNT * header_size(heap))
            continue;
        if (!heap_segment_at(heap, link) || link != align_chunk(heap, link))
            return at + i * heap->layout.word;
    }
    return 0;
}

/* Walks on for so many chunks, or for all if that is UINT64_MAX, and stops at the first damage. */
static bool search(struct heap *heap, struct chunk_walk walk, uint64_t count, struct arena *arena,
                   struct heap_damage *out)
{
    for (; walk.status == CHUNK_SOUND && count; count--) {
        if (count > CHUNKS_NEAR)
            walk_over_used(heap, &walk, UINT64_MAX);
        const struct chunk_walk left = walk;
        /* Read now, while their page is at hand. */
        const uint64_t block = walk.chunk + header_size(heap);
        uint64_t links[2];
        const bool has_links = heap_scan_word(heap, block, &links[0]) &&
                               heap_scan_word(heap, block + heap->layout.word, &links[1]);
        walk_on(heap, &walk);
        const bool was_free =
            has_links && walk.follows_free && walk.status != CHUNK_BAD_PREVIOUS_SIZE;
        const uint64_t link = was_free ? wild_link(heap, &left, links) : 0;
        if (link) {
            conclude(heap, &left, DAMAGE_LINK, link, arena, out);
            return true;
        }
    }
    if (walk.status == CHUNK_BAD_SIZE) {
        conclude(heap, &walk, DAMAGE_SIZE, walk.chunk + heap->layout.word, arena, out);
        return true;
    }
    if (walk.status != CHUNK_BAD_PREVIOUS_SIZE)
        return false;
    /* After a free chunk it is the copy of the size that is wrong, and else the flag. */
    conclude(heap, &walk, DAMAGE_PREVIOUS_SIZE, walk.chunk, arena, out);
    if (out->before.state != BLOCK_FREE) {
        out->address += heap->layout.word;
        process_read_word(&heap->program->process, out->address, &out->value);
    }
    return true;
}

static bool search_near(struct heap *heap, uint64_t address, uint64_t reach, struct arena *arena,
                        struct heap_damage *out)
{
    const struct heap_segment *segment = heap_segment_at(heap, address);
    struct chunk_walk walk;
    if (!segment || !heap_locate(heap, segment, address, reach, &walk))
        return false;
    heap_allow(heap, NEAR_READS);
    return search(heap, walk, CHUNKS_NEAR, arena, out);
}

/* The chunk that malloc failed on is mostly still in a register or near the stack's top. Damage
 * there is the likeliest cause, and can be found in a heap too large to walk. */
static bool search_in_hand(struct heap *heap, struct arena *arena, struct heap_damage *out)
{
    enum { STACK_WORDS = 192, MOST_TRIED = 24 };
    struct process *process = &heap->program->process;
    if (!process->target->threads.count)
        return false;
    const struct registers registers =
        thread_registers(&process->target->threads.items[0], process->arch);
    const size_t count = process->arch->register_count;
    struct map tried = {0};
    bool is_found = false;
    for (size_t i = 0; i < count + STACK_WORDS && tried.count < MOST_TRIED && !is_found; i++) {
        uint64_t value = i < count ? registers.value[i] : 0;
        if (i >= count &&
            !process_read_word(process,
                               registers.value[process->arch->sp] + (i - count) * heap->layout.word,
                               &value))
            break;
        if (!heap_segment_at(heap, value) || map_get(&tried, value).number)
            continue;
        map_put_number(&tried, value, 1);
        is_found = search_near(heap, value, USUAL_REACH, arena, out);
    }
    map_deinit(&tried);
    return is_found;
}

static bool search_segments(struct heap *heap, struct arena *arena, struct heap_damage *out)
{
    heap_allow(heap, 2 * (uint64_t)DAMAGE_REACH);
    heap->notes_chunks = true; /* for search_lists */
    array_each (segment, &heap->segments) {
        heap_allow(heap, MAX(heap->reads_left, NEAR_READS));
        if (search(heap, walk_from(heap, segment, segment->range.start), UINT64_MAX, arena, out))
            return true;
    }
    /* The newest block, and so the likeliest to be overrun, lies just before a top chunk. */
    array_each (segment, &heap->segments) {
        heap_allow(heap, NEAR_READS);
        if (segment->top && walk_from(heap, segment, segment->top).status == CHUNK_BAD_SIZE &&
            search_near(heap, segment->top + heap->layout.word, DAMAGE_REACH, arena, out))
            return true;
    }
    return false;
}

static bool search_lists(struct heap *heap, struct arena *arena, struct heap_damage *out)
{
    heap_find_cached(heap);
    if (!heap->list_damage.count)
        return false;
    *out = heap->list_damage.items[0];
    const struct heap_segment *segment = heap_segment_at(heap, out->block.start);
    struct chunk_walk walk;
    struct heap_block block;
    if (segment && heap_locate(heap, segment, out->block.start, USUAL_REACH, &walk) &&
        walk.chunk + header_size(heap) == out->block.start)
        heap_blocks_at(heap, &walk, arena, &block, &out->before);
    return true;
}

bool heap_find_damage(struct heap *heap, struct arena *arena, struct heap_damage *out)
{
    return heap_find_arenas(heap) &&
           (search_in_hand(heap, arena, out) || search_segments(heap, arena, out) ||
            search_lists(heap, arena, out));
}
