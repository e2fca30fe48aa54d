/* Chunks with mappings of their own. No list has them, and the kernel joins mappings that touch,
 * so they are known by their headers at the starts of pages (sysmalloc_mmap). */
#include "cmd/engine/heap/reading.h"

enum { MAPPED_READS = 256 };

/* The header has the chunk's offset in the mapping, whose low bit 2.43 sets for huge pages. */
static bool read_header(struct heap *heap, uint64_t page, uint64_t chunk, struct mapped_chunk *out)
{
    uint64_t header[2];
    if (!heap_read_words(heap, chunk, 2, header) || (header[0] & ~UINT64_C(1)) != chunk - page ||
        (header[1] & CHUNK_FLAGS) != IS_MMAPPED)
        return false;
    /* From 2.43 the size leaves out a last header, as if another chunk followed. */
    const uint64_t size = chunk_size(header[1]), spare = -(chunk + size) % HEAP_PAGE;
    const uint64_t end = chunk + size + spare;
    if (size < heap->layout.smallest_chunk || end <= chunk ||
        (spare && spare != header_size(heap)) || !target_region_at(heap->program->target, end - 1))
        return false;
    *out = (struct mapped_chunk){{page, end},
                                 chunk + header_size(heap),
                                 size - (spare ? heap->layout.word : header_size(heap))};
    return true;
}

static bool read_mapped(struct heap *heap, uint64_t page, struct mapped_chunk *out)
{
    if (!read_header(heap, page, align_chunk(heap, page), out))
        return false;
    /* memalign leaves that header, and writes another before the aligned block. */
    const uint64_t first = out->block, size = out->block_size, reads_left = heap->reads_left;
    heap->reads_left = UINT64_MAX;
    for (uint64_t alignment = heap->layout.smallest_chunk; alignment && alignment < size;
         alignment *= 2) {
        const uint64_t chunk = roundup(first, alignment) - header_size(heap);
        if (chunk + header_size(heap) > first && read_header(heap, page, chunk, out))
            break;
        if (chunk + header_size(heap) - first < heap->layout.smallest_chunk &&
            read_header(heap, page, chunk + alignment, out))
            break;
    }
    heap->reads_left = reads_left;
    return true;
}

/* The first one that starts from `page` on and before `limit`. */
static bool next_mapped(struct heap *heap, uint64_t page, uint64_t limit, struct mapped_chunk *out)
{
    while (page < limit && heap->reads_left) {
        const struct heap_segment *segment = heap_segment_at(heap, page);
        if (!segment && read_mapped(heap, page, out))
            return true;
        page = saturating_add(segment ? segment->range.end - 1 : page, HEAP_PAGE);
        if (page != UINT64_MAX)
            page -= page % HEAP_PAGE;
    }
    return false;
}

void heap_find_mapped(struct heap *heap)
{
    if (heap->has_sought_mapped || !heap_find_arenas(heap))
        return;
    heap->has_sought_mapped = true;
    heap_allow(heap, MAPPED_READS);
    uint64_t found = 0, end = 0;
    struct mapped_chunk chunk;
    array_each (region, &heap->program->target->regions)
        while (found != heap->mapped_bytes && is_anonymous_memory(heap, region) &&
               next_mapped(heap, MAX(end, region->address), region->address + region->held_size,
                           &chunk)) {
            array_push(&heap->mapped, chunk);
            end = chunk.range.end;
            found += end - chunk.range.start;
        }
    if (heap->mapped_bytes != UINT64_MAX && found < heap->mapped_bytes)
        heap->unlocated_bytes = saturating_add(heap->unlocated_bytes, heap->mapped_bytes - found);
}

bool heap_mapped_at(struct heap *heap, uint64_t address, struct mapped_chunk *out)
{
    const struct region *region = target_region_at(heap->program->target, address);
    if (!region || !is_anonymous_memory(heap, region) || !heap_find_arenas(heap) ||
        !heap->mapped_bytes)
        return false;
    heap_allow(heap, MAPPED_READS);
    for (uint64_t page = region->address; next_mapped(heap, page, address + 1, out);
         page = out->range.end)
        if (address < out->range.end)
            return true;
    /* Other memory may fill most of the region's start. */
    const bool is_cut_short = !heap->reads_left;
    heap_allow(heap, MAPPED_READS);
    for (uint64_t page = address - address % HEAP_PAGE;
         is_cut_short && page > region->address && heap->reads_left; page -= HEAP_PAGE)
        if (read_mapped(heap, page, out))
            return address < out->range.end;
    return false;
}
