#include "core/elf/eviction.h"

#include <sys/mman.h>

#include "core/elf/inflater_state.h"

/* A chunk goes only if its sum is known, with which it is compared when it comes back. */
static uint64_t evict_chunks(struct inflater *inflater, struct range range)
{
    const size_t first = chunks_before(inflater, range.start);
    const size_t limit = chunk_at(inflater, MIN(range.end, inflater->intact_size));
    size_t end = first;
    while (inflater_has_points(inflater) && end < limit && chunk_has(inflater, end, NEED_BYTES) &&
           chunk_has(inflater, end, NEED_SUMS))
        inflater->chunks[end++].state = CHUNK_UNWANTED;
    if (end == first)
        return range.start;
    madvise(inflater->contents + chunk_start(inflater, first), chunk_start(inflater, end - first),
            MADV_DONTNEED);
    return chunk_start(inflater, end);
}

uint64_t section_evict(struct section *section, struct range range)
{
    if (!section || range.end <= range.start)
        return range.start;
    if (section->inflater)
        return evict_chunks(section->inflater, range);
    section_drop_pages(section, range.start, range.end - range.start);
    return range.end;
}

void section_use_huge_pages(struct section *section)
{
    enum { SMALLEST_SECTION = 32 << 20 };
    /* The first request reserves the address space. */
    if (section && section->inflater && section->size >= SMALLEST_SECTION &&
        section_bytes(section, 0, 1).size)
        madvise(section->inflater->contents, section->size, MADV_HUGEPAGE);
}
