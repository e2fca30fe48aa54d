/* Proves where a chunk starts, and what state it is in.
 *
 * A header alone proves nothing, since merging leaves old ones inside other blocks. A start is
 * proved by a walk from a segment's start, or from a chunk that a list of free ones has. */
#include "cmd/engine/heap/address.h"
#include "cmd/engine/heap/reading.h"

enum { NEAR_READS = 48, BIN_READS = 128, RESUME_READS = 256, NEAR = 64 << 10, MOST_SEEN = 2048 };

static uint64_t last_chunk(const struct heap_segment *segment)
{
    return segment->top ?: segment->range.end;
}

static bool is_last(const struct heap *heap, const struct heap_segment *segment, uint64_t chunk)
{
    return chunk == segment->top || chunk_is_fencepost(&heap->layout, segment, chunk);
}

/* Whether a row of several chunks that agree with each other starts there. */
static bool starts_row(struct heap *heap, const struct heap_segment *segment, uint64_t chunk,
                       uint64_t size_word)
{
    enum { CHUNKS_TRIED = 8 };
    for (int i = 0; i < CHUNKS_TRIED && !is_last(heap, segment, chunk); i++) {
        const uint64_t size = chunk_size(size_word);
        uint64_t header[2];
        if (!chunk_is_plausible(&heap->layout, segment, chunk, size_word) ||
            !heap_read_words(heap, chunk + size, 2, header) ||
            (!(header[1] & PREV_INUSE) && header[0] != size))
            return false;
        chunk += size;
        size_word = header[1];
    }
    return true;
}

/* The first such row after `chunk` and before `limit`, or 0. */
static uint64_t find_row(struct heap *heap, const struct heap_segment *segment, uint64_t chunk,
                         uint64_t limit)
{
    for (uint64_t at = chunk + heap->layout.smallest_chunk;
         at < limit && !is_last(heap, segment, at) && heap->reads_left;
         at += heap->layout.alignment) {
        uint64_t size;
        if (!heap_scan_word(heap, at + heap->layout.word, &size))
            at += (HEAP_PAGE - 1 - at % HEAP_PAGE) & -(uint64_t)heap->layout.alignment;
        else if (starts_row(heap, segment, at, size))
            return at;
    }
    return 0;
}

uint64_t heap_resume_after(struct heap *heap, const struct heap_segment *segment, uint64_t chunk)
{
    heap_allow(heap, RESUME_READS);
    return find_row(heap, segment, chunk, last_chunk(segment)) ?: last_chunk(segment);
}

static bool is_before_gap(struct heap *heap, const struct heap_segment *segment, uint64_t chunk,
                          uint64_t size)
{
    uint64_t next[2];
    return size == header_size(heap) && chunk != segment->top &&
           heap_read_words(heap, chunk + size, 2, next) &&
           chunk_is_before_gap(&heap->layout, segment, size, next[1]);
}

static void enter(struct heap *heap, struct chunk_walk *walk, uint64_t before, uint64_t chunk)
{
    const struct heap_segment *segment = walk->segment;
    uint64_t word, previous_size;
    *walk = (struct chunk_walk){segment, chunk, .before = before, .status = CHUNK_UNREAD};
    if (!heap_scan_word(heap, chunk + heap->layout.word, &word))
        return;
    const uint64_t size = chunk_size(word), rest = segment->range.end - chunk;
    const bool is_end = is_last(heap, segment, chunk) || is_before_gap(heap, segment, chunk, size);
    bool is_sound = size <= rest;
    if (chunk == segment->top)
        is_sound = rest - size < heap->layout.alignment;
    else if (!is_end)
        is_sound = chunk_is_plausible(&heap->layout, segment, chunk, word);
    walk->status = CHUNK_BAD_SIZE;
    if (!is_sound)
        return;
    walk->follows_free = !(word & PREV_INUSE);
    if (before && walk->follows_free && heap_scan_word(heap, chunk, &previous_size) &&
        previous_size != chunk - before) {
        walk->status = CHUNK_BAD_PREVIOUS_SIZE;
        return;
    }
    walk->size = size;
    walk->status = is_end ? CHUNK_LAST : CHUNK_SOUND;
}

struct chunk_walk walk_from(struct heap *heap, const struct heap_segment *segment, uint64_t chunk)
{
    struct chunk_walk walk = {.segment = segment};
    enter(heap, &walk, 0, chunk);
    return walk;
}

void walk_on(struct heap *heap, struct chunk_walk *walk)
{
    const struct chunk_walk left = *walk;
    enter(heap, walk, left.chunk, left.chunk + left.size);
    if (walk->status != CHUNK_BAD_SIZE)
        return;
    /* A size that was overwritten with a possible one leads into the middle of a block. Then the
     * true row starts within it, and passes over that place. */
    uint64_t at = find_row(heap, left.segment, left.chunk, walk->chunk), word;
    while (at && at < walk->chunk && heap_scan_word(heap, at + heap->layout.word, &word) &&
           chunk_is_plausible(&heap->layout, left.segment, at, word))
        at += chunk_size(word);
    if (at > walk->chunk)
        *walk = (struct chunk_walk){left.segment, left.chunk, .before = left.before,
                                    .status = CHUNK_BAD_SIZE};
}

static void note_chunk(struct heap *heap, const struct chunk_walk *walk)
{
    struct cursor in = cursor_over(heap_scanned_from(heap, walk->chunk + header_size(heap)));
    const uint64_t link = cursor_heap_word(heap, &in);
    if (!in.failed)
        heap_note_chunk(heap, (struct seen_chunk){walk->chunk, walk->size, link});
}

void walk_over_used(struct heap *heap, struct chunk_walk *walk, uint64_t limit)
{
    const struct malloc_layout layout = heap->layout;
    const struct heap_segment segment = *walk->segment;
    const uint64_t first = walk->chunk + walk->size;
    const struct span bytes = heap_scanned_from(heap, first + layout.word);
    struct chunk_walk at = *walk;
    for (uint64_t next = first; next <= limit; next += at.size) {
        if (heap->notes_chunks && heap->seen.count < MOST_SEEN)
            note_chunk(heap, &at);
        struct cursor in = cursor_at(bytes, next - first);
        const uint64_t word = cursor_heap_word(heap, &in);
        if (!(word & PREV_INUSE) || !chunk_is_plausible(&layout, &segment, next, word) ||
            is_last(heap, &segment, next) || chunk_size(word) == header_size(heap))
            break;
        at = (struct chunk_walk){at.segment, next, chunk_size(word), at.chunk,
                                 .status = CHUNK_SOUND};
    }
    *walk = at;
}

/* The address of a link of the chunk whose other end does not point back, or 0. */
static uint64_t heap_broken_link(struct heap *heap, uint64_t chunk, int *sound_count)
{
    const uint64_t links = chunk + header_size(heap), word = heap->layout.word;
    uint64_t own[2], other[2], broken = 0;
    *sound_count = 0;
    if (!heap_read_words(heap, links, 2, own))
        return 0;
    for (size_t i = 2; i--;)
        if (own[i] != chunk && heap_read_words(heap, own[i] + header_size(heap), 2, other) &&
            other[1 - i] == chunk)
            ++*sound_count;
        else
            broken = links + i * word;
    return broken;
}

/* The last chunk of the segment, no later than `address`, that a bin leads to; or 0. */
static uint64_t heap_binned_up_to(struct heap *heap, const struct heap_segment *segment,
                                  uint64_t address)
{
    const uint64_t word = heap->layout.word;
    const uint64_t bins = heap->arenas.items[segment->arena].address + heap->layout.bins_offset;
    uint64_t best = 0;
    heap_allow(heap, BIN_READS);
    /* Each bin forwards and backwards, as far as the links agree, which no loop can do. */
    for (uint64_t i = 0; i < 2 * (uint64_t)BIN_COUNT; i++) {
        const uint64_t way = i / BIN_COUNT, bin = bins + 2 * word * (i % BIN_COUNT) - 2 * word;
        uint64_t from = bin, chunk, links[2];
        if (!heap_scan_word(heap, bin + (2 + way) * word, &chunk))
            break;
        while (chunk != bin && align_chunk(heap, chunk) == chunk && heap_segment_at(heap, chunk) &&
               heap_read_words(heap, chunk + 2 * word, 2, links)) {
            const bool agrees = links[1 - way] == from;
            if ((agrees || from == bin) && chunk >= segment->range.start && chunk <= address)
                best = MAX(best, chunk);
            if (!agrees)
                break;
            from = chunk;
            chunk = links[way];
        }
    }
    return best;
}

/* A free chunk shortly before, known by both of its neighbours in a bin pointing at it; or 0. */
static uint64_t find_linked_before(struct heap *heap, const struct heap_segment *segment,
                                   uint64_t target)
{
    const uint64_t step = heap->layout.alignment, word = heap->layout.word;
    const uint64_t first = align_chunk(heap, target + 1) - step;
    heap_allow(heap, NEAR_READS);
    for (uint64_t at = first; first - at < NEAR && at >= segment->range.start; at -= step) {
        uint64_t size, forward, next[2];
        int sound_links;
        if (!heap_scan_word(heap, at + word, &size))
            break;
        if (!(size & PREV_INUSE) || (size & NON_MAIN_ARENA) ||
            !chunk_is_plausible(&heap->layout, segment, at, size) ||
            !heap_scan_word(heap, at + 2 * word, &forward) || forward < HEAP_PAGE ||
            forward & (word - 1))
            continue;
        const uint64_t after = at + chunk_size(size);
        if (after / HEAP_PAGE == (at + 2 * word) / HEAP_PAGE) {
            heap_scan_word(heap, after, &next[0]);
            heap_scan_word(heap, after + word, &next[1]);
        } else {
            heap_read_words(heap, after, 2, next);
        }
        if (next[0] == chunk_size(size) && !(next[1] & PREV_INUSE) &&
            !heap_broken_link(heap, at, &sound_links) && sound_links)
            return at;
    }
    return 0;
}

static bool walk_to(struct heap *heap, const struct heap_segment *segment, uint64_t from,
                    uint64_t target, uint64_t reads, struct chunk_walk *out)
{
    heap_allow(heap, reads);
    *out = walk_from(heap, segment, from);
    while (out->status == CHUNK_SOUND) {
        walk_over_used(heap, out, target);
        /* The next header vouches for this one's size. */
        struct chunk_walk next = *out;
        walk_on(heap, &next);
        if (next.chunk > target)
            return true;
        *out = next;
    }
    if (out->status == CHUNK_LAST || out->chunk == segment->top)
        return out->chunk == segment->top;
    heap_allow(heap, NEAR_READS);
    return out->status != CHUNK_UNREAD && !find_row(heap, segment, out->chunk, target + 1) &&
           heap->reads_left;
}

/* Most pointers are to a block's start, and then one size of list may prove it. Returns the last
 * cached chunk that is found up to `target`, or 0. */
static uint64_t find_cached_up_to(struct heap *heap, const struct heap_segment *segment,
                                  uint64_t address, uint64_t target)
{
    const uint64_t guess = address - header_size(heap);
    uint64_t size;
    heap_allow(heap, NEAR_READS);
    const bool has_header = guess == align_chunk(heap, guess) && guess >= segment->range.start &&
                            heap_scan_word(heap, guess + heap->layout.word, &size) &&
                            chunk_is_plausible(&heap->layout, segment, guess, size);
    heap_find_cached_of_size(heap, has_header ? chunk_size(size) : 0);
    const struct cached_chunk *cached = heap_cached_up_to(heap, target);
    return cached ? cached->address : 0;
}

bool heap_locate(struct heap *heap, const struct heap_segment *segment, uint64_t address,
                 uint64_t reach, struct chunk_walk *out)
{
    const uint64_t start = segment->range.start, word = heap->layout.word;
    const uint64_t target = MAX(address, start + word) - word;
    if (segment->top && target >= segment->top + header_size(heap)) {
        heap_allow(heap, NEAR_READS);
        *out = walk_from(heap, segment, segment->top);
        return out->status != CHUNK_UNREAD;
    }
    const bool is_near = target - start < 2 * (uint64_t)NEAR;
    if (is_near && walk_to(heap, segment, start, target, reach, out))
        return true;
    const uint64_t guess = address - header_size(heap);
    if (heap->needs_no_block_before && guess == align_chunk(heap, guess) &&
        find_cached_up_to(heap, segment, address, target) == guess &&
        walk_to(heap, segment, guess, target, NEAR_READS, out))
        return true;
    uint64_t from = find_linked_before(heap, segment, target);
    if (from && walk_to(heap, segment, from, target, NEAR_READS, out))
        return true;
    if (!is_near && heap->effort == HEAP_THOROUGH && walk_to(heap, segment, start, target, 0, out))
        return true;
    from = MAX(find_cached_up_to(heap, segment, address, target), start);
    if (target - from >= NEAR || from == start)
        from = MAX(heap_binned_up_to(heap, segment, target) ?: start, from);
    if (segment->top && target >= segment->top)
        from = segment->top;
    /* A walk that far would end only if the blocks were large, and then a short one does too. */
    const bool is_within_reach = target - from < reach * HEAP_PAGE;
    return walk_to(heap, segment, from, target, is_within_reach ? reach + NEAR_READS : NEAR_READS,
                   out);
}

static enum block_state state_of(struct heap *heap, const struct heap_segment *segment,
                                 uint64_t chunk, uint64_t size)
{
    heap_allow(heap, NEAR_READS);
    struct chunk_walk next = {.segment = segment};
    enter(heap, &next, chunk, chunk + size);
    const bool has_next = next.status == CHUNK_SOUND || next.status == CHUNK_LAST;
    int sound_links = 0;
    if (!has_next || next.follows_free)
        heap_broken_link(heap, chunk, &sound_links);
    if (has_next && next.follows_free)
        return sound_links || heap_binned_up_to(heap, segment, chunk) == chunk ? BLOCK_FREE
                                                                               : BLOCK_UNPROVED;
    if (sound_links == 2 && heap_binned_up_to(heap, segment, chunk) == chunk)
        return BLOCK_FREE;
    heap_find_cached_of_size(heap, size);
    const struct cached_chunk *cached = heap_cached_up_to(heap, chunk);
    if (cached && cached->address == chunk)
        return BLOCK_CACHED;
    return next.status == CHUNK_UNREAD || sound_links || heap_may_be_cached(heap, size)
               ? BLOCK_UNPROVED
               : BLOCK_IN_USE;
}

static struct heap_block sound_block(struct heap *heap, const struct heap_segment *segment,
                                     uint64_t chunk, uint64_t size, struct arena *arena)
{
    struct heap_block block =
        block_of_chunk(heap, state_of(heap, segment, chunk, size), chunk, size);
    uint64_t table;
    if (!block_is_freed(&block) && process_read_word(&heap->program->process, block.start, &table))
        block.class_name = class_of_virtual_table(heap->program, table, arena);
    return block;
}

void heap_blocks_at(struct heap *heap, const struct chunk_walk *walk, struct arena *arena,
                    struct heap_block *block, struct heap_block *before)
{
    const struct heap_segment *segment = walk->segment;
    *before = (struct heap_block){0};
    if (walk->before)
        *before = sound_block(heap, segment, walk->before, walk->chunk - walk->before, arena);
    if (walk->status == CHUNK_SOUND)
        *block = sound_block(heap, segment, walk->chunk, walk->size, arena);
    else if (walk->chunk == segment->top)
        *block = block_of_chunk(heap, BLOCK_TOP, walk->chunk,
                                segment->range.end - walk->chunk - heap->layout.word);
    else
        *block = block_of_chunk(heap, BLOCK_DAMAGED, walk->chunk, 0);
}
