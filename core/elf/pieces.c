/* Going back in a zlib section: its restart points, and inflating the piece that follows one. */
#include <stdlib.h>

#include "core/base/parallel.h"
#include "core/elf/elf.h"
#include "core/elf/inflater_state.h"

/* Starting a thread costs about as much as inflating 100 KB. */
enum { WORTH_THREADS = 1 << 20 };

void pieces_add(struct inflater *inflater, struct restart_point point)
{
    array_push(&inflater->pieces, (struct piece){roundup(point.offset, CHUNK), .point = point});
}

void pieces_start_over(struct inflater *inflater)
{
    for (size_t i = inflater->stored_count + 1; i < inflater->pieces.count; i++)
        free((void *)inflater->pieces.items[i].point.window);
    inflater->pieces.count = inflater->stored_count = 0;
    inflater->next_chunk = inflater->dropped = 0;
    inflater->has_ended = inflater->has_wrong_checksum = false;
    zlib_reader_close(&inflater->zlib);
}

void pieces_distrust_stored(struct inflater *inflater)
{
    inflater->has_bad_point = true;
    while (inflater->stored_count && (inflater->busy || inflater->busy_pieces)) {
        inflater->wake_at = 1;
        pthread_cond_wait(inflater->busy ? &inflater->advanced : &inflater->piece_done,
                          &inflater->lock);
    }
    if (inflater->stored_count)
        pieces_start_over(inflater);
}

/* A piece as it was when a thread took it. */
struct visit {
    struct piece piece;
    uint64_t end;
    uint32_t adler_at_end;
    bool is_stored;
};

/* Leaves out the chunks at a piece's end that nobody expects, as far as their sums are known. */
static struct visit shortened(const struct inflater *inflater, struct visit visit,
                              const struct restart_point *next)
{
    if (visit.piece.was_visited || inflater->keeps_whole_pieces)
        return visit;
    for (size_t i = 0; i < EARLIER_SUMS && visit.end - visit.piece.start > CHUNK &&
                       inflater->chunks[visit.end / CHUNK - 1] != CHUNK_EXPECTED;
         i++) {
        visit.end -= CHUNK;
        visit.adler_at_end = next->earlier_adlers[i];
    }
    return visit;
}

static struct visit plan_visit(const struct inflater *inflater, size_t number)
{
    const struct piece *piece = &inflater->pieces.items[number];
    const bool is_stored = inflater->stored_count && number <= inflater->stored_count;
    if (number + 1 < inflater->pieces.count)
        return shortened(inflater,
                         (struct visit){*piece, piece[1].start, piece[1].point.adler, is_stored},
                         &piece[1].point);
    return (struct visit){*piece, MIN(inflater->next_chunk * CHUNK, inflater->intact_size),
                          inflater->adler, is_stored};
}

/* A piece that is wanted for a second time is kept whole, so that none is inflated thrice. Its
 * chunks count as present only once its checksum has been compared. */
static bool inflate_piece(struct inflater *inflater, const struct visit *visit)
{
    const struct piece *piece = &visit->piece;
    CLEANUP(zlib_reader_close) struct zlib_reader reader;
    if (!zlib_reader_open(&reader, inflater->stream, &piece->point, piece->start))
        return false;
    AUTO_FREE uint8_t *scratch = reallocate(NULL, CHUNK, 1);
    const bool keeps_all = piece->was_visited || inflater->keeps_whole_pieces;
    u64_array kept = {0};
    bool is_sound = true;
    for (size_t chunk = piece->start / CHUNK; is_sound && chunk * CHUNK < visit->end; chunk++) {
        const uint8_t state = inflater->chunks[chunk];
        const bool keep = state == CHUNK_EXPECTED || (state == CHUNK_UNWANTED && keeps_all);
        const size_t size = MIN(visit->end - chunk * CHUNK, CHUNK);
        is_sound =
            zlib_read(&reader, keep ? inflater_chunk_home(inflater, chunk) : scratch, size) == size;
        if (keep)
            array_push(&kept, chunk);
    }
    is_sound &= reader.adler == visit->adler_at_end;
    for (size_t i = 0; is_sound && i < kept.count; i++)
        inflater->chunks[kept.items[i]] = CHUNK_PRESENT;
    array_deinit(&kept);
    if (is_sound)
        inflater_drop_input(inflater, piece->point.bit / 8, zlib_reader_consumed(&reader));
    return is_sound;
}

/* Called with the lock. A stored point may be at fault, and the forward pass will tell. One of our
 * own fails only if the file has changed under us. */
static void reject_piece(struct inflater *inflater, const struct visit *visit)
{
    if (!visit->is_stored) {
        inflater->intact_size = MIN(inflater->intact_size, visit->piece.start);
        section_damage(inflater->section, visit->piece.start,
                       "the compressed stream changed while it was read", "used what came before");
        return;
    }
    pieces_distrust_stored(inflater);
}

struct fetch {
    struct inflater *inflater;
    u64_array parts; /* where the range starts in each piece that is needed */
    uint64_t end;
};

static void inflate_part(void *context, size_t part)
{
    const struct fetch *fetch = context;
    struct inflater *inflater = fetch->inflater;
    const uint64_t offset = fetch->parts.items[part];
    pthread_mutex_lock(&inflater->lock);
    while (offset < MIN(inflater->next_chunk * CHUNK, inflater->intact_size)) {
        const size_t number = array_count_up_to(&inflater->pieces, offset) - 1;
        const struct visit visit = plan_visit(inflater, number);
        if (inflater_first_missing(inflater, offset, MIN(fetch->end, visit.end)) == SIZE_MAX)
            break;
        if (visit.piece.is_busy) {
            pthread_cond_wait(&inflater->piece_done, &inflater->lock);
            continue;
        }
        inflater->pieces.items[number].is_busy = inflater->pieces.items[number].was_visited = true;
        inflater->busy_pieces++;
        pthread_mutex_unlock(&inflater->lock);
        const bool is_sound = inflate_piece(inflater, &visit);
        pthread_mutex_lock(&inflater->lock);
        inflater->pieces.items[number].is_busy = false;
        inflater->busy_pieces--;
        inflater->inflated_size += visit.is_stored ? visit.end - visit.piece.start : 0;
        pthread_cond_broadcast(&inflater->piece_done);
        if (!is_sound)
            reject_piece(inflater, &visit);
    }
    pthread_mutex_unlock(&inflater->lock);
}

void pieces_inflate(struct inflater *inflater, struct range range)
{
    struct fetch fetch = {inflater, .end = range.end};
    pthread_mutex_lock(&inflater->lock);
    for (uint64_t at = range.start; inflater->pieces.count;) {
        const size_t missing = inflater_first_missing(inflater, at, range.end);
        if (missing == SIZE_MAX)
            break;
        array_push(&fetch.parts, missing * CHUNK);
        const size_t next = array_count_up_to(&inflater->pieces, missing * CHUNK);
        at = next < inflater->pieces.count ? inflater->pieces.items[next].start : range.end;
    }
    pthread_mutex_unlock(&inflater->lock);
    if (fetch.parts.count * inflater->point_interval >= WORTH_THREADS)
        parallel_for(fetch.parts.count, inflate_part, &fetch);
    else
        for (size_t i = 0; i < fetch.parts.count; i++)
            inflate_part(&fetch, i);
    array_deinit(&fetch.parts);
}

static bool are_in_order(const struct inflater *inflater, const restart_point_array *points)
{
    uint64_t start = 0;
    array_each (point, points) {
        if (point->offset <= start || point->offset >= inflater->section->size)
            return false;
        start = roundup(point->offset, CHUNK);
    }
    return start < inflater->section->size;
}

void inflater_adopt_points(struct inflater *inflater, const restart_point_array *points)
{
    if (!inflater->point_interval || !points->count || !are_in_order(inflater, points))
        return;
    pthread_mutex_lock(&inflater->lock);
    const bool is_new = !inflater->contents;
    if (is_new)
        inflater->contents = reserve_pages(inflater->section->size);
    if (is_new && inflater->contents) {
        pieces_add(inflater, STREAM_START);
        array_each (point, points)
            pieces_add(inflater, *point);
        inflater->stored_count = points->count;
        inflater->next_chunk = array_last(&inflater->pieces)->start / CHUNK;
        inflater->adler = array_last(points)->adler;
    }
    pthread_mutex_unlock(&inflater->lock);
}

bool inflater_has_points(const struct inflater *inflater)
{
    return inflater->point_interval;
}

bool inflater_points(const struct inflater *inflater, restart_point_array *out)
{
    for (size_t i = 1; i < inflater->pieces.count; i++)
        array_push(out, inflater->pieces.items[i].point);
    return !inflater->stored_count && inflater->has_ended && !inflater->has_wrong_checksum;
}

bool inflater_take_bad_point(struct inflater *inflater)
{
    const bool had_one = inflater->has_bad_point;
    inflater->has_bad_point = false;
    return had_one;
}
