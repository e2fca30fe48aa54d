/* The lists of cached chunks: each thread's tcache, and each arena's fastbins. Both are singly
 * linked through a block's first word. From 2.32 a link is masked with its own address >> 12. */
#include "cmd/engine/heap/reading.h"
#include "core/process/linking.h"
#include "core/process/thread_pointers.h"

enum { SMALL_BINS = 64, ALL_BINS = 76, LARGEST_CACHE = ALL_BINS * 10 };
enum { LIBRARY_SHARE = 1024 }; /* of a thread's variables, in bytes */
enum { THREAD_READS = 256, LIST_READS = 2048, MOST_DAMAGE = 16 };

/* A tcache_perthread_struct has a count for each bin, and then the heads. */
static const struct cache_layout {
    uint8_t bin_count, count_size;
} cache_layouts[] = {
    {SMALL_BINS, 1}, /* from 2.26 */
    {SMALL_BINS, 2}, /* from 2.30 */
    {ALL_BINS, 2},   /* from 2.42, which counts the free slots instead */
};

struct free_list {
    uint64_t head_address, head;
    uint64_t size;  /* of its chunks; 0 for a bin of large ones, which differ */
    uint64_t count; /* 0 if unknown */
    uint8_t bias;   /* from a chunk to where the links point */
};
typedef ARRAY(struct free_list) list_array;

static uint64_t size_of_bin(const struct heap *heap, size_t bin)
{
    return bin < SMALL_BINS ? heap->layout.smallest_chunk + bin * heap->layout.alignment : 0;
}

static size_t bin_of_size(const struct heap *heap, uint64_t size)
{
    return MIN((size - heap->layout.smallest_chunk) / heap->layout.alignment, SMALL_BINS);
}

static void doubt_size(struct heap *heap, uint64_t size)
{
    const size_t bin = size ? bin_of_size(heap, size) : SMALL_BINS;
    heap->doubted_sizes[bin / 64] |= UINT64_C(1) << bin % 64;
}

bool heap_may_be_cached(const struct heap *heap, uint64_t chunk_size)
{
    const size_t bin = bin_of_size(heap, chunk_size);
    return heap->doubted_sizes[bin / 64] >> bin % 64 & 1;
}

/* The segment in which a chunk could start there, or NULL. */
static const struct heap_segment *segment_of_chunk(const struct heap *heap, uint64_t chunk)
{
    return align_chunk(heap, chunk) == chunk ? heap_segment_at(heap, chunk) : NULL;
}

static uint64_t unmasked(const struct heap *heap, uint64_t chunk, uint64_t link)
{
    return link ^ (chunk + header_size(heap)) >> 12;
}

void heap_note_chunk(struct heap *heap, struct seen_chunk chunk)
{
    const uint64_t link = unmasked(heap, chunk.address, chunk.link);
    const bool may_be_link =
        !link || (!(link & (heap->layout.alignment - 1U)) && heap_segment_at(heap, link));
    if (may_be_link && (!heap->seen.count || array_last(&heap->seen)->address < chunk.address))
        array_push(&heap->seen, chunk);
}

/* A list leads all over the heap, so what a walk has seen saves a system call for each chunk. */
static bool read_header_and_link(struct heap *heap, uint64_t chunk, uint64_t words[3])
{
    const size_t below = array_count_up_to(&heap->seen, chunk);
    const struct seen_chunk *seen = below ? &heap->seen.items[below - 1] : NULL;
    if (!seen || seen->address != chunk || !heap->reads_left)
        return heap_read_words(heap, chunk, 3, words);
    heap->reads_left--;
    words[1] = seen->size;
    words[2] = seen->link;
    return true;
}

/* Reads a chunk's size and link, as the second and third word. False unless it could be in the
 * list. */
static bool read_member(struct heap *heap, const struct free_list *list, uint64_t chunk,
                        uint64_t words[3])
{
    const struct heap_segment *segment = segment_of_chunk(heap, chunk);
    return segment && read_header_and_link(heap, chunk, words) &&
           chunk_is_plausible(&heap->layout, segment, chunk, words[1]) &&
           (list->size ? chunk_size(words[1]) == list->size
                       : bin_of_size(heap, chunk_size(words[1])) == SMALL_BINS);
}

/* Adds the lists that are not empty, of one size or, for 0, of all. False if it is no cache. */
static bool add_cache_lists(struct heap *heap, uint64_t chunk, uint64_t size, list_array *out)
{
    const uint64_t word = heap->layout.word, block = chunk + header_size(heap);
    uint64_t header[2];
    uint8_t bytes[LARGEST_CACHE];
    if (!heap_read_words(heap, chunk, 2, header))
        return false;
    for (size_t i = 0; i < COUNT_OF(cache_layouts); i++) {
        const struct cache_layout *layout = &cache_layouts[i];
        const size_t heads = (size_t)layout->bin_count * layout->count_size;
        const struct span cache = {bytes, heads + layout->bin_count * word};
        /* A chunk keeps a remainder that is too small to split off. */
        if (chunk_size(header[1]) - roundup(cache.size + word, heap->layout.alignment) >=
                heap->layout.smallest_chunk ||
            target_read(heap->program->target, block, bytes, cache.size) != READ_OK)
            continue;
        for (size_t bin = 0; bin < layout->bin_count; bin++) {
            const struct free_list list = {
                block + heads + bin * word, span_element(cache, heads / word + bin, word),
                size_of_bin(heap, bin),
                layout->bin_count == SMALL_BINS ? span_element(cache, bin, layout->count_size) : 0,
                (uint8_t)header_size(heap)};
            if (list.head && (!size || bin_of_size(heap, size) == MIN(bin, SMALL_BINS)))
                array_push(out, list);
        }
        return true;
    }
    return false;
}

/* Among variables that may be the program's, a block of the right size must also read as a cache.
 */
static bool is_cache(struct heap *heap, uint64_t chunk, bool may_be_other)
{
    list_array lists = {0};
    size_t sound = 0;
    uint64_t words[3];
    const bool has_size = segment_of_chunk(heap, chunk) && add_cache_lists(heap, chunk, 0, &lists);
    const size_t count = may_be_other ? lists.count : 0;
    for (size_t i = 0; i < count; i++)
        sound += read_member(heap, &lists.items[i], lists.items[i].head - header_size(heap), words);
    array_deinit(&lists);
    return has_size && count <= 2 * sound + 1;
}

/* Nothing but the library's own thread_arena leads from a thread's variables to an arena. */
static bool points_at_arena(struct heap *heap, uint64_t block, uint64_t size)
{
    uint64_t value;
    for (uint64_t at = 0; at < size && heap_scan_word(heap, block + at, &value);
         at += heap->layout.word)
        array_each (arena, &heap->arenas)
            if (value == arena->address)
                return true;
    return false;
}

/* The library's own description of its structures takes two more files, so it is asked last. */
static bool find_block(struct heap *heap, const struct thread *thread, uint64_t size, uint64_t *out)
{
    struct process *process = &heap->program->process;
    heap_allow(heap, THREAD_READS);
    *out = process_usual_thread_local(process, thread, heap->library);
    return (*out && size <= LIBRARY_SHARE && points_at_arena(heap, *out, size)) ||
           process_thread_local(process, thread, heap->library, 0, out);
}

/* Where the C library's variables may be, from any thread's pointer. True if they are its alone. */
static bool find_variables(struct heap *heap, const struct thread *thread, range_array *out)
{
    enum { STATIC_REACH = 1 << 26 };
    struct process *process = &heap->program->process;
    const struct segment *tls = segments_find(&heap->library->segments, PT_TLS);
    u64_array blocks = {0};
    uint64_t block;
    if (!tls)
        return false;
    /* Before 2.34 there is no description. */
    const bool is_known = find_block(heap, thread, tls->memory_size, &block);
    if (is_known)
        array_push(&blocks, block);
    else
        process_thread_local_blocks(process, thread, &blocks);
    array_each (each, &blocks) {
        /* Counted from below the pointer, so that no range wraps round. */
        const uint64_t start = *each - thread->thread_pointer + STATIC_REACH;
        const uint64_t ends[] = {tls->file_size, tls->memory_size};
        /* In a static link, the library's variables end both .tdata and .tbss. */
        for (size_t i = 0; i < COUNT_OF(ends) && start < 2 * (uint64_t)STATIC_REACH; i++)
            if (ends[i] < STATIC_REACH)
                array_push(out, (struct range){start + ends[i] - MIN(ends[i], LIBRARY_SHARE),
                                               start + ends[i]});
    }
    ranges_normalize(out);
    array_each (range, out)
        *range = (struct range){range->start - STATIC_REACH, range->end - STATIC_REACH};
    array_deinit(&blocks);
    return is_known && heap->library != process->executable;
}

static bool add_cache_of(struct heap *heap, uint64_t pointer, const range_array *variables,
                         bool may_be_other)
{
    const uint64_t word = heap->layout.word;
    array_each (range, variables)
        for (uint64_t at = roundup(pointer + range->start, word); at < pointer + range->end;
             at += word) {
            uint64_t value;
            if (!heap_scan_word(heap, at, &value))
                return false;
            if (is_cache(heap, value - header_size(heap), may_be_other))
                array_push(&heap->thread_caches, value - header_size(heap));
        }
    return variables->count && heap->reads_left;
}

static void find_thread_caches(struct heap *heap)
{
    struct target *target = heap->program->target;
    const size_t count = target->threads.count;
    struct thread *given = target->threads.items;
    AUTO_FREE struct thread *threads = allocate_zeroed(count + 1, sizeof *threads);
    heap->has_sought_caches = true;
    for (size_t i = 0; i < count; i++)
        threads[i] = given[i];
    /* An emulator's core may lack the pointers. Finding them must not change other answers. */
    if (count && !threads[0].thread_pointer && !target->arch->tls.points_at_itself) {
        target->threads.items = threads;
        find_thread_pointers(&heap->program->process);
        target->threads.items = given;
    }
    range_array variables = {0};
    bool is_alone = false;
    for (size_t i = 0; i < count && !variables.count; i++)
        if (threads[i].thread_pointer)
            is_alone = find_variables(heap, &threads[i], &variables);
    heap_allow(heap, THREAD_READS);
    for (size_t i = 0; i < count; i++)
        if (!threads[i].thread_pointer ||
            !add_cache_of(heap, threads[i].thread_pointer, &variables, !is_alone))
            heap->lacks_caches = true;
    array_deinit(&variables);
    array_sort_by_key(&heap->thread_caches);
    size_t kept = 0;
    array_each (cache, &heap->thread_caches)
        if (!kept || *cache != heap->thread_caches.items[kept - 1])
            heap->thread_caches.items[kept++] = *cache;
    heap->thread_caches.count = kept;
    if (kept < count && (heap->unlocated_bytes || heap->lacks_arenas))
        heap->lacks_caches = true;
    if (!kept && heap->layout.is_old)
        heap->lacks_caches = false;
}

static void add_fastbins(struct heap *heap, uint64_t arena, uint64_t size, list_array *out)
{
    const uint64_t word = heap->layout.word, count = heap->layout.fastbin_count;
    const uint64_t heads = arena + heap->layout.bins_offset - (count + 2) * word;
    for (uint64_t bin = 0; bin < count; bin++) {
        struct free_list list = {heads + bin * word, .size = (bin + 2) * 2 * word};
        if (size && size != list.size)
            continue;
        if (!heap_scan_word(heap, list.head_address, &list.head))
            doubt_size(heap, list.size);
        else if (list.head)
            array_push(out, list);
    }
}

/* The first links of a few lists decide it, since any one may be overwritten. */
static bool are_masked(struct heap *heap, const list_array *lists)
{
    enum { LISTS_TRIED = 8 };
    int lead = 0;
    for (size_t i = 0; i < MIN(lists->count, LISTS_TRIED); i++) {
        const struct free_list *list = &lists->items[i];
        const uint64_t chunk = list->head - list->bias;
        uint64_t words[3], next[3];
        if (!read_member(heap, list, chunk, words))
            continue;
        const uint64_t plain = words[2], masked = unmasked(heap, chunk, plain);
        lead += masked ? 2 * read_member(heap, list, masked - list->bias, next) : 2;
        /* A stray write leaves a zero more often than anything else. */
        lead -= plain ? 2 * read_member(heap, list, plain - list->bias, next) : list->count <= 1;
    }
    return lead >= 0;
}

static void note_damage(struct heap *heap, enum heap_damage_kind kind, struct cached_chunk owner,
                        uint64_t address, uint64_t value)
{
    struct heap_damage damage = {kind, address, .value = value};
    if (owner.address)
        damage.block = block_of_chunk(heap, BLOCK_CACHED, owner.address, owner.size);
    if (heap->list_damage.count < MOST_DAMAGE)
        array_push(&heap->list_damage, damage);
}

/* The last chunks found have gone round a loop. Its way in is the chunk that was freed again. */
static void note_loop(struct heap *heap, size_t list_length, size_t loop_length)
{
    const struct cached_chunk *chunk = heap->cached.items + heap->cached.count - list_length;
    while (chunk->address != chunk[loop_length].address)
        chunk++;
    note_damage(heap, DAMAGE_FREED_TWICE, *chunk, chunk->address + header_size(heap), 0);
}

/* False if it could not be read to its end. A loop is found by Brent's method. */
static bool read_list(struct heap *heap, const struct free_list *list, bool is_masked)
{
    struct cached_chunk last = {0};
    uint64_t link = list->head, stored = link, at = list->head_address, count = 0;
    uint64_t mark = 0, marked_count = 0;
    while (link) {
        const uint64_t chunk = link - list->bias;
        uint64_t words[3];
        if (!read_member(heap, list, chunk, words)) {
            if (!segment_of_chunk(heap, chunk) && !heap->unlocated_bytes && !heap->lacks_arenas)
                note_damage(heap, DAMAGE_LINK, last, at, stored);
            return false;
        }
        last = (struct cached_chunk){chunk, chunk_size(words[1])};
        array_push(&heap->cached, last);
        count++;
        if (chunk == mark) {
            note_loop(heap, count, count - marked_count);
            return false;
        }
        if (!(count & (count - 1))) {
            mark = chunk;
            marked_count = count;
        }
        at = chunk + header_size(heap);
        stored = words[2];
        link = is_masked ? unmasked(heap, chunk, stored) : stored;
    }
    return count >= list->count;
}

static void drop_repeats(struct heap *heap)
{
    size_t kept = 0;
    uint64_t noted = 0;
    array_sort_by_key(&heap->cached);
    array_each (each, &heap->cached) {
        if (!kept || each->address != heap->cached.items[kept - 1].address) {
            heap->cached.items[kept++] = *each;
        } else if (each->address != noted) {
            noted = each->address;
            note_damage(heap, DAMAGE_FREED_TWICE, *each, noted + header_size(heap), 0);
        }
    }
    heap->cached.count = kept;
}

void heap_find_cached_of_size(struct heap *heap, uint64_t size)
{
    if (heap->has_sought_cached || (size && size == heap->sought_size) || !heap_find_arenas(heap))
        return;
    if (!heap->has_sought_caches)
        find_thread_caches(heap);
    heap->has_sought_cached = !size;
    heap->sought_size = size;
    heap->cached.count = heap->list_damage.count = heap->broken_lists = 0;
    heap->doubted_sizes[0] = heap->doubted_sizes[1] = 0;

    list_array lists = {0};
    bool lacks_caches = heap->lacks_caches;
    heap_allow(heap, LIST_READS);
    array_each (cache, &heap->thread_caches)
        lacks_caches |= !add_cache_lists(heap, *cache, size, &lists);
    array_each (arena, &heap->arenas)
        add_fastbins(heap, arena->address, size, &lists);
    if (lacks_caches) {
        heap->doubted_sizes[0] = UINT64_MAX;
        heap->broken_lists++;
    }
    heap_allow(heap, LIST_READS);
    const bool is_masked = are_masked(heap, &lists);
    array_each (list, &lists)
        if (!read_list(heap, list, is_masked)) {
            heap->broken_lists++;
            doubt_size(heap, list->size);
        }
    array_deinit(&lists);
    drop_repeats(heap);
}

void heap_find_cached(struct heap *heap)
{
    heap_find_cached_of_size(heap, 0);
}

const struct cached_chunk *heap_cached_up_to(const struct heap *heap, uint64_t address)
{
    const size_t below = array_count_up_to(&heap->cached, address);
    return below && heap->cached.items ? &heap->cached.items[below - 1] : NULL;
}
