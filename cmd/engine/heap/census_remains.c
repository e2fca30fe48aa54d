#include "cmd/engine/heap/census_remains.h"

#include "cmd/engine/heap/address.h"
#include "cmd/engine/heap/reading.h"

static bool is_cut_short(struct target *target)
{
    uint8_t byte;
    array_each (region, &target->regions)
        if (region->held_size &&
            target_read(target, region->address + region->held_size - 1, &byte, 1) == READ_ABSENT)
            return true;
    return false;
}

/* Nothing precedes the first chunk, and the row must go on from it. */
static bool starts_with_chunks(struct heap *heap, const struct heap_segment *segment)
{
    enum { CHUNKS_TRIED = 3 };
    uint64_t chunk = segment->range.start, header[2];
    for (int i = 0; i < CHUNKS_TRIED; i++) {
        if (!heap_read_words(heap, chunk, 2, header) ||
            !chunk_is_plausible(&heap->layout, segment, chunk, header[1]) ||
            (!i && (header[0] || !(header[1] & PREV_INUSE))))
            return false;
        chunk += chunk_size(header[1]);
    }
    return true;
}

bool heap_assume_sbrk_segment(struct heap *heap)
{
    struct program *program = heap->program;
    const struct module *executable = program->process.executable;
    /* Only with 64 bits do all releases and processors align chunks alike. */
    if (!executable || heap->layout.word != 8 || !is_cut_short(program->target) ||
        other_allocator(program))
        return false;
    heap->layout = (struct malloc_layout){.word = 8, .alignment = 16, .smallest_chunk = 32};
    heap_allow(heap, UINT64_MAX);
    struct heap_segment found = {0};
    array_each (region, &program->target->regions) {
        const struct heap_segment tried = {
            .range = {region->address, saturating_add(region->address, region->size)}};
        if (region->address < executable->range.end || !is_anonymous_memory(heap, region))
            continue;
        if (found.range.end == region->address)
            found.range.end = tried.range.end;
        else if (!found.range.end && starts_with_chunks(heap, &tried))
            found = tried;
    }
    if (found.range.end)
        array_push(&heap->segments, found);
    return found.range.end;
}
