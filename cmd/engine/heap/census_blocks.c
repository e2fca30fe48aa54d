#include "cmd/engine/heap/census_blocks.h"

#include <stdatomic.h>

#include "core/base/parallel.h"
#include "core/process/bulk.h"

enum { ENTRY_UNIT = 4, ENTRY_IS_LIVE = 1, OVERLAP = 32 /* for a header and a first word */ };
/* Chunks are aligned to 8 bytes at least, which leaves an entry's low bit free. */
_Static_assert(HEAP_PIECE_SIZE / ENTRY_UNIT <= UINT16_MAX + 1, "an entry has 16 bits");

struct heap_piece {
    struct range range;
    const struct heap_segment *segment;
    struct piece_chunks chunks;
};

struct survey {
    struct block_table *table;
    struct bulk_reader reader;
    ARRAY(struct heap_piece) pieces;
    atomic_size_t next_piece;

    pthread_mutex_t lock;
    pthread_cond_t turn_has_passed;
    /* The rest, and the table's totals, belong to the piece whose turn it is. */
    size_t turn;
    _Atomic uint64_t next_chunk; /* never goes down */
    size_t next_cached, next_cache;
    uint64_t last_damaged;
};

struct piece_reader {
    struct survey *survey;
    uint8_t word;
    uint64_t start;
    struct span bytes;
    uint8_t buffer[HEAP_PIECE_SIZE + OVERLAP];
    uint16_t entries[HEAP_PIECE_SIZE / 8];
    struct tallies tallies;
};

static uint64_t table_in(const struct process *process, uint64_t word)
{
    return word && !(word & (process->arch->word_size - 1U)) && process_module_at(process, word - 1)
               ? word
               : 0;
}

/* NULL if there is none; `key` is then free for it. */
static struct tally *find_tally(const struct tallies *tallies, uint64_t table, uint64_t size,
                                uint64_t *key)
{
    for (*key = table ^ size << 44 ^ size >> 20;; ++*key) {
        const size_t number = map_get(&tallies->numbers, *key).number;
        struct tally *tally = number ? &tallies->list.items[number - 1] : NULL;
        if (!tally || (tally->table == table && tally->size == size))
            return tally;
    }
}

static inline void add_tally(struct tallies *tallies, struct tally added)
{
    uint64_t key;
    struct tally *tally = find_tally(tallies, added.table, added.size, &key);
    if (!tally) {
        array_push(&tallies->list, added);
        map_put_number(&tallies->numbers, key, tallies->list.count);
        return;
    }
    tally->count += added.count;
    if (is_better_example(added.example, tally->example))
        tally->example = added.example;
}

static void tallies_deinit(struct tallies *tallies)
{
    array_deinit(&tallies->list);
    map_deinit(&tallies->numbers);
}

static bool read_far_word(struct piece_reader *reader, uint64_t address, uint64_t *out)
{
    uint8_t bytes[sizeof *out];
    const size_t size = bulk_read(&reader->survey->reader, address, bytes, reader->word);
    *out = span_element((struct span){bytes, size}, 0, reader->word);
    return size == reader->word;
}

static inline bool read_word(struct piece_reader *reader, uint64_t address, uint64_t *out)
{
    struct cursor in = cursor_at(reader->bytes, address - reader->start);
    *out = reader->word == 8 ? cursor_uint(&in, 8) : cursor_uint(&in, 4);
    return !in.failed || read_far_word(reader, address, out);
}

static void note_damage(struct survey *survey, uint64_t chunk)
{
    struct heap_census *totals = &survey->table->totals;
    if (chunk == survey->last_damaged)
        return;
    survey->last_damaged = chunk;
    if (!totals->damaged_headers++)
        totals->first_damaged = chunk + 2 * (uint64_t)survey->table->heap->layout.word;
}

/* Returns where the row goes on. */
static uint64_t skip_unread(struct survey *survey, const struct heap_segment *segment,
                            uint64_t chunk)
{
    pthread_mutex_lock(&survey->reader.lock);
    uint64_t next = heap_resume_after(survey->table->heap, segment, chunk);
    pthread_mutex_unlock(&survey->reader.lock);
    const uint64_t end = segment->top ?: segment->range.end;
    if (next <= chunk || next > end)
        next = end;
    survey->table->totals.unread_bytes += next - chunk;
    array_push(&survey->table->unread, (struct range){chunk, next});
    return next;
}

/* These two are asked in the order of addresses. */
static inline bool is_cached(struct survey *survey, const struct heap *heap, uint64_t chunk)
{
    for (; survey->next_cached < heap->cached.count; survey->next_cached++)
        if (heap->cached.items[survey->next_cached].address >= chunk)
            return heap->cached.items[survey->next_cached].address == chunk;
    return false;
}

static inline bool is_thread_cache(struct survey *survey, const struct heap *heap, uint64_t chunk)
{
    for (; survey->next_cache < heap->thread_caches.count; survey->next_cache++)
        if (heap->thread_caches.items[survey->next_cache] >= chunk)
            return heap->thread_caches.items[survey->next_cache] == chunk;
    return false;
}

/* For a chunk whose neighbour has PREV_INUSE clear, as an overrun can also leave it. */
static bool is_really_free(struct piece_reader *reader, uint64_t chunk, uint64_t size)
{
    uint64_t previous_size;
    if (read_word(reader, chunk + size, &previous_size) && previous_size == size)
        return true;
    note_damage(reader->survey, chunk + size);
    return false;
}

static bool is_before_gap(struct piece_reader *reader, const struct heap_segment *segment,
                          uint64_t chunk, uint64_t size)
{
    uint64_t next_header;
    return read_word(reader, chunk + 3 * (uint64_t)reader->word, &next_header) &&
           chunk_is_before_gap(&reader->survey->table->heap->layout, segment, size, next_header);
}

static void follow_headers(struct piece_reader *reader, struct heap_piece *piece)
{
    struct survey *survey = reader->survey;
    const struct heap *heap = survey->table->heap;
    const struct heap_segment *segment = piece->segment;
    struct heap_census *totals = &survey->table->totals;
    const uint8_t word = reader->word;
    const uint64_t first = MAX(survey->next_chunk, piece->range.start);
    uint64_t chunk = first;
    size_t count = 0;
    while (chunk < piece->range.end && count < COUNT_OF(reader->entries)) {
        uint16_t *entry = &reader->entries[count++];
        *entry = (uint16_t)((chunk - first) / ENTRY_UNIT & ~(unsigned)ENTRY_IS_LIVE);
        uint64_t header, next_header;
        const bool is_read = read_word(reader, chunk + word, &header);
        const bool is_plausible = chunk_is_plausible(&heap->layout, segment, chunk, header);
        const uint64_t size = chunk_size(header);
        if (!is_plausible && !heap->arenas.count && size == segment->range.end - chunk) {
            totals->free.bytes += size; /* the top chunk, which no arena points out */
            chunk += size;
        } else if (!is_plausible && chunk_is_fencepost(&heap->layout, segment, chunk)) {
            totals->overhead_bytes += segment->range.end - chunk;
            chunk = segment->range.end;
        } else if (!is_plausible || !read_word(reader, chunk + size + word, &next_header)) {
            if (is_read && !is_plausible && !is_before_gap(reader, segment, chunk, size))
                note_damage(survey, chunk);
            chunk = skip_unread(survey, segment, chunk);
        } else if (is_thread_cache(survey, heap, chunk)) {
            totals->overhead_bytes += size;
            chunk += size;
        } else {
            const bool is_free = next_header & PREV_INUSE ? is_cached(survey, heap, chunk)
                                                          : is_really_free(reader, chunk, size);
            totals->free.blocks += is_free;
            totals->free.bytes += is_free ? size - word : 0;
            totals->overhead_bytes += word;
            *entry |= is_free ? 0 : ENTRY_IS_LIVE;
            chunk += size;
        }
    }
    survey->next_chunk = chunk;
    piece->chunks = (struct piece_chunks){{first, chunk}, .count = count};
}

/* A block reaches into the first word of the next chunk. */
static inline struct range block_of_entry(const struct piece_chunks *chunks, size_t number,
                                          uint64_t word)
{
    const uint64_t first = chunks->range.start, mask = ~(uint64_t)ENTRY_IS_LIVE;
    const uint64_t end = number + 1 < chunks->count
                             ? first + (chunks->entries[number + 1] & mask) * ENTRY_UNIT
                             : chunks->range.end;
    return (struct range){first + (chunks->entries[number] & mask) * ENTRY_UNIT + 2 * word,
                          end + word};
}

static void tally_piece(struct piece_reader *reader, struct piece_chunks *chunks)
{
    const struct process *process = &reader->survey->table->heap->program->process;
    if (!chunks->count)
        return;
    chunks->entries = reallocate(NULL, chunks->count, sizeof *chunks->entries);
    memcpy(chunks->entries, reader->entries, chunks->count * sizeof *chunks->entries);
    for (size_t i = 0; i < chunks->count; i++) {
        if (!(chunks->entries[i] & ENTRY_IS_LIVE))
            continue;
        const struct range block = block_of_entry(chunks, i, reader->word);
        uint64_t first_word;
        read_word(reader, block.start, &first_word);
        add_tally(&reader->tallies,
                  (struct tally){table_in(process, first_word), block.end - block.start, 1,
                                 .example = block.start});
    }
}

static void survey_piece(struct piece_reader *reader, size_t number)
{
    struct survey *survey = reader->survey;
    struct heap_piece *piece = &survey->pieces.items[number];
    const bool is_wanted = !program_is_cancelled(survey->table->heap->program) &&
                           survey->next_chunk < piece->range.end;
    const size_t size = is_wanted ? piece->range.end - piece->range.start + OVERLAP : 0;
    reader->start = piece->range.start;
    reader->bytes = (struct span){reader->buffer,
                                  bulk_read(&survey->reader, reader->start, reader->buffer, size)};
    pthread_mutex_lock(&survey->lock);
    while (survey->turn != number)
        pthread_cond_wait(&survey->turn_has_passed, &survey->lock);
    if (is_wanted)
        follow_headers(reader, piece);
    survey->turn++;
    pthread_mutex_unlock(&survey->lock);
    pthread_cond_broadcast(&survey->turn_has_passed);
    tally_piece(reader, &piece->chunks);
}

static void survey_pieces(void *context, size_t worker)
{
    (void)worker;
    struct survey *survey = context;
    AUTO_FREE struct piece_reader *reader = allocate_zeroed(1, sizeof *reader);
    reader->survey = survey;
    reader->word = survey->table->heap->layout.word;
    for (size_t number; (number = survey->next_piece++) < survey->pieces.count;)
        survey_piece(reader, number);
    pthread_mutex_lock(&survey->lock);
    array_each (tally, &reader->tallies.list)
        add_tally(&survey->table->tallies, *tally);
    pthread_mutex_unlock(&survey->lock);
    tallies_deinit(&reader->tallies);
}

static void survey_segments(struct block_table *table)
{
    struct survey survey = {table, BULK_READER_OF(table->heap->program->target),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .turn_has_passed = PTHREAD_COND_INITIALIZER};
    array_each (segment, &table->heap->segments) {
        const uint64_t end = segment->top ?: segment->range.end;
        for (uint64_t at = segment->range.start, step; at < end; at += step) {
            step = MIN(end - at, HEAP_PIECE_SIZE);
            array_push(&survey.pieces, (struct heap_piece){{at, at + step}, .segment = segment});
        }
        table->totals.free.bytes += segment->range.end - end;
    }
    parallel_for(MIN(processor_count(), survey.pieces.count), survey_pieces, &survey);
    array_each (piece, &survey.pieces)
        if (piece->chunks.count)
            array_push(&table->pieces, piece->chunks);
    array_deinit(&survey.pieces);
}

static void tally_mapped(struct block_table *table)
{
    struct process *process = &table->heap->program->process;
    array_each (chunk, &table->heap->mapped) {
        uint64_t first_word;
        const bool is_read = process_read_word(process, chunk->block, &first_word);
        add_tally(&table->tallies, (struct tally){is_read ? table_in(process, first_word) : 0,
                                                  chunk->block_size, 1, .example = chunk->block});
        table->totals.mapped.blocks++;
        table->totals.mapped.bytes += chunk->block_size;
        table->totals.overhead_bytes += chunk->range.end - chunk->range.start - chunk->block_size;
    }
}

bool block_table_build(struct block_table *table, struct heap *heap, struct error *error)
{
    *table = (struct block_table){.heap = heap};
    if (heap->program->target->is_slim)
        return error_set(error, ERROR_UNSUPPORTED,
                         "a slim core does not keep the heap; use the whole core");
    if (!heap_find_arenas(heap) && !heap->segments.count)
        return true;
    uint64_t size = 0;
    array_each (segment, &heap->segments)
        size = saturating_add(size, segment->range.end - segment->range.start);
    if (size > MOST_BYTES_SEARCHED)
        return error_set(error, ERROR_LIMIT, "the heap is larger than 1 TiB");
    if (heap->arenas.count) {
        heap_find_cached(heap);
        heap_find_mapped(heap);
    }
    table->totals = (struct heap_census){heap->arenas.count, .unread_bytes = heap->unlocated_bytes,
                                         .broken_lists = heap->broken_lists + heap->lacks_caches,
                                         .lacks_arenas = heap->lacks_arenas || !heap->arenas.count};
    survey_segments(table);
    tally_mapped(table);
    array_each (tally, &table->tallies.list) {
        table->totals.in_use.blocks += tally->count;
        table->totals.in_use.bytes += tally->count * tally->size;
    }
    return true;
}

void block_table_deinit(struct block_table *table)
{
    array_each (chunks, &table->pieces)
        free(chunks->entries);
    array_deinit(&table->pieces);
    array_deinit(&table->unread);
    tallies_deinit(&table->tallies);
}

static enum block_use find_outside_pieces(const struct heap *heap, uint64_t address,
                                          struct range *block)
{
    const size_t below = array_count_up_to(&heap->mapped, address);
    if (below && address < heap->mapped.items[below - 1].range.end) {
        const struct mapped_chunk *chunk = &heap->mapped.items[below - 1];
        *block = (struct range){chunk->block, chunk->block + chunk->block_size};
        return range_holds(*block, address) ? IN_LIVE_BLOCK : IN_UNUSED_MEMORY;
    }
    return heap_segment_at(heap, address) ? IN_UNUSED_MEMORY : OUTSIDE_BLOCKS;
}

enum block_use block_table_find(const struct block_table *table, uint64_t address,
                                struct range *block)
{
    const uint8_t word = table->heap->layout.word;
    const uint64_t in_chunk = address - word;
    const size_t below = array_count_up_to(&table->pieces, in_chunk);
    const struct piece_chunks *chunks = below ? &table->pieces.items[below - 1] : NULL;
    if (!chunks || in_chunk >= chunks->range.end)
        return find_outside_pieces(table->heap, address, block);
    const uint64_t wanted = (in_chunk - chunks->range.start) / ENTRY_UNIT | ENTRY_IS_LIVE;
    size_t low = 0;
    for (size_t high = chunks->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (chunks->entries[middle] <= wanted)
            low = middle;
        else
            high = middle;
    }
    *block = block_of_entry(chunks, low, word);
    if (chunks->entries[low] & ENTRY_IS_LIVE && range_holds(*block, address))
        return IN_LIVE_BLOCK;
    return sorted_ranges_find(&table->unread, address) ? OUTSIDE_BLOCKS : IN_UNUSED_MEMORY;
}

const struct tally *block_table_tally(const struct block_table *table, uint64_t first_word,
                                      uint64_t size)
{
    uint64_t key;
    return find_tally(&table->tallies, table_in(&table->heap->program->process, first_word), size,
                      &key);
}

bool is_in_arena(const struct heap *heap, uint64_t address)
{
    enum { BIN_WORDS = 254 }; /* NBINS * 2 - 2 in malloc.c */
    const uint64_t size = heap->layout.bins_offset + (uint64_t)BIN_WORDS * heap->layout.word;
    array_each (arena, &heap->arenas)
        if (address - arena->address < size)
            return true;
    return false;
}
