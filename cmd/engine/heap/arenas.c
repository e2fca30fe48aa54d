/* Finds the arenas and their segments without symbols.
 *
 * A struct malloc_state ends with: top, last_remainder, 127 bins of two links, 16 bytes of bitmap,
 * next, next_free, attached_threads (from 2.23), system_mem and max_system_mem. The last bin is
 * never used, so it always points at itself, which shows the main arena in the library's data.
 * `next` leads round to an arena's start, which tells the size of what precedes `top`. */
#include "cmd/engine/heap/reading.h"
#include "core/process/glibc.h"

enum { BITMAP_SIZE = 16, NONCONTIGUOUS = 2, MOST_ARENAS = 1 << 16, MOST_HEAPS = 1 << 20 };
enum { DATA_READS = 2048, ARENA_READS = 8192, PIECE_READS = 2048 };

static const struct malloc_layout layouts[] = {
    {8, 16, 32, 10, 112, true, false}, /* 2.27 adds have_fastchunks */
    {8, 16, 32, 0, 24, true, false},   /* 2.43 */
    {8, 16, 32, 10, 104, false, true}, /* up to 2.26 */
    {4, 16, 16, 11, 64, true, false},  /* i386 */
    {4, 8, 16, 10, 60, true, false},   {4, 8, 16, 0, 16, true, false},
    {4, 8, 16, 10, 56, false, true},
};

static uint64_t next_offset(const struct malloc_layout *layout)
{
    return layout->bins_offset + 2 * (uint64_t)layout->word * BIN_COUNT + BITMAP_SIZE;
}

static bool has_last_bin(struct heap *heap, uint64_t arena)
{
    const uint64_t bin = arena + next_offset(&heap->layout) - BITMAP_SIZE - header_size(heap);
    uint64_t links[2];
    return heap_read_words(heap, bin, 2, links) && links[0] == bin - header_size(heap) &&
           links[1] == links[0];
}

/* Chooses the layout by which the arena with this last bin is followed by itself or another. */
static uint64_t arena_of_last_bin(struct heap *heap, uint64_t bin)
{
    const uint64_t at = bin + header_size(heap) + BITMAP_SIZE;
    uint64_t next, owner;
    if (!heap_read_words(heap, at, 1, &next))
        return 0;
    /* Another arena lies just after the heap_info that starts its page, and that points at it. */
    const bool is_other =
        heap_read_words(heap, next - next % HEAP_PAGE, 1, &owner) && owner == next;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i].word != heap->layout.word)
            continue;
        heap->layout = layouts[i];
        const uint64_t arena = at - next_offset(&layouts[i]);
        uint64_t after_bins;
        if (next == arena)
            return arena;
        /* Any empty bin looks like the last, but is not followed by the bitmap. */
        if (is_other && has_last_bin(heap, next) &&
            heap_read_words(heap, next + next_offset(&layouts[i]), 1, &after_bins) &&
            after_bins - next >= next_offset(&layouts[i]))
            return arena;
    }
    return 0;
}

/* The initialised part of a module's last writable segment. */
static struct range data_of(struct heap *heap, struct module *module)
{
    struct range data = {0};
    if (!module->segments.count)
        module_binary(&heap->program->process, module);
    array_each (segment, &module->segments)
        if (segment->type == PT_LOAD && (segment->flags & PF_W) && segment->file_size) {
            data.start = (segment->address + module->bias) & -(uint64_t)heap->layout.word;
            data.end =
                saturating_add(data.start, segment->file_size) & -(uint64_t)heap->layout.word;
        }
    return data;
}

/* From the end, since the C library comes last in a static link. */
static uint64_t find_main_arena(struct heap *heap, struct module *module)
{
    const struct range data = data_of(heap, module);
    const uint64_t word = heap->layout.word;
    uint64_t link, after = 0, arena;
    heap_allow(heap, DATA_READS);
    for (uint64_t at = data.end; at > data.start && heap_scan_word(heap, at - word, &link);
         after = link) {
        at -= word;
        if (link == at - 2 * word && after == link && (arena = arena_of_last_bin(heap, at)))
            return arena;
    }
    return 0;
}

static bool add_arena(struct heap *heap, uint64_t address, uint64_t *next)
{
    struct malloc_arena arena = {.address = address};
    uint64_t tail[4];
    if (!has_last_bin(heap, address) ||
        !heap_read_words(heap, address + heap->layout.bins_offset - header_size(heap), 1,
                         &arena.top) ||
        !heap_read_words(heap, address + next_offset(&heap->layout), 4, tail))
        return false;
    /* Distributions added the count to older versions. It is small where a size is not. */
    if (!heap->arenas.count && tail[2] < HEAP_PAGE)
        heap->layout.counts_threads |= tail[2] || tail[3];
    arena.system_bytes = tail[heap->layout.counts_threads ? 3 : 2];
    *next = tail[0];
    array_push(&heap->arenas, arena);
    return true;
}

static void add_arenas(struct heap *heap, uint64_t main_arena)
{
    struct map seen = {0};
    uint64_t at = main_arena;
    while (!map_get(&seen, at).number && heap->arenas.count < MOST_ARENAS) {
        map_put_number(&seen, at, 1);
        if (!add_arena(heap, at, &at))
            break;
    }
    heap->lacks_arenas = at != main_arena;
    map_deinit(&seen);
}

static void add_segment(struct heap *heap, size_t arena, uint64_t start, uint64_t end)
{
    struct heap_segment segment = {{align_chunk(heap, start), end}, .arena = arena};
    if (range_holds(segment.range, heap->arenas.items[arena].top))
        segment.top = heap->arenas.items[arena].top;
    if (segment.range.start < end && end - segment.range.start >= heap->layout.smallest_chunk)
        array_push(&heap->segments, segment);
}

static bool is_in_main_arena(const struct heap *heap, uint64_t address)
{
    return address - heap->arenas.items[0].address < next_offset(&heap->layout);
}

/* In struct malloc_par, sbrk_base follows mmapped_mem and max_mmapped_mem. Up to 2.23 an unused
 * word lies between. */
static bool confirm_sbrk_base(struct heap *heap, uint64_t base)
{
    const struct range data = data_of(heap, heap->library);
    const uint64_t word = heap->layout.word;
    uint64_t value, counts[3];
    for (uint64_t at = data.end; at > data.start && heap_scan_word(heap, at - word, &value);
         at -= word)
        if (value == base && !is_in_main_arena(heap, at - word) &&
            heap_read_words(heap, at - 4 * word, 3, counts)) {
            heap->mapped_bytes = counts[2] || !counts[1] ? counts[1] : counts[0];
            return true;
        }
    return false;
}

/* 0 if the top chunk's size is impossible. */
static uint64_t end_of_top(struct heap *heap, uint64_t top)
{
    uint64_t header[2];
    heap_read_words(heap, top, 2, header);
    const uint64_t end = top + chunk_size(header[1]);
    return end > top && end % HEAP_PAGE == 0 && target_region_at(heap->program->target, end - 1)
               ? end
               : 0;
}

/* Without fastbins to tell them apart, i386 differs from ARM only in where its chunks lie. */
static void infer_alignment(struct heap *heap, uint64_t start, uint64_t top)
{
    enum { WIDE = 16, CHUNKS_TRIED = 16 };
    if (heap->layout.alignment == WIDE || heap->layout.fastbin_count)
        return;
    uint64_t chunk = start + (-(start + header_size(heap)) & (WIDE - 1)), header[2];
    for (int i = 0; i < CHUNKS_TRIED && chunk != top; i++, chunk += chunk_size(header[1]))
        if (!heap_read_words(heap, chunk, 2, header) || !chunk_size(header[1]) ||
            chunk_size(header[1]) % WIDE)
            return;
    if ((top + header_size(heap)) % WIDE == 0)
        heap->layout.alignment = WIDE;
}

/* It ends with the top chunk, whose size may be overwritten, and so also with some region. */
static void add_sbrk_segment(struct heap *heap)
{
    enum { REGIONS_TRIED = 4 };
    struct target *target = heap->program->target;
    const struct malloc_arena *arena = &heap->arenas.items[0];
    uint64_t end = end_of_top(heap, arena->top);
    if (!end || !confirm_sbrk_base(heap, end - arena->system_bytes)) {
        const struct region *region = target_region_at(target, arena->top);
        for (int i = 0; region && i < REGIONS_TRIED; i++) {
            const uint64_t region_end = region->address + region->size;
            if (confirm_sbrk_base(heap, region_end - arena->system_bytes)) {
                end = region_end;
                break;
            }
            region = target_region_at(target, region_end);
        }
    }
    const uint64_t start = end - arena->system_bytes;
    if (start <= arena->top && arena->top < end && target_region_at(target, start)) {
        infer_alignment(heap, start, arena->top);
        add_segment(heap, 0, start, end);
    }
}

/* Adds the row of chunks at `start` if it ends as a segment must. Returns how far it has looked. */
static uint64_t add_piece(struct heap *heap, uint64_t start, uint64_t limit)
{
    const uint64_t top = heap->arenas.items[0].top, fence = header_size(heap);
    const struct heap_segment bounds = {.range = {start, limit}};
    uint64_t chunk = align_chunk(heap, start), size = 0, end = 0;
    while (chunk != top && heap_scan_word(heap, chunk + heap->layout.word, &size) &&
           chunk_is_plausible(&heap->layout, &bounds, chunk, size))
        chunk += chunk_size(size);
    if (chunk == top)
        end = end_of_top(heap, top);
    else if (chunk_size(size) == fence && -chunk % HEAP_PAGE <= 3 * fence)
        end = chunk + -chunk % HEAP_PAGE;
    if (end)
        add_segment(heap, 0, start, end);
    return end ?: chunk;
}

/* What sbrk gave need not start at a page, so it is found by what could be sbrk_base. */
static uint64_t add_first_piece(struct heap *heap)
{
    const struct range data = data_of(heap, heap->library);
    const uint64_t word = heap->layout.word;
    uint64_t base, counts[2];
    for (uint64_t at = data.end; at > data.start && heap_scan_word(heap, at - word, &base);
         at -= word) {
        const struct region *region = target_region_at(heap->program->target, base);
        if (!region || !is_anonymous_memory(heap, region) || is_in_main_arena(heap, at - word) ||
            !heap_read_words(heap, at - 3 * word, 2, counts) || (counts[0] | counts[1]) % HEAP_PAGE)
            continue;
        const size_t count = heap->segments.count;
        add_piece(heap, base, region->address + region->held_size);
        if (heap->segments.count > count && confirm_sbrk_base(heap, base))
            return base;
    }
    return 0;
}

/* When sbrk fails, the main arena goes on in mappings, of which it keeps no list. */
static void add_scattered_segments(struct heap *heap)
{
    heap_allow(heap, PIECE_READS);
    const uint64_t base = add_first_piece(heap);
    const struct range first = {base, base ? array_last(&heap->segments)->range.end : 0};
    array_each (region, &heap->program->target->regions) {
        const uint64_t limit = region->address + region->held_size;
        if (!is_anonymous_memory(heap, region))
            continue;
        for (uint64_t at = region->address; at < limit && heap->reads_left;) {
            uint64_t reached = at + 1, unused;
            if (at < first.end && at + HEAP_PAGE > first.start)
                reached = first.end;
            else if (heap_read_words(heap, at, 1, &unused) && !unused)
                reached = MAX(add_piece(heap, at, limit), at + 1);
            at = MAX(saturating_add(reached, -reached % HEAP_PAGE), reached);
        }
    }
}

/* A heap_info has the arena, the heap before, and the size. It is aligned to HEAP_MAX_SIZE, which
 * is four huge pages if those are in use. */
static uint64_t heap_of_top(struct heap *heap, const struct malloc_arena *arena)
{
    static const uint64_t alignments[] = {64 << 20, 8 << 20, 1 << 20, UINT64_C(4) << 30};
    for (size_t i = 0; i < COUNT_OF(alignments); i++) {
        const uint64_t start = arena->top & -alignments[i];
        uint64_t info[3];
        if (heap_read_words(heap, start, 3, info) && info[0] == arena->address &&
            arena->top - start < info[2])
            return start;
    }
    return 0;
}

static void add_heaps(struct heap *heap, size_t number, struct map *seen)
{
    const struct malloc_arena *arena = &heap->arenas.items[number];
    const uint64_t info_size = arena->address % HEAP_PAGE, word = heap->layout.word;
    const uint64_t arena_end =
        arena->address + next_offset(&heap->layout) + (heap->layout.counts_threads ? 5 : 4) * word;
    uint64_t info[3];
    for (uint64_t at = heap_of_top(heap, arena);
         at && !map_get(seen, at).number && seen->count < MOST_HEAPS &&
         heap_read_words(heap, at, 3, info) && info[0] == arena->address && info[2] <= UINT32_MAX;
         at = info[1]) {
        map_put_number(seen, at, 1);
        add_segment(heap, number, at + info_size == arena->address ? arena_end : at + info_size,
                    at + info[2]);
    }
}

/* Sorts the segments, drops any that overlaps another, and counts what is missing. */
static void settle_segments(struct heap *heap)
{
    uint64_t owned = 0, located = 0, end = 0;
    size_t kept = 0;
    array_sort_by_key(&heap->segments);
    array_each (segment, &heap->segments) {
        if (segment->range.start < end)
            continue;
        end = segment->range.end;
        located += end - (segment->range.start & -(uint64_t)HEAP_PAGE);
        heap->segments.items[kept++] = *segment;
    }
    heap->segments.count = kept;
    array_each (arena, &heap->arenas)
        owned = saturating_add(owned, arena->system_bytes);
    heap->unlocated_bytes = owned > located ? owned - located : 0;
}

bool heap_find_arenas(struct heap *heap)
{
    struct process *process = &heap->program->process;
    if (heap->has_sought_arenas || process->refuses_reads || process->arch->is_big_endian)
        return heap->arenas.count;
    heap->has_sought_arenas = true;
    heap->library = glibc_module(process) ?: process->executable;
    const uint64_t main_arena = heap->library ? find_main_arena(heap, heap->library) : 0;
    heap_allow(heap, ARENA_READS);
    if (main_arena)
        add_arenas(heap, main_arena);
    uint32_t flags;
    if (!heap->arenas.count ||
        target_read(process->target, main_arena + sizeof flags, &flags, sizeof flags) != READ_OK)
        return heap->arenas.count;
    const bool is_scattered = le32toh(flags) & NONCONTIGUOUS;
    if (heap->arenas.items[0].system_bytes && !is_scattered)
        add_sbrk_segment(heap);
    struct map seen = {0};
    for (size_t i = 1; i < heap->arenas.count; i++)
        add_heaps(heap, i, &seen);
    map_deinit(&seen);
    if (is_scattered)
        add_scattered_segments(heap);
    settle_segments(heap);
    return true;
}
