/* Making chunks: which pass makes one, and what is checked before it counts. */
#include <zstd_errors.h>

#include "core/elf/adler.h"
#include "core/elf/elf.h"
#include "core/elf/inflater_state.h"

enum {
    /* Each holds 250 KB, and saves at most the way from a point. */
    MOST_IDLE_PASSES = 4,
    /* Progress is shown beyond this. A caller that takes shorter steps shows its own. */
    LONG_WAY = 16 << 20,
    INPUT_HELD = 2 << 20,
};

static struct pass *add_pass(struct inflater *inflater, size_t chunk)
{
    size_t idle = 0;
    for (size_t i = inflater->passes.count; i--;)
        if (!inflater->passes.items[i]->is_busy && ++idle > MOST_IDLE_PASSES)
            passes_remove(inflater, inflater->passes.items[i]);
    struct pass *pass = allocate_zeroed(1, sizeof *pass);
    *pass = (struct pass){chunk, .wake_at = SIZE_MAX};
    array_push(&inflater->passes, pass);
    return pass;
}

struct pass *passes_reserve(struct inflater *inflater, size_t chunk)
{
    struct pass *pass = add_pass(inflater, chunk);
    pass->is_busy = true;
    return pass;
}

void passes_remove(struct inflater *inflater, struct pass *pass)
{
    size_t kept = 0;
    array_each (other, &inflater->passes)
        if (*other != pass)
            inflater->passes.items[kept++] = *other;
    inflater->passes.count = kept;
    if (inflater->point_interval)
        inflater_drop_input(inflater, pass->dropped, pass->consumed);
    zlib_reader_close(&pass->zlib);
    ZSTD_freeDStream(pass->zstd);
    free(pass->scratch);
    free(pass);
    pthread_cond_broadcast(&inflater->changed);
}

/* NULL if a point is nearer than any pass. */
static struct pass *nearest_pass(const struct inflater *inflater, size_t chunk)
{
    struct pass *nearest = NULL;
    size_t start = chunks_before(inflater, points_before(inflater, chunk)->offset);
    array_each (each, &inflater->passes) {
        struct pass *pass = *each;
        if (pass->chunk > chunk || pass->chunk < start ||
            (pass->chunk == start && nearest && nearest->is_busy))
            continue;
        nearest = pass;
        start = pass->chunk;
    }
    return nearest;
}

size_t passes_nearest_start(const struct inflater *inflater, size_t chunk)
{
    const struct pass *pass = nearest_pass(inflater, chunk);
    return pass ? pass->chunk : chunks_before(inflater, points_before(inflater, chunk)->offset);
}

/* What came of decoding one chunk. */
struct outcome {
    size_t wanted, made;
    uint32_t sum;
    bool is_kept;
    bool differs;   /* from what was handed out */
    bool has_ended; /* the stream has, with its checksum if it has one */
    bool has_wrong_checksum;
    uint32_t trailer;
};

static size_t decode_zlib(const struct inflater *inflater, struct pass *pass, uint8_t *into,
                          size_t size, struct outcome *outcome)
{
    struct zlib_reader *reader = &pass->zlib;
    if (!reader->state) {
        if (!zlib_reader_open(reader, inflater->stream, &pass->origin,
                              chunk_start(inflater, pass->chunk)))
            return 0;
        zlib_reader_seek_points(reader, inflater->point_interval);
        pass->dropped = pass->origin.bit / 8;
    }
    const size_t made = zlib_read(reader, into, size);
    pass->consumed = zlib_reader_consumed(reader);
    outcome->has_ended = reader->has_ended && zlib_reader_trailer(reader, &outcome->trailer);
    return made;
}

static size_t decode_zstd(const struct inflater *inflater, struct pass *pass, uint8_t *into,
                          size_t size, struct outcome *outcome)
{
    pass->zstd = pass->zstd ?: ZSTD_createDStream();
    if (!pass->zstd)
        memory_failed();
    ZSTD_inBuffer in = {inflater->stream.data, inflater->stream.size, pass->consumed};
    ZSTD_outBuffer out = {.size = size};
    out.dst = into;
    for (size_t before = SIZE_MAX; out.pos < size && in.pos + out.pos != before;) {
        before = in.pos + out.pos;
        const size_t result = ZSTD_decompressStream(pass->zstd, &out, &in);
        outcome->has_ended = !result;
        outcome->has_wrong_checksum = ZSTD_getErrorCode(result) == ZSTD_error_checksum_wrong;
        if (ZSTD_isError(result) || (!result && in.pos == in.size))
            break;
    }
    pass->consumed = in.pos;
    return out.pos;
}

/* Runs without the lock. */
static void decode_chunk(struct inflater *inflater, struct pass *pass, bool was_handed_out,
                         struct outcome *outcome)
{
    const bool is_zlib = inflater->section->compression == COMPRESSION_ZLIB;
    __auto_type const decode = is_zlib ? decode_zlib : decode_zstd;
    const uint64_t start = chunk_start(inflater, pass->chunk);
    if (!outcome->is_kept && !pass->scratch)
        pass->scratch = reallocate(NULL, chunk_start(inflater, 1), 1);
    uint8_t *into = outcome->is_kept ? inflater_chunk_home(inflater, pass->chunk, outcome->wanted)
                                     : pass->scratch;
    outcome->made = decode(inflater, pass, into, outcome->wanted, outcome);
    outcome->sum = is_zlib ? adler_of((struct span){into, outcome->made}) : 0;
    outcome->differs =
        was_handed_out && memcmp(into, inflater->contents + start, outcome->made) != 0;
    inflater->work += outcome->made;

    /* The checksum must come right after the section's last byte. */
    uint8_t excess;
    if (start + outcome->made == inflater->section->size && !outcome->has_ended &&
        !outcome->has_wrong_checksum && decode(inflater, pass, &excess, 1, outcome))
        outcome->has_ended = false;
    if (pass->consumed >= pass->dropped + INPUT_HELD) {
        inflater_drop_input(inflater, pass->dropped, pass->consumed);
        pass->dropped = pass->consumed;
    }
}

/* The Adler-32 of the contents before `end`, from those of its chunks. */
static uint32_t adler_before(const struct inflater *inflater, uint64_t end)
{
    uint64_t low = ADLER_OF_NOTHING, high = 0;
    for (size_t chunk = 0; chunk < chunks_before(inflater, end); chunk++) {
        const uint64_t size = MIN(end - chunk_start(inflater, chunk), chunk_start(inflater, 1));
        const uint64_t earlier_bytes = low + ADLER_MODULUS - 1;
        const uint32_t sum = inflater->chunks[chunk].sum;
        high = (high + (sum >> 16) + size * earlier_bytes) % ADLER_MODULUS;
        low = (earlier_bytes + (sum & UINT16_MAX)) % ADLER_MODULUS;
    }
    return (uint32_t)(high << 16 | low);
}

static bool is_cut(const struct inflater *inflater)
{
    return inflater->section->stored.size < inflater->section->declared_size;
}

/* Bytes that were handed out cannot be taken back, only called into doubt. */
static void report_wrong_checksum(struct inflater *inflater, uint64_t end)
{
    inflater->intact_size = chunk_count(inflater) == 1 ? 0 : end;
    section_damage(inflater->section, 0, "the compressed section does not match its checksum",
                   inflater->intact_size ? "what was read from it may be wrong"
                                         : "skipped the section");
    if (inflater->intact_size && !is_cut(inflater))
        inflater->section->elf->diag->has_doubt = true;
}

/* A stream may break long after the byte that was changed. */
static void report_break(struct inflater *inflater, uint64_t end, const char *problem)
{
    inflater->intact_size = MIN(inflater->intact_size, end);
    section_damage(inflater->section, end, problem, "used what came before");
    if (end && !is_cut(inflater))
        inflater->section->elf->diag->has_doubt = true;
}

enum verdict { SOUND, FAILED, FAILED_AS_A_WHOLE };

/* Notes a chunk's sum or compares it, and compares the stream's when all are known. Damage is
 * reported only if no shortcut can be at fault. */
static enum verdict judge(struct inflater *inflater, size_t chunk, const struct outcome *outcome)
{
    struct chunk *known = &inflater->chunks[chunk];
    const uint64_t start = chunk_start(inflater, chunk), end = start + outcome->made;
    const bool is_short = outcome->made < outcome->wanted;
    const bool lacks_end = end == inflater->section->size && !outcome->has_ended;
    const bool has_changed = known->is_summed && (is_short || outcome->sum != known->sum);
    if (inflater->has_shortcuts && (has_changed || is_short || lacks_end))
        return FAILED;
    if (has_changed || outcome->differs) {
        report_break(inflater, start, "the compressed stream changed while it was read");
        inflater->section->elf->diag->has_doubt = true;
        return FAILED;
    }
    if (known->is_summed)
        return SOUND;
    known->is_summed = true;
    known->sum = outcome->sum;
    inflater->summed_count++;

    if (outcome->has_ended && inflater->section->compression == COMPRESSION_ZLIB) {
        inflater->has_trailer = true;
        inflater->trailer = outcome->trailer;
    }
    const bool has_all_sums = is_short || inflater->summed_count == chunk_count(inflater);
    const uint64_t size = is_short ? end : inflater->section->size;
    const bool is_compared = inflater->has_trailer && has_all_sums;
    inflater->is_checked = is_compared && adler_before(inflater, size) == inflater->trailer;
    if (outcome->has_wrong_checksum || (is_compared && !inflater->is_checked) ||
        (lacks_end && !is_cut(inflater))) {
        if (inflater->has_shortcuts)
            return FAILED_AS_A_WHOLE;
        report_wrong_checksum(inflater, size);
    } else if (is_short) {
        report_break(inflater, end, "the compressed stream is damaged");
    }
    return SOUND;
}

/* Makes the pass's next chunk. The pass may be gone afterwards. */
static enum verdict take_step(struct inflater *inflater, struct pass *pass)
{
    const size_t chunk = pass->chunk;
    struct chunk *known = &inflater->chunks[chunk];
    const uint64_t left = inflater->intact_size - chunk_start(inflater, chunk);
    struct outcome outcome = {MIN(left, chunk_start(inflater, 1)),
                              .is_kept = inflater_keeps(inflater, chunk)};
    const bool was_handed_out = known->state == CHUNK_PRESENT && !known->is_summed;
    pass->is_busy = true;
    pthread_mutex_unlock(&inflater->lock);
    decode_chunk(inflater, pass, was_handed_out, &outcome);
    pthread_mutex_lock(&inflater->lock);
    pass->is_busy = false;

    const enum verdict verdict = pass->is_void ? FAILED : judge(inflater, chunk, &outcome);
    if (verdict != SOUND) {
        const bool blames_shortcuts = inflater->has_shortcuts && !pass->is_void;
        passes_remove(inflater, pass);
        if (blames_shortcuts) {
            inflater->has_bad_point |= inflater->has_adopted_points;
            points_start_over(inflater);
        }
        return verdict;
    }
    if (outcome.is_kept)
        known->state = CHUNK_PRESENT;
    restart_point_array found = {0};
    zlib_reader_take_point(&pass->zlib, &found);
    points_add(inflater, &found, 0, inflater->point_interval / 4);
    if (chunk_start(inflater, ++pass->chunk) >= inflater->intact_size) {
        passes_remove(inflater, pass);
    } else if (pass->wake_at <= chunk) {
        pass->wake_at = SIZE_MAX;
        pthread_cond_broadcast(&inflater->changed);
    }
    return SOUND;
}

/* Wakes those who wait for a pass that nobody drives any more, so that one takes it over. */
static void hand_over(struct inflater *inflater, const struct pass *but_for)
{
    array_each (each, &inflater->passes) {
        struct pass *pass = *each;
        if (pass != but_for && !pass->is_busy && pass->wake_at != SIZE_MAX) {
            pass->wake_at = SIZE_MAX;
            pthread_cond_broadcast(&inflater->changed);
        }
    }
}

/* NULL if it entered the stream or waited instead, after which anything may have changed. */
static struct pass *pass_towards(struct inflater *inflater, size_t chunk)
{
    if (!inflater->is_shared_out && entry_try(inflater, chunk))
        return NULL;
    struct pass *pass = nearest_pass(inflater, chunk);
    const bool must_wait = inflater->is_shared_out || (pass && pass->is_busy);
    hand_over(inflater, must_wait ? NULL : pass);
    if (must_wait) {
        if (pass)
            pass->wake_at = MIN(pass->wake_at, chunk);
        pthread_cond_wait(&inflater->changed, &inflater->lock);
        return NULL;
    }
    if (!pass) {
        const struct restart_point origin = *points_before(inflater, chunk);
        pass = add_pass(inflater, chunks_before(inflater, origin.offset));
        pass->origin = origin;
    }
    return pass;
}

/* Returns whether the stream's checksum failed after a shortcut. */
static bool make_in_order(struct inflater *inflater, struct range chunks, enum need need,
                          const struct cancel *cancel)
{
    const struct elf_file *elf = inflater->section->elf;
    bool has_failed = false;
    uint64_t own_work = 0;
    while (chunks.start < MIN(chunks.end, chunks_before(inflater, inflater->intact_size)) &&
           !is_cancelled(cancel)) {
        if (chunk_has(inflater, chunks.start, need)) {
            chunks.start++;
            continue;
        }
        struct pass *pass = pass_towards(inflater, chunks.start);
        if (!pass)
            continue;
        const uint64_t left = chunk_start(inflater, chunks.end - pass->chunk - 1);
        has_failed |= take_step(inflater, pass) == FAILED_AS_A_WHOLE;
        own_work += CHUNK;
        if (own_work > LONG_WAY)
            diag_progress(elf->diag, elf->path, own_work, own_work + left);
    }
    hand_over(inflater, NULL);
    if (own_work > LONG_WAY)
        diag_progress(elf->diag, NULL, 0, 0);
    return has_failed;
}

void passes_make(struct inflater *inflater, struct range chunks, enum need need,
                 const struct cancel *cancel)
{
    /* Only a pass from the start can tell a damaged stream from a wrong shortcut. */
    if (make_in_order(inflater, chunks, need, cancel))
        make_in_order(inflater, (struct range){0, chunk_count(inflater)}, NEED_SUMS, NULL);
}
