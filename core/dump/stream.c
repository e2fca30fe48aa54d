#include "core/dump/stream.h"

#include <errno.h>
#include <sys/stat.h>

#include "core/dump/code_filter.h"
#include "core/dump/spill.h"

enum {
    PAGE = 4096,
    BLOCK = 8 * SPILL_CHUNK,
    SPARE_BUDGET = 64 << 20,
    WANTED_BUDGET = 192 << 20,
    /* For a pipe, as packed: for what is wanted, and for what only looks like a stack. */
    SPILLED_BUDGET = 1 << 30,
    SPILLED_GUESSES_BUDGET = 768 << 20,
    UNSPILLED_BUDGET = 1 << 30, /* instead of WANTED_BUDGET, once a pipe's spill has failed */
};

/* Each is made at most once, in this order. */
enum pass { FIRST_PASS, GATHERING_PASS, SPILLING_PASS };

static const uint8_t zero_page[PAGE];

struct stream {
    struct decoder decoder;
    const char *name;
    struct diag *diag;
    bool can_rewind, is_drained, is_corrupt, defers_misses, has_deferred;
    enum pass pass;
    struct spill *spill;
    bool is_stuck;         /* nothing more can be spilled, and a warning says why */
    bool has_failed_spill; /* of a pipe */
    struct code_filter *stack_filter;
    uint64_t wanted_spilled, guesses_spilled;

    uint64_t position, size;
    struct range reading; /* wanted only now */
    range_array wanted, zeros;
    bool wanted_is_sorted;
    struct map pages;
    struct arena memory;
    uint64_t spare_kept, wanted_kept;
    uint8_t block[BLOCK];
};

struct stream *stream_create(int descriptor, uint64_t file_size, const char *name,
                             struct diag *diag)
{
    struct stream *stream = allocate_zeroed(1, sizeof *stream);

    stream->name = name;
    stream->diag = diag;
    stream->can_rewind = file_size;
    decoder_init(&stream->decoder, descriptor, file_size);
    stream->size = UINT64_MAX;
    return stream;
}

void stream_destroy(struct stream *stream)
{
    if (!stream)
        return;
    if (!stream->can_rewind && !stream->is_drained && stream->position > BLOCK &&
        !diag_is_cancelled(stream->diag))
        decoder_drain(&stream->decoder);
    decoder_deinit(&stream->decoder);
    array_deinit(&stream->wanted);
    array_deinit(&stream->zeros);
    map_deinit(&stream->pages);
    arena_deinit(&stream->memory);
    spill_destroy(stream->spill);
    code_filter_destroy(stream->stack_filter);
    free(stream);
}

const struct decoder *stream_decoder(const struct stream *stream)
{
    return stream ? &stream->decoder : NULL;
}

uint64_t stream_size(const struct stream *stream)
{
    return stream->size;
}

bool stream_is_corrupt(const struct stream *stream)
{
    return stream->is_corrupt;
}

static struct range whole_pages(struct range range)
{
    return (struct range){range.start / PAGE * PAGE,
                          saturating_add(range.end, PAGE - 1) / PAGE * PAGE};
}

void stream_want(struct stream *stream, struct range range)
{
    array_push(&stream->wanted, whole_pages(range));
    stream->wanted_is_sorted = false;
}

void stream_want_any_stack(struct stream *stream, const struct target *target)
{
    if (!stream->can_rewind && !stream->stack_filter)
        stream->stack_filter = code_filter_create(target);
}

static void note_zeros(struct stream *stream, uint64_t offset)
{
    if (stream->zeros.count && array_last(&stream->zeros)->end == offset)
        array_last(&stream->zeros)->end += PAGE;
    else
        array_push(&stream->zeros, (struct range){offset, offset + PAGE});
}

static bool is_wanted(const struct stream *stream, uint64_t offset)
{
    return range_holds(stream->reading, offset) || sorted_ranges_find(&stream->wanted, offset);
}

/* False if there is no room for it. */
static bool keep_page(struct stream *stream, uint64_t offset, const uint8_t *page, bool is_needed)
{
    if (memcmp(page, zero_page, PAGE) == 0) {
        if (stream->pass == FIRST_PASS)
            note_zeros(stream, offset);
        return true;
    }
    uint64_t *kept = is_needed ? &stream->wanted_kept : &stream->spare_kept;
    const uint64_t wanted_budget = stream->has_failed_spill ? UNSPILLED_BUDGET : WANTED_BUDGET;
    if (*kept >= (is_needed ? wanted_budget : SPARE_BUDGET))
        return false;
    if (!map_get(&stream->pages, offset).pointer) {
        *kept += PAGE;
        map_put_pointer(&stream->pages, offset, arena_copy(&stream->memory, page, PAGE));
    }
    return true;
}

/* A reader that is confined may have no folder to write in. */
static bool spill_from_pipe(struct stream *stream, uint64_t offset, const uint8_t *chunk,
                            uint64_t *spilled)
{
    if (stream->has_failed_spill)
        return false;
    stream->spill = stream->spill ?: spill_create() ?: spill_create_in_memory();
    const uint64_t before = stream->spill ? spill_size(stream->spill) : 0;
    stream->has_failed_spill = !stream->spill || !spill_put(stream->spill, offset, chunk);
    if (!stream->has_failed_spill)
        *spilled += spill_size(stream->spill) - before;
    return !stream->has_failed_spill;
}

static void keep_chunk(struct stream *stream, uint64_t offset, const uint8_t *chunk, size_t size)
{
    unsigned left_out = 0; /* a bit for each page */
    bool lacks_wanted = false;
    for (size_t at = 0; at < size; at += PAGE) {
        const bool is_needed = is_wanted(stream, offset + at);
        if (!keep_page(stream, offset + at, chunk + at, is_needed)) {
            left_out |= 1U << at / PAGE;
            lacks_wanted |= is_needed;
        }
    }
    if (!left_out || stream->can_rewind)
        return;
    const bool is_worth_it =
        lacks_wanted ? stream->wanted_spilled < SPILLED_BUDGET
                     : stream->stack_filter && stream->guesses_spilled < SPILLED_GUESSES_BUDGET &&
                           code_filter_matches(stream->stack_filter, (struct span){chunk, size});
    if (!is_worth_it ||
        spill_from_pipe(stream, offset, chunk,
                        lacks_wanted ? &stream->wanted_spilled : &stream->guesses_spilled))
        return;
    for (size_t at = 0; at < size; at += PAGE)
        if (left_out >> at / PAGE & 1)
            keep_page(stream, offset + at, chunk + at, true);
}

static const uint8_t *kept_page(const struct stream *stream, uint64_t offset)
{
    const uint8_t *page = map_get(&stream->pages, offset).pointer;
    return page ?: sorted_ranges_find(&stream->zeros, offset) ? zero_page : NULL;
}

static void give_up_spilling(struct stream *stream)
{
    diag_warn(stream->diag,
              "%s: some memory was not kept, for want of a temporary file in %s: %s. Set TMPDIR to "
              "a folder with room, or decompress the core",
              stream->name, spill_folder(), strerror(errno));
    stream->is_stuck = true;
}

static void spill_block(struct stream *stream, size_t size)
{
    for (size_t at = 0; at < size && !stream->is_stuck; at += PAGE) {
        if (kept_page(stream, stream->position + at))
            continue;
        const size_t chunk = at / SPILL_CHUNK * SPILL_CHUNK;
        if (!spill_put(stream->spill, stream->position + chunk, stream->block + chunk))
            give_up_spilling(stream);
        at = chunk + SPILL_CHUNK - PAGE;
    }
}

static void reach_end(struct stream *stream)
{
    const struct decoder *decoder = &stream->decoder;
    stream->size = MIN(stream->size, stream->position);
    stream->is_corrupt |= decoder->is_corrupt;
    if (decoder->error.code)
        diag_warn(stream->diag, "%s: the stream %s at byte %ju, after %ju bytes of the core",
                  stream->name, decoder->error.message,
                  decoder->consumed - cursor_left(&decoder->input), stream->position);
}

static void advance(struct stream *stream, uint64_t goal)
{
    if (!stream->wanted_is_sorted)
        ranges_normalize(&stream->wanted);
    stream->wanted_is_sorted = true;
    while (stream->position < MIN(goal, stream->size) && !stream->is_stuck &&
           !diag_is_cancelled(stream->diag)) {
        const size_t size = decoder_read(&stream->decoder, stream->block, BLOCK);
        memset(stream->block + size, 0, BLOCK - size);
        if (stream->pass == SPILLING_PASS)
            spill_block(stream, size);
        else
            for (size_t at = 0; at < size; at += SPILL_CHUNK)
                keep_chunk(stream, stream->position + at, stream->block + at,
                           MIN(size - at, SPILL_CHUNK));
        stream->position += size;
        if (size < BLOCK)
            reach_end(stream);
        diag_progress(stream->diag, stream->name, stream->decoder.consumed,
                      stream->decoder.file_size);
    }
}

static void start_pass(struct stream *stream, enum pass pass)
{
    struct decoder *decoder = &stream->decoder;
    struct stat status;
    stream->pass = pass;
    if (fstat(decoder->descriptor, &status) == 0 && (uint64_t)status.st_size < decoder->file_size) {
        diag_warn(stream->diag, "%s was cut to %jd bytes while it was being read", stream->name,
                  (intmax_t)status.st_size);
        stream->is_stuck = true;
        return;
    }
    diag_trace(stream->diag, "decoding %s again %s", stream->name,
               pass == SPILLING_PASS ? "into a temporary file" : "for pages that were not kept");
    stream->position = 0;
    decoder_deinit(decoder);
    decoder_init(decoder, decoder->descriptor, decoder->file_size);
}

/* The spilling pass goes only as far as it must, and goes on from there at a later miss. */
static const uint8_t *spilled_page(struct stream *stream, uint64_t offset)
{
    if (stream->pass != SPILLING_PASS && !stream->is_stuck) {
        if ((stream->spill = spill_create()))
            start_pass(stream, SPILLING_PASS);
        else
            give_up_spilling(stream);
    }
    if (!stream->spill)
        return NULL;
    if (offset >= stream->position) {
        advance(stream, offset + PAGE);
        diag_progress(stream->diag, NULL, 0, 0);
    }
    return spill_get(stream->spill, offset);
}

static const uint8_t *missed_page(struct stream *stream, uint64_t offset, uint64_t end_of_read)
{
    if (!stream->can_rewind) {
        diag_warn(stream->diag,
                  "%s: some memory was not kept, since a pipe can be read only once. Save the core "
                  "to a file, compressed or not, and name that",
                  stream->name);
        return NULL;
    }
    if (!stream->defers_misses)
        return spilled_page(stream, offset);
    /* A string may go on into the next page. */
    stream_want(stream, (struct range){offset, saturating_add(end_of_read, PAGE)});
    stream->has_deferred = true;
    return NULL;
}

enum read_status stream_read(struct stream *stream, uint64_t offset, void *into, size_t size)
{
    const uint64_t end = saturating_add(offset, size);
    if (end > stream->position && stream->size == UINT64_MAX) {
        /* The rest of the block is likely to be read next. */
        stream->reading = whole_pages((struct range){offset, saturating_add(end, BLOCK)});
        advance(stream, end);
        stream->reading = (struct range){0};
    }
    if (end > stream->size)
        return READ_ABSENT;
    for (uint64_t at = offset, step; at < end; at += step) {
        const uint64_t start = at / PAGE * PAGE;
        const uint8_t *page = kept_page(stream, start);
        if (!page && stream->spill && !stream->can_rewind)
            page = spill_get(stream->spill, start);
        /* Until the first pass is over, the decoder cannot be taken back. */
        if (!page && stream->size != UINT64_MAX)
            page = missed_page(stream, start, end);
        if (!page)
            return READ_NOT_KEPT;
        step = MIN(end - at, PAGE - at % PAGE);
        memcpy((uint8_t *)into + (at - offset), page + at % PAGE, step);
    }
    return READ_OK;
}

void stream_finish(struct stream *stream, uint64_t expected_size)
{
    if (stream->pass != FIRST_PASS)
        return;
    /* Far enough to meet the checksum, after any section table. */
    advance(stream, saturating_add(expected_size, 64 << 20));
    diag_progress(stream->diag, NULL, 0, 0);
    if (diag_is_cancelled(stream->diag))
        return;
    stream->size = MIN(stream->size, stream->position);
    if (!stream->can_rewind)
        decoder_drain(&stream->decoder);
    stream->is_drained = !stream->can_rewind;
}

void stream_defer_misses(struct stream *stream)
{
    stream->defers_misses = stream->pass == FIRST_PASS && !stream->is_stuck;
}

bool stream_has_deferred(const struct stream *stream)
{
    return stream && stream->has_deferred;
}

bool stream_fetch_missed(struct stream *stream)
{
    stream->defers_misses = false;
    if (!stream->has_deferred)
        return false;
    stream->has_deferred = false;
    start_pass(stream, GATHERING_PASS);

    /* Only as far as the last page that is wanted and not yet there. */
    uint64_t goal = 0;
    ranges_normalize(&stream->wanted);
    array_each (range, &stream->wanted)
        for (uint64_t at = range->start; at < MIN(range->end, stream->size); at += PAGE)
            if (!kept_page(stream, at))
                goal = at + PAGE;
    advance(stream, goal);
    diag_progress(stream->diag, NULL, 0, 0);
    return true;
}
