#include "cmd/engine/heap/reading.h"

enum { WINDOW_SIZE = 8 * HEAP_PAGE };

struct heap heap_of(struct program *program, enum heap_effort effort)
{
    return (struct heap){.program = program,
                         .effort = effort,
                         .layout.word = program->process.arch->word_size,
                         .mapped_bytes = UINT64_MAX};
}

void heap_deinit(struct heap *heap)
{
    array_deinit(&heap->arenas);
    array_deinit(&heap->segments);
    array_deinit(&heap->cached);
    array_deinit(&heap->thread_caches);
    array_deinit(&heap->list_damage);
    array_deinit(&heap->mapped);
    array_deinit(&heap->seen);
    free(heap->window.bytes);
    heap->window = (struct heap_window){0};
}

void heap_allow(struct heap *heap, uint64_t reads)
{
    heap->reads_left = heap->effort == HEAP_QUICK ? reads : UINT64_MAX;
}

static bool read_rationed(struct heap *heap, uint64_t address, void *into, size_t size)
{
    if (program_is_cancelled(heap->program))
        heap->reads_left = 0;
    if (!heap->reads_left)
        return false;
    heap->reads_left--;
    /* Not process_read: a file has only the values that a variable started with. */
    return target_read(heap->program->target, address, into, size) == READ_OK;
}

/* A scan that goes on from page to page, either way, reads ever more at once, which saves system
 * calls. */
void heap_move_window(struct heap *heap, uint64_t address)
{
    struct heap_window *window = &heap->window;
    const uint64_t page = address - address % HEAP_PAGE;
    window->bytes = window->bytes ?: reallocate(NULL, WINDOW_SIZE, 1);
    const bool goes_back = window->size && page + HEAP_PAGE == window->start;
    const bool goes_on = window->size && page == window->start + window->size;
    const uint64_t pages = MIN(MIN(2 * window->size, WINDOW_SIZE) / HEAP_PAGE, heap->reads_left);
    window->size = pages * HEAP_PAGE;
    window->start = goes_back ? window->start - window->size : page;
    if ((goes_on || goes_back) && pages > 1 &&
        read_rationed(heap, window->start, window->bytes, window->size)) {
        heap->reads_left -= pages - 1;
        return;
    }
    window->start = page;
    window->size = read_rationed(heap, page, window->bytes, HEAP_PAGE) ? HEAP_PAGE : 0;
}

bool heap_read_words(struct heap *heap, uint64_t address, size_t count, uint64_t *out)
{
    uint8_t bytes[4 * sizeof *out];
    struct span read = {bytes, MIN(count * heap->layout.word, sizeof bytes)};
    const struct span at_hand = heap_scanned_from(heap, address);
    if (at_hand.size >= read.size && heap->reads_left) {
        heap->reads_left--;
        read.data = at_hand.data;
    } else if (!read_rationed(heap, address, bytes, read.size)) {
        read.size = 0;
    }
    for (size_t i = 0; i < count; i++)
        out[i] = span_element(read, i, heap->layout.word);
    return read.size;
}

bool is_anonymous_memory(const struct heap *heap, const struct region *region)
{
    return (region->flags & PF_W) && !target_mapping_at(heap->program->target, region->address);
}

const struct heap_segment *heap_segment_at(const struct heap *heap, uint64_t address)
{
    const size_t below = array_count_up_to(&heap->segments, address);
    const struct heap_segment *items = heap->segments.items;
    return below && items && address < items[below - 1].range.end ? &items[below - 1] : NULL;
}
