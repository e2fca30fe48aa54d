#include "core/dump/stream.h"

enum {
    PAGE = 4096,
    BLOCK = 256 << 10,
    SPARE_BUDGET = 64 << 20,
    WANTED_BUDGET = 1 << 30,
    AROUND_MISS = 64 << 10,
    MOST_EXTRA_PASSES = 3,
};

struct stream {
    struct decoder decoder;
    const char *name;
    struct diag *diag;
    bool can_rewind, has_missed;
    int extra_passes;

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
    if (!stream->can_rewind && stream->position > BLOCK)
        decoder_drain(&stream->decoder);
    decoder_deinit(&stream->decoder);
    array_deinit(&stream->wanted);
    array_deinit(&stream->zeros);
    map_deinit(&stream->pages);
    arena_deinit(&stream->memory);
    free(stream);
}

uint64_t stream_size(const struct stream *stream)
{
    return stream->size;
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

static void note_zeros(struct stream *stream, uint64_t offset)
{
    if (stream->zeros.count && array_last(&stream->zeros)->end == offset)
        array_last(&stream->zeros)->end += PAGE;
    else
        array_push(&stream->zeros, (struct range){offset, offset + PAGE});
}

static void consider_page(struct stream *stream, uint64_t offset, const uint8_t *page)
{
    static const uint8_t zeros[PAGE];
    if (memcmp(page, zeros, PAGE) == 0) {
        if (!stream->extra_passes)
            note_zeros(stream, offset);
        return;
    }
    const bool is_wanted =
        range_holds(stream->reading, offset) || sorted_ranges_find(&stream->wanted, offset);
    uint64_t *kept = is_wanted ? &stream->wanted_kept : &stream->spare_kept;
    if (*kept >= (is_wanted ? WANTED_BUDGET : SPARE_BUDGET) ||
        map_get(&stream->pages, offset).pointer)
        return;
    *kept += PAGE;
    map_put_pointer(&stream->pages, offset, arena_copy(&stream->memory, page, PAGE));
}

static void reach_end(struct stream *stream)
{
    const struct decoder *decoder = &stream->decoder;
    stream->size = MIN(stream->size, stream->position);
    if (decoder->failure)
        diag_warn(stream->diag, "%s: the stream %s at byte %ju, after %ju bytes of the core",
                  stream->name, decoder->failure, decoder->consumed - cursor_left(&decoder->input),
                  stream->position);
}

static void advance(struct stream *stream, uint64_t goal)
{
    if (!stream->wanted_is_sorted)
        ranges_normalize(&stream->wanted);
    stream->wanted_is_sorted = true;
    while (stream->position < MIN(goal, stream->size)) {
        const size_t size = decoder_read(&stream->decoder, stream->block, BLOCK);
        memset(stream->block + size, 0, BLOCK - size);
        for (size_t at = 0; at < size; at += PAGE)
            consider_page(stream, stream->position + at, stream->block + at);
        stream->position += size;
        if (size < BLOCK)
            reach_end(stream);
        diag_progress(stream->diag, stream->name, stream->decoder.consumed,
                      stream->decoder.file_size);
    }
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
        const uint8_t *page = map_get(&stream->pages, at / PAGE * PAGE).pointer;
        uint8_t *to = (uint8_t *)into + (at - offset);
        step = MIN(end - at, PAGE - at % PAGE);
        if (page) {
            memcpy(to, page + at % PAGE, step);
        } else if (sorted_ranges_find(&stream->zeros, at)) {
            memset(to, 0, step);
        } else {
            stream_want(stream, (struct range){at - MIN(at, AROUND_MISS), end + AROUND_MISS});
            stream->has_missed = true;
            return READ_NOT_KEPT;
        }
    }
    return READ_OK;
}

void stream_finish(struct stream *stream, uint64_t expected_size)
{
    if (stream->extra_passes)
        return;
    /* Far enough to meet the checksum, after any section table. */
    advance(stream, saturating_add(expected_size, 64 << 20));
    stream->size = MIN(stream->size, stream->position);
    if (!stream->can_rewind)
        decoder_drain(&stream->decoder);
    diag_progress(stream->diag, NULL, 0, 0);
}

bool stream_fetch_missed(struct stream *stream)
{

    if (!stream->has_missed || !stream->can_rewind || stream->extra_passes == MOST_EXTRA_PASSES)
        return false;
    diag_trace(stream->diag, "decoding %s again for pages that were not kept", stream->name);
    stream->extra_passes++;
    stream->has_missed = false;
    stream->position = 0;
    decoder_deinit(&stream->decoder);
    decoder_init(&stream->decoder, stream->decoder.descriptor, stream->decoder.file_size);

    /* Only as far as the last page that is wanted and not yet there. */
    uint64_t goal = 0;
    ranges_normalize(&stream->wanted);
    array_each (range, &stream->wanted)
        for (uint64_t at = range->start; at < MIN(range->end, stream->size); at += PAGE)
            if (!map_get(&stream->pages, at).pointer && !sorted_ranges_find(&stream->zeros, at))
                goal = at + PAGE;
    advance(stream, goal);
    diag_progress(stream->diag, NULL, 0, 0);
    return true;
}
