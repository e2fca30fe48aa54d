/* The inflater's requests, and how a large one is divided among processors. */
#include <sys/mman.h>

#include "core/base/parallel.h"
#include "core/elf/elf.h"
#include "core/elf/inflater_state.h"

enum {
    /* Inflated whole, so that the checksum is known before any byte is used: under 1 ms. */
    SMALL_SECTION_BITS = 19,
    KEEP_ALL_BELOW = 16 << 20,
    /* A point takes 32 KB. Units are large and read whole; strings and lists are small, and read in
     * no order. */
    INFO_POINT_INTERVAL = 1 << 20,
    POINT_INTERVAL = 512 << 10,
    SMALLEST_WITH_POINTS = 2 << 20,
    /* Starting a thread costs about as much as inflating 100 KB, and an entry as 4 MB. */
    WORTH_THREADS = 1 << 20,
    WORTH_AN_ENTRY = 8 << 20,
    /* What deflate can reach at all. Real sections stay under 30. */
    MAX_RATIO = 1032,
};

const char *inflater_refusal(uint32_t compression, struct span stream, uint64_t size)
{
    if (compression != COMPRESSION_ZLIB && compression != COMPRESSION_ZSTD)
        return "unknown compression";
    if (stream.size <= ZLIB_HEADER_SIZE ||
        (size > KEEP_ALL_BELOW && size / MAX_RATIO > stream.size))
        return "the section claims to inflate beyond the limit of 1032 times its size";
    return NULL;
}

struct inflater *inflater_create(struct section *section, struct span stream)
{
    struct inflater *inflater = allocate_zeroed(1, sizeof *inflater);
    const bool is_small = section->size <= 1 << SMALL_SECTION_BITS;
    *inflater = (struct inflater){.section = section,
                                  .stream = stream,
                                  .chunk_bits = is_small ? SMALL_SECTION_BITS : CHUNK_BITS,
                                  .intact_size = section->size,
                                  .holds_units = strstr(section->name, "_info"),
                                  .holds_strings = strstr(section->name, "_str") &&
                                                   !strstr(section->name, "_offsets"),
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    inflater->chunks = allocate_zeroed(chunk_count(inflater) + 1, sizeof *inflater->chunks);
    inflater->was_read = allocate_zeroed(stream.size / STRETCH + 1, sizeof *inflater->was_read);
    if (section->compression == COMPRESSION_ZLIB && section->size >= SMALLEST_WITH_POINTS)
        inflater->point_interval = inflater->holds_units ? INFO_POINT_INTERVAL : POINT_INTERVAL;
    inflater->keeps_everything = !inflater->point_interval || section->size < KEEP_ALL_BELOW;
    array_push(&inflater->points, STREAM_START);
    return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;
    if (inflater->contents)
        munmap(inflater->contents, inflater->section->size);
    while (inflater->passes.count)
        passes_remove(inflater, inflater->passes.items[0]);
    array_deinit(&inflater->passes);
    array_deinit(&inflater->points);
    restart_points_deinit(&inflater->owned);
    array_deinit(&inflater->landmarks);
    array_deinit(&inflater->tried_landmarks);
    free(inflater->chunks);
    free((void *)inflater->was_read);
    free(inflater);
}

/* A chunk that is passed again and again is kept, so that none is inflated more than thrice.
 * Strings are read in no order, and one's neighbours are often next. Those that many units share
 * lie first, since a linker puts a string where it is first used. */
bool inflater_keeps(struct inflater *inflater, size_t chunk)
{
    struct chunk *known = &inflater->chunks[chunk];
    const bool is_popular = inflater->holds_strings
                                ? known->is_summed || chunk_start(inflater, chunk) < KEEP_ALL_BELOW
                                : known->is_summed && known->was_repeated;
    const bool is_spared =
        inflater->has_sparse_readers && inflater->point_interval && !known->is_summed;
    known->was_repeated = known->is_summed;
    const uint8_t state = known->state;
    return state == CHUNK_EXPECTED ||
           (state == CHUNK_UNWANTED && ((inflater->keeps_everything && !is_spared) || is_popular));
}

/* One call maps its pages faster than faults would. */
uint8_t *inflater_chunk_home(const struct inflater *inflater, size_t chunk, size_t size)
{
    uint8_t *home = inflater->contents + chunk_start(inflater, chunk);
    madvise(home, size, MADV_POPULATE_WRITE);
    return home;
}

void inflater_drop_input(const struct inflater *inflater, size_t from, size_t to)
{
    for (size_t i = from / STRETCH; from < to && i <= MIN(to, inflater->stream.size) / STRETCH; i++)
        inflater->was_read[i] = true;
    if (from < to && inflater->section->elf->mapping.bytes.size)
        file_drop_pages(span_slice(inflater->stream, from, to - from));
}

/* Takes the lock. The first time, it also prepares for inflating. */
static void lock_for_inflating(struct inflater *inflater)
{
    pthread_mutex_lock(&inflater->lock);
    if (inflater->has_begun)
        return;
    inflater->has_begun = true;
    const struct section *section = inflater->section;
    inflater->contents = section->size ? reserve_pages(section->size) : NULL;
    if (section->size && !inflater->contents) {
        inflater->intact_size = 0;
        section_damage(section, 0, "there is no room to inflate the section",
                       "used what came before");
    }
    if (!inflater->point_interval || zlib_reader_can_restart())
        return;
    diag_trace(section->elf->diag, "%s: this ISA-L cannot use restart points", section->name);
    points_start_over(inflater);
    inflater->point_interval = 0;
    inflater->keeps_everything = true;
}

/* The first chunk of the range that lacks what is needed, or the range's end. */
static size_t first_lacking(const struct inflater *inflater, struct range chunks, enum need need)
{
    size_t chunk = chunks.start;
    while (chunk < chunks.end && chunk_has(inflater, chunk, need))
        chunk++;
    return chunk;
}

static struct range intact_chunks(const struct inflater *inflater, struct range bytes)
{
    const uint64_t end = MIN(bytes.end, inflater->intact_size);
    if (bytes.start >= end)
        return (struct range){0, 0};
    return (struct range){chunk_at(inflater, bytes.start), chunks_before(inflater, end)};
}

/* A request, in parts that each begin at a point or a landmark. */
struct request {
    struct inflater *inflater;
    range_array parts;
    enum need need;
    const struct cancel *cancel;
};

static void make_part(void *context, size_t number)
{
    const struct request *request = context;
    pthread_mutex_lock(&request->inflater->lock);
    passes_make(request->inflater, request->parts.items[number], request->need, request->cancel);
    pthread_mutex_unlock(&request->inflater->lock);
}

/* `share` is how many bytes a part should have where there are no points, or 0 for all. */
static size_t end_of_part(const struct inflater *inflater, struct range chunks, uint64_t share)
{
    const struct restart_point *next = points_before(inflater, chunks.start) + 1;
    size_t end = chunks.end;
    if (next <= array_last(&inflater->points))
        end = MIN(end, chunks_before(inflater, next->offset));
    const landmark_array *landmarks = &inflater->landmarks;
    const size_t passed = array_count_up_to(landmarks, chunk_start(inflater, chunks.start) + share);
    if (share && passed < landmarks->count &&
        landmarks->items[passed].offset + WORTH_AN_ENTRY / 2 < chunk_start(inflater, end))
        end = chunk_at(inflater, landmarks->items[passed].offset);
    return end;
}

/* Called with the lock. */
static void make_chunks(struct inflater *inflater, struct range chunks, enum need need,
                        const struct cancel *cancel)
{
    const uint64_t size = chunk_start(inflater, chunks.end - chunks.start);
    const size_t processors = size >= WORTH_THREADS ? processor_count() : 1;
    if (processors == 1 || !inflater->point_interval) {
        passes_make(inflater, chunks, need, cancel);
        return;
    }
    uint64_t share = 0;
    if (size >= WORTH_AN_ENTRY && entry_is_possible(inflater))
        share = MAX(size / processors, WORTH_AN_ENTRY);
    else if (chunks.end == chunk_count(inflater) && size > inflater->section->size / 2)
        shares_inflate(inflater, false, cancel);
    struct request request = {inflater, .need = need, .cancel = cancel};
    while ((chunks.start = first_lacking(inflater, chunks, need)) < chunks.end) {
        const size_t end = end_of_part(inflater, chunks, share);
        array_push(&request.parts, (struct range){chunks.start, end});
        chunks.start = end;
    }
    pthread_mutex_unlock(&inflater->lock);
    parallel_for(request.parts.count, make_part, &request);
    pthread_mutex_lock(&inflater->lock);
    array_deinit(&request.parts);
}

/* A second round follows a shortcut that proved wrong. */
static void make_range(struct inflater *inflater, struct range bytes, enum need need,
                       const struct cancel *cancel)
{
    lock_for_inflating(inflater);
    while (!is_cancelled(cancel)) {
        struct range chunks = intact_chunks(inflater, bytes);
        chunks.start = first_lacking(inflater, chunks, need);
        if (chunks.start == chunks.end)
            break;
        make_chunks(inflater, chunks, need, cancel);
    }
    pthread_mutex_unlock(&inflater->lock);
}

void inflater_advance(struct inflater *inflater, uint64_t offset, const struct cancel *cancel)
{
    make_range(inflater, (struct range){0, offset}, NEED_SUMS, cancel);
}

void inflater_reach(struct inflater *inflater, uint64_t offset, const struct cancel *cancel)
{
    if (!offset || !inflater->section->size)
        return;
    const uint64_t last = MIN(offset, inflater->section->size - 1);
    make_range(inflater, (struct range){last, last + 1}, NEED_SUMS, cancel);
}

void inflater_expect_unit_walk(struct inflater *inflater, const struct cancel *cancel)
{
    lock_for_inflating(inflater);
    shares_inflate(inflater, true, cancel);
    pthread_mutex_unlock(&inflater->lock);
}

void inflater_expect(struct inflater *inflater, struct range range)
{
    const struct range chunks = intact_chunks(inflater, range);
    for (size_t chunk = chunks.start; chunk < chunks.end; chunk++) {
        uint8_t unwanted = CHUNK_UNWANTED;
        atomic_compare_exchange_strong(&inflater->chunks[chunk].state, &unwanted, CHUNK_EXPECTED);
    }
}

void inflater_expect_little_else(struct inflater *inflater)
{
    inflater->has_sparse_readers = true;
}

struct span inflater_bytes(struct inflater *inflater, uint64_t offset, uint64_t size)
{
    const struct range bytes = {offset, offset + size}, chunks = intact_chunks(inflater, bytes);
    if (first_lacking(inflater, chunks, NEED_BYTES) < chunks.end) {
        inflater_expect(inflater, bytes);
        make_range(inflater, bytes, NEED_BYTES, NULL);
    }
    return span_slice((struct span){inflater->contents, inflater->intact_size}, offset, size);
}

uint64_t inflater_distance(struct inflater *inflater, uint64_t offset)
{
    const size_t chunk = chunk_at(inflater, MIN(offset, inflater->section->size));
    pthread_mutex_lock(&inflater->lock);
    const size_t start =
        inflater->chunks[chunk].is_summed ? chunk : passes_nearest_start(inflater, chunk);
    pthread_mutex_unlock(&inflater->lock);
    return chunk_start(inflater, chunk - start);
}

uint64_t inflater_work(const struct inflater *inflater)
{
    return inflater->work;
}
