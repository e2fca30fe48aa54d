#include "core/elf/inflater.h"

#include <sys/mman.h>
#include <zstd_errors.h>

#include "core/elf/elf.h"
#include "core/elf/inflater_state.h"

enum {
    /* Inflated whole, so that the checksum is known before any byte is used: under 1 ms. */
    SMALL_SECTION = 512 << 10,
    KEEP_ALL_BELOW = 16 << 20,
    /* A point takes 32 KB. Units are large and read whole; strings and lists are small, and read in
     * no order. */
    INFO_POINT_INTERVAL = 1 << 20,
    POINT_INTERVAL = 512 << 10,
    SMALLEST_WITH_POINTS = 2 << 20,
    /* Progress is shown beyond this. A caller that takes shorter steps shows its own. */
    LONG_ADVANCE = 16 << 20,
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
    *inflater = (struct inflater){.section = section,
                                  .stream = stream,
                                  .intact_size = section->size,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .advanced = PTHREAD_COND_INITIALIZER,
                                  .piece_done = PTHREAD_COND_INITIALIZER};
    inflater->chunks = allocate_zeroed(section->size / CHUNK + 1, 1);
    const bool holds_units = strstr(section->name, "_info");
    if (section->compression == COMPRESSION_ZLIB && section->size >= SMALLEST_WITH_POINTS)
        inflater->point_interval = holds_units ? INFO_POINT_INTERVAL : POINT_INTERVAL;
    inflater->keeps_everything = !inflater->point_interval || section->size < KEEP_ALL_BELOW;
    /* Strings are read in no order, and one's neighbours are often next. */
    inflater->keeps_whole_pieces = strstr(section->name, "_str");
    return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;
    if (inflater->contents)
        munmap(inflater->contents, inflater->section->size);
    pieces_start_over(inflater);
    array_deinit(&inflater->pieces);
    ZSTD_freeDStream(inflater->zstd);
    free(inflater->scratch);
    free((void *)inflater->chunks);
    free(inflater);
}

/* No checksum follows the last stored point, so it is reached through the piece before it. */
static bool open_at_last_piece(struct inflater *inflater)
{
    struct zlib_reader *reader = &inflater->zlib;
    const struct piece *last = array_last(&inflater->pieces), *from = last - (last->start > 0);
    inflater->dropped = from->point.bit / 8;
    if (!zlib_reader_open(reader, inflater->stream, &from->point, from->start))
        return false;
    while (reader->offset < last->start)
        if (zlib_read(reader, inflater->scratch, CHUNK) < CHUNK)
            return false;
    zlib_reader_seek_points(reader, inflater->point_interval);
    return reader->adler == last->point.adler;
}

static bool start_decoder(struct inflater *inflater)
{
    if (!inflater->contents)
        inflater->contents = reserve_pages(inflater->section->size);
    if (!inflater->contents)
        return false;
    if (inflater->section->compression == COMPRESSION_ZSTD) {
        inflater->zstd = ZSTD_createDStream();
        return inflater->zstd;
    }
    inflater->scratch = inflater->scratch ?: reallocate(NULL, CHUNK, 1);
    if (!inflater->pieces.count)
        pieces_add(inflater, STREAM_START);
    const bool is_open = open_at_last_piece(inflater);
    if (!is_open)
        zlib_reader_close(&inflater->zlib);
    return is_open;
}

/* One call maps its pages faster than faults would. */
uint8_t *inflater_chunk_home(const struct inflater *inflater, size_t chunk)
{
    uint8_t *home = inflater->contents + chunk * CHUNK;
    madvise(home, chunk_size(inflater, chunk), MADV_POPULATE_WRITE);
    return home;
}

static size_t decode_zlib(struct inflater *inflater, uint8_t *into, size_t size)
{
    struct zlib_reader *reader = &inflater->zlib;
    const size_t made = zlib_read(reader, into, size);
    uint32_t trailer;
    inflater->consumed = zlib_reader_consumed(reader);
    inflater->has_ended = reader->has_ended && zlib_reader_trailer(reader, &trailer);
    inflater->has_wrong_checksum = inflater->has_ended && trailer != reader->adler;
    return inflater->has_wrong_checksum ? 0 : made;
}

static size_t decode_zstd(struct inflater *inflater, uint8_t *into, size_t size)
{
    ZSTD_inBuffer in = {inflater->stream.data, inflater->stream.size, inflater->consumed};
    ZSTD_outBuffer out = {.size = size};
    out.dst = into;
    for (size_t before = SIZE_MAX; out.pos < size && in.pos + out.pos != before;) {
        before = in.pos + out.pos;
        const size_t result = ZSTD_decompressStream(inflater->zstd, &out, &in);
        inflater->has_ended = !result;
        inflater->has_wrong_checksum = ZSTD_getErrorCode(result) == ZSTD_error_checksum_wrong;
        if (ZSTD_isError(result) || (!result && in.pos == in.size))
            break;
    }
    inflater->consumed = in.pos;
    return out.pos;
}

void inflater_drop_input(const struct inflater *inflater, size_t from, size_t to)
{
    if (inflater->section->elf->mapping.bytes.size)
        file_drop_pages(span_slice(inflater->stream, from, to - from));
}

static size_t decode_next(struct inflater *inflater, uint8_t *into, size_t size)
{
    const size_t made = (inflater->zstd ? decode_zstd : decode_zlib)(inflater, into, size);
    if (inflater->consumed - inflater->dropped >= 4 << 20) {
        inflater_drop_input(inflater, inflater->dropped, inflater->consumed);
        inflater->dropped = inflater->consumed;
    }
    return made;
}

static void give_up(struct inflater *inflater, uint64_t at, const char *problem)
{
    inflater->intact_size = at;
    section_damage(inflater->section, at, problem, "used what came before");
}

static bool is_small(const struct inflater *inflater)
{
    return inflater->section->size <= SMALL_SECTION;
}

/* After the section's last byte: reads on to the checksum, which must come next. */
static void finish_stream(struct inflater *inflater)
{
    uint8_t excess;
    const uint32_t adler = inflater->zlib.adler;
    if (!inflater->has_ended && !inflater->has_wrong_checksum && decode_next(inflater, &excess, 1))
        inflater->has_ended = false;
    inflater->zlib.adler = adler;
}

/* Bytes that were handed out cannot be taken back, only called into doubt. */
static void judge_chunk(struct inflater *inflater, uint64_t end, bool is_short)
{
    const struct section *section = inflater->section;
    const bool is_cut = section->stored.size < section->declared_size;
    const bool fails_check =
        inflater->has_wrong_checksum || (end == section->size && !inflater->has_ended && !is_cut);
    if (!fails_check && !is_short)
        return;
    if (fails_check) {
        inflater->intact_size = is_small(inflater) ? 0 : end;
        section_damage(section, 0, "the compressed section does not match its checksum",
                       inflater->intact_size ? "what was read from it may be wrong"
                                             : "skipped the section");
    } else {
        /* A stream may break long after the byte that was changed. */
        give_up(inflater, end, "the compressed stream is damaged");
    }
    if (inflater->intact_size && !is_cut)
        section->elf->diag->has_doubt = true;
}

/* After a chunk that was made whole or in part: notes the sum so far, and any point in it. */
static void record_point(struct inflater *inflater, uint64_t end)
{
    struct restart_point *found = &inflater->zlib.found;
    uint32_t *earlier = inflater->earlier_adlers;
    memmove(earlier + 1, earlier, (EARLIER_SUMS - 1) * sizeof *earlier);
    earlier[0] = inflater->adler;
    memcpy(found->earlier_adlers, earlier, sizeof found->earlier_adlers);
    found->adler = inflater->adler = inflater->zlib.adler;
    if (found->window && roundup(found->offset, CHUNK) == end && end < inflater->intact_size) {
        pieces_add(inflater, *found);
        *found = (struct restart_point){0};
    }
}

/* Called with the lock, which it gives up while it works. */
static void inflate_next_chunk(struct inflater *inflater)
{
    const size_t chunk = inflater->next_chunk;
    const size_t size = is_small(inflater) ? inflater->section->size : chunk_size(inflater, chunk);
    if (!inflater->zstd && !inflater->zlib.state && !start_decoder(inflater)) {
        if (inflater->stored_count)
            pieces_distrust_stored(inflater);
        else
            give_up(inflater, 0, "there is no room to inflate the section");
        return;
    }
    const uint8_t state = inflater->chunks[chunk];
    const bool keep =
        state == CHUNK_EXPECTED || (state == CHUNK_UNWANTED && inflater->keeps_everything);

    inflater->busy = true;
    pthread_mutex_unlock(&inflater->lock);
    const size_t made = decode_next(
        inflater, keep ? inflater_chunk_home(inflater, chunk) : inflater->scratch, size);
    const uint64_t end = chunk * CHUNK + made;
    if (end == inflater->section->size)
        finish_stream(inflater);
    pthread_mutex_lock(&inflater->lock);
    inflater->inflated_size += made;

    /* Only a pass from the start can tell a damaged stream from a wrong point. */
    const bool has_failed = made < size || inflater->has_wrong_checksum ||
                            (end == inflater->section->size && !inflater->has_ended);
    if (has_failed && inflater->stored_count) {
        while (inflater->busy_pieces)
            pthread_cond_wait(&inflater->piece_done, &inflater->lock);
        inflater->busy = false;
        pieces_distrust_stored(inflater);
        return;
    }
    inflater->busy = false;
    judge_chunk(inflater, end, made < size);
    if (made && !inflater->zstd)
        record_point(inflater, end);
    for (; inflater->next_chunk * CHUNK < chunk * CHUNK + size; inflater->next_chunk++)
        if (keep)
            inflater->chunks[inflater->next_chunk] = CHUNK_PRESENT;
}

static void wake_waiters(struct inflater *inflater)
{
    inflater->wake_at = 0;
    pthread_cond_broadcast(&inflater->advanced);
}

/* A thread that must wait maps the pages that the busy one will fill. It gives up the lock. */
static void prepare_homes(struct inflater *inflater, uint64_t end, const struct cancel *cancel)
{
    const size_t first = inflater->next_chunk + 1;
    pthread_mutex_unlock(&inflater->lock);
    for (size_t chunk = first; chunk * CHUNK < end && !is_cancelled(cancel); chunk++)
        if (inflater->chunks[chunk] == CHUNK_EXPECTED)
            inflater_chunk_home(inflater, chunk);
    pthread_mutex_lock(&inflater->lock);
}

/* Called with the lock, before anything is inflated. */
static void try_restarting(struct inflater *inflater)
{
    inflater->has_tried_restarting = true;
    if (zlib_reader_can_restart())
        return;
    diag_trace(inflater->section->elf->diag, "%s: this ISA-L cannot use restart points",
               inflater->section->name);
    pieces_start_over(inflater);
    inflater->point_interval = 0;
    inflater->keeps_everything = true;
}

void inflater_advance(struct inflater *inflater, uint64_t offset, const struct cancel *cancel)
{
    const struct elf_file *elf = inflater->section->elf;
    pthread_mutex_lock(&inflater->lock);
    if (inflater->point_interval && !inflater->has_tried_restarting)
        try_restarting(inflater);
    bool is_prepared = false;
    uint64_t own_work = 0;
    while (inflater->next_chunk * CHUNK < MIN(offset, inflater->intact_size) &&
           !is_cancelled(cancel)) {
        if (!inflater->busy) {
            inflate_next_chunk(inflater);
            own_work += CHUNK;
            if (own_work > LONG_ADVANCE)
                diag_progress(elf->diag, elf->path, MIN(inflater->next_chunk * CHUNK, offset),
                              offset);
            if (inflater->wake_at && inflater->wake_at <= inflater->next_chunk * CHUNK)
                wake_waiters(inflater);
        } else if (!is_prepared) {
            prepare_homes(inflater, MIN(offset, inflater->intact_size), cancel);
            is_prepared = true;
        } else {
            inflater->wake_at = MIN(inflater->wake_at ?: offset, offset);
            pthread_cond_wait(&inflater->advanced, &inflater->lock);
        }
    }
    /* One of those that wait for more must take over. */
    if (!inflater->busy)
        wake_waiters(inflater);
    pthread_mutex_unlock(&inflater->lock);
    if (own_work > LONG_ADVANCE)
        diag_progress(elf->diag, NULL, 0, 0);
}

void inflater_expect(struct inflater *inflater, struct range range)
{
    const uint64_t end = MIN(range.end, inflater->section->size);
    for (size_t chunk = range.start / CHUNK; range.start < end && chunk * CHUNK < end; chunk++) {
        uint8_t unwanted = CHUNK_UNWANTED;
        atomic_compare_exchange_strong(&inflater->chunks[chunk], &unwanted, CHUNK_EXPECTED);
    }
}

size_t inflater_first_missing(const struct inflater *inflater, uint64_t offset, uint64_t end)
{
    for (size_t chunk = offset / CHUNK; offset < end && chunk * CHUNK < end; chunk++)
        if (inflater->chunks[chunk] != CHUNK_PRESENT)
            return chunk;
    return SIZE_MAX;
}

static bool is_present(const struct inflater *inflater, uint64_t offset, uint64_t end)
{
    return inflater_first_missing(inflater, offset, MIN(end, inflater->intact_size)) == SIZE_MAX;
}

struct span inflater_bytes(struct inflater *inflater, uint64_t offset, uint64_t size)
{
    const uint64_t end = offset + size;
    /* A second round follows a stored point that proved wrong. */
    while (!is_present(inflater, offset, end)) {
        inflater_expect(inflater, (struct range){offset, end});
        inflater_advance(inflater, end, NULL);
        pieces_inflate(inflater, (struct range){offset, MIN(end, inflater->intact_size)});
    }
    return span_slice((struct span){inflater->contents, inflater->intact_size}, offset, size);
}

uint64_t inflater_progress(struct inflater *inflater)
{
    pthread_mutex_lock(&inflater->lock);
    const uint64_t progress = MIN(inflater->next_chunk * CHUNK, inflater->intact_size);
    pthread_mutex_unlock(&inflater->lock);
    return progress;
}

uint64_t inflater_work(const struct inflater *inflater)
{
    return inflater->inflated_size;
}
