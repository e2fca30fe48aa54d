#include "core/elf/inflater.h"

#include <isa-l/igzip_lib.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/elf/elf.h"

enum {
    CHUNK = 128 << 10,
    /* Inflated whole, so that the checksum is known before any byte is used: under 1 ms. */
    SMALL_SECTION = 512 << 10,
    KEEP_ALL_BELOW = 16 << 20,
    /* A checkpoint is 87 KB. Units are expected before they are read, so .debug_info seldom goes
     * back; strings and lists are read in no order. */
    CHUNKS_PER_INFO_CHECKPOINT = 32,
    CHUNKS_PER_CHECKPOINT = 8,
    /* What deflate can reach at all. Real sections stay under 30. */
    MAX_RATIO = 1032,
    ZLIB_HEADER_SIZE = 2,
};

enum chunk_state { CHUNK_UNWANTED, CHUNK_EXPECTED, CHUNK_PRESENT };

struct inflater {
    struct section *section;
    struct span stream;
    uint8_t *contents;
    _Atomic uint8_t *chunks;
    _Atomic uint64_t intact_size; /* lowered when the stream turns out to be damaged */
    size_t checkpoint_interval;   /* in chunks; 0 keeps everything */

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    bool busy; /* a thread is inflating the next chunk, without the lock */
    size_t next_chunk;
    uint64_t wake_at; /* the least offset that a thread waits for; 0 if none does */
    ARRAY(struct inflate_state *) checkpoints;

    /* The busy thread's. */
    struct inflate_state *zlib;
    ZSTD_DStream *zstd;
    size_t consumed, dropped;
    uint8_t *scratch;
    bool has_ended, has_wrong_checksum;

    pthread_mutex_t revisit_lock;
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
                                  .revisit_lock = PTHREAD_MUTEX_INITIALIZER};
    inflater->chunks = allocate_zeroed(section->size / CHUNK + 1, 1);
    if (section->compression == COMPRESSION_ZLIB && section->size >= KEEP_ALL_BELOW)
        inflater->checkpoint_interval =
            strstr(section->name, "_info") ? CHUNKS_PER_INFO_CHECKPOINT : CHUNKS_PER_CHECKPOINT;
    return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;
    if (inflater->contents)
        munmap(inflater->contents, inflater->section->size);
    array_each (checkpoint, &inflater->checkpoints)
        free(*checkpoint);
    array_deinit(&inflater->checkpoints);
    ZSTD_freeDStream(inflater->zstd);
    free(inflater->zlib);
    free(inflater->scratch);
    free((void *)inflater->chunks);
    free(inflater);
}

static bool start_decoder(struct inflater *inflater)
{
    inflater->contents = reserve_pages(inflater->section->size);
    if (!inflater->contents)
        return false;
    if (inflater->section->compression == COMPRESSION_ZSTD) {
        inflater->zstd = ZSTD_createDStream();
        return inflater->zstd;
    }
    inflater->zlib = reallocate(NULL, 1, sizeof *inflater->zlib);
    isal_inflate_init(inflater->zlib);
    inflater->zlib->crc_flag = ISAL_ZLIB_NO_HDR_VER;
    inflater->zlib->next_in = (uint8_t *)inflater->stream.data + ZLIB_HEADER_SIZE;
    inflater->scratch = reallocate(NULL, CHUNK, 1);
    return true;
}

static size_t chunk_size(const struct inflater *inflater, size_t chunk)
{
    return MIN(inflater->section->size - chunk * CHUNK, CHUNK);
}

/* Where a chunk that is kept goes. One call maps its pages faster than faults would. */
static uint8_t *chunk_home(const struct inflater *inflater, size_t chunk)
{
    uint8_t *home = inflater->contents + chunk * CHUNK;
    madvise(home, chunk_size(inflater, chunk), MADV_POPULATE_WRITE);
    return home;
}

static int run_zlib(const struct inflater *inflater, struct inflate_state *state, uint8_t *into,
                    size_t size)
{
    const size_t left = (size_t)(inflater->stream.data + inflater->stream.size - state->next_in);
    state->avail_in = (uint32_t)MIN(left, INT32_MAX);
    state->next_out = into;
    state->avail_out = (uint32_t)size;
    return isal_inflate(state);
}

static size_t decode_zlib(struct inflater *inflater, uint8_t *into, size_t size)
{
    struct inflate_state *state = inflater->zlib;
    const int result = run_zlib(inflater, state, into, size);
    inflater->consumed = (size_t)(state->next_in - inflater->stream.data);
    inflater->has_ended = result >= 0 && state->block_state == ISAL_BLOCK_FINISH;
    inflater->has_wrong_checksum = result == ISAL_INCORRECT_CHECKSUM;
    /* What came before an error in the same chunk may already be wrong. */
    return result < 0 ? 0 : size - state->avail_out;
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

static void drop_input(const struct inflater *inflater, size_t from, size_t to)
{
    if (inflater->section->elf->mapping.bytes.size)
        file_drop_pages(span_slice(inflater->stream, from, to - from));
}

static size_t decode_next(struct inflater *inflater, uint8_t *into, size_t size)
{
    const size_t made = (inflater->zstd ? decode_zstd : decode_zlib)(inflater, into, size);
    if (inflater->consumed - inflater->dropped >= 4 << 20) {
        drop_input(inflater, inflater->dropped, inflater->consumed);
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
    if (!inflater->has_ended && !inflater->has_wrong_checksum && decode_next(inflater, &excess, 1))
        inflater->has_ended = false;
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

static struct inflate_state *copy_state(const struct inflate_state *state)
{
    return memcpy(reallocate(NULL, 1, sizeof *state), state, sizeof *state);
}

/* Called with the lock, which it gives up while it works. */
static void inflate_next_chunk(struct inflater *inflater)
{
    const size_t chunk = inflater->next_chunk;
    const size_t size = is_small(inflater) ? inflater->section->size : chunk_size(inflater, chunk);
    const size_t interval = inflater->checkpoint_interval;
    if (chunk == 0 && !start_decoder(inflater)) {
        give_up(inflater, 0, "there is no room to inflate the section");
        return;
    }
    if (interval && chunk % interval == 0)
        array_push(&inflater->checkpoints, copy_state(inflater->zlib));
    const bool keep = !interval || inflater->chunks[chunk] == CHUNK_EXPECTED;

    inflater->busy = true;
    pthread_mutex_unlock(&inflater->lock);
    const size_t made =
        decode_next(inflater, keep ? chunk_home(inflater, chunk) : inflater->scratch, size);
    if (chunk * CHUNK + made == inflater->section->size)
        finish_stream(inflater);
    pthread_mutex_lock(&inflater->lock);
    inflater->busy = false;

    judge_chunk(inflater, chunk * CHUNK + made, made < size);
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
static void prepare_homes(struct inflater *inflater, uint64_t end)
{
    const size_t first = inflater->next_chunk + 1;
    pthread_mutex_unlock(&inflater->lock);
    for (size_t chunk = first; chunk * CHUNK < end; chunk++)
        if (inflater->chunks[chunk] == CHUNK_EXPECTED)
            chunk_home(inflater, chunk);
    pthread_mutex_lock(&inflater->lock);
}

void inflater_advance(struct inflater *inflater, uint64_t offset)
{
    pthread_mutex_lock(&inflater->lock);
    bool is_prepared = false;
    while (inflater->next_chunk * CHUNK < MIN(offset, inflater->intact_size)) {
        if (!inflater->busy) {
            inflate_next_chunk(inflater);
            if (inflater->wake_at && inflater->wake_at <= inflater->next_chunk * CHUNK)
                wake_waiters(inflater);
        } else if (!is_prepared) {
            prepare_homes(inflater, MIN(offset, inflater->intact_size));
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
}

void inflater_expect(struct inflater *inflater, struct range range)
{
    const uint64_t end = MIN(range.end, inflater->section->size);
    for (size_t chunk = range.start / CHUNK; range.start < end && chunk * CHUNK < end; chunk++) {
        uint8_t unwanted = CHUNK_UNWANTED;
        atomic_compare_exchange_strong(&inflater->chunks[chunk], &unwanted, CHUNK_EXPECTED);
    }
}

/* Inflates again from the checkpoint before `first`, keeping the expected chunks up to `last`. */
static void revisit(struct inflater *inflater, size_t first, size_t last)
{
    const size_t checkpoint = first / inflater->checkpoint_interval;
    pthread_mutex_lock(&inflater->lock);
    AUTO_FREE struct inflate_state *state = copy_state(inflater->checkpoints.items[checkpoint]);
    pthread_mutex_unlock(&inflater->lock);

    state->crc_flag = ISAL_DEFLATE; /* the first pass has summed these bytes */
    AUTO_FREE uint8_t *scratch = reallocate(NULL, CHUNK, 1);
    const size_t from = (size_t)(state->next_in - inflater->stream.data);
    for (size_t chunk = checkpoint * inflater->checkpoint_interval; chunk <= last; chunk++) {
        const bool keep = inflater->chunks[chunk] == CHUNK_EXPECTED;
        run_zlib(inflater, state, keep ? chunk_home(inflater, chunk) : scratch,
                 chunk_size(inflater, chunk));
        if (keep)
            inflater->chunks[chunk] = CHUNK_PRESENT;
    }
    drop_input(inflater, from, (size_t)(state->next_in - inflater->stream.data));
}

/* The first chunk of the range that is not there, or SIZE_MAX. */
static size_t first_missing(const struct inflater *inflater, uint64_t offset, uint64_t end)
{
    for (size_t chunk = offset / CHUNK; offset < end && chunk * CHUNK < end; chunk++)
        if (inflater->chunks[chunk] != CHUNK_PRESENT)
            return chunk;
    return SIZE_MAX;
}

static void fetch(struct inflater *inflater, uint64_t offset, uint64_t end)
{
    inflater_expect(inflater, (struct range){offset, end});
    inflater_advance(inflater, end);
    end = MIN(end, inflater->intact_size);
    pthread_mutex_lock(&inflater->revisit_lock);
    const size_t first = first_missing(inflater, offset, end);
    if (first != SIZE_MAX)
        revisit(inflater, first, (end - 1) / CHUNK);
    pthread_mutex_unlock(&inflater->revisit_lock);
}

struct span inflater_bytes(struct inflater *inflater, uint64_t offset, uint64_t size)
{
    if (first_missing(inflater, offset, offset + size) != SIZE_MAX)
        fetch(inflater, offset, offset + size);
    return span_slice((struct span){inflater->contents, inflater->intact_size}, offset, size);
}

uint64_t inflater_progress(struct inflater *inflater)
{
    pthread_mutex_lock(&inflater->lock);
    const uint64_t progress = MIN(inflater->next_chunk * CHUNK, inflater->intact_size);
    pthread_mutex_unlock(&inflater->lock);
    return progress;
}
