#include "core/elf/zlib_reader.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/elf/adler.h"

uint32_t zlib_window_crc(const uint8_t *window)
{
    return crc32_gzip_refl(0, window, ZLIB_WINDOW_SIZE);
}

static uint64_t bit_position(const struct zlib_reader *reader)
{
    const struct inflate_state *state = reader->state;
    return (uint64_t)(state->next_in - reader->stream.data) * 8 - (uint64_t)state->read_in_length;
}

/* `bit` lies inside the stream. */
static void start_block(struct zlib_reader *reader, uint64_t bit, const uint8_t *window)
{
    struct inflate_state *state = reader->state;
    isal_inflate_init(state);
    if (window)
        isal_inflate_set_dict(state, (uint8_t *)window, ZLIB_WINDOW_SIZE);
    state->next_in = (uint8_t *)reader->stream.data + bit / 8;
    if (bit % 8) {
        state->read_in = *state->next_in++ >> bit % 8;
        state->read_in_length = (int32_t)(8 - bit % 8);
    }
}

static void plan_next_point(struct zlib_reader *reader)
{
    reader->stops_at_block_end = false;
    reader->next_due =
        reader->interval ? roundup(reader->offset + 1, reader->interval) : UINT64_MAX;
}

/* ISA-L cannot be asked to stop between blocks, but it does stop after one that it takes for the
 * last. */
static void stop_at_block_end(struct zlib_reader *reader)
{
    struct inflate_state *state = reader->state;
    if (!state->bfinal &&
        (state->block_state == ISAL_BLOCK_CODED || state->block_state == ISAL_BLOCK_TYPE0)) {
        state->bfinal = 1;
        reader->stops_at_block_end = true;
    }
}

static void slide_window(struct zlib_reader *reader, const uint8_t *made, size_t size)
{
    const size_t taken = MIN(size, ZLIB_WINDOW_SIZE), kept = ZLIB_WINDOW_SIZE - taken;
    if (!reader->window)
        reader->window = allocate_zeroed(ZLIB_WINDOW_SIZE, 1);
    memmove(reader->window, reader->window + taken, kept);
    memcpy(reader->window + kept, made + size - taken, taken);
}

static bool note_point(struct zlib_reader *reader)
{
    const uint64_t bit = bit_position(reader);
    if (bit > reader->stream.size * UINT64_C(8))
        return false;
    start_block(reader, bit, reader->window);
    free((void *)reader->found.window);
    reader->found = (struct restart_point){reader->offset, bit, reader->window,
                                           .window_crc = zlib_window_crc(reader->window)};
    reader->window = NULL;
    plan_next_point(reader);
    /* The next window must be made of bytes that are yet to come. */
    if (reader->next_due - reader->offset < ZLIB_WINDOW_SIZE)
        reader->next_due += reader->interval;
    return true;
}

size_t zlib_read(struct zlib_reader *reader, uint8_t *into, size_t size)
{
    struct inflate_state *state = reader->state;
    size_t made = 0;
    for (bool is_at_point = true; is_at_point && made < size;) {
        if (reader->offset >= reader->next_due)
            stop_at_block_end(reader);
        const size_t left = (size_t)(reader->stream.data + reader->stream.size - state->next_in);
        state->avail_in = (uint32_t)MIN(left, INT32_MAX);
        state->next_out = into + made;
        state->avail_out = (uint32_t)(size - made);
        /* What came before an error in the same call may already be wrong. */
        if (isal_inflate(state) < 0)
            return 0;
        const size_t more = size - made - state->avail_out;
        reader->offset += more;
        if (reader->offset + ZLIB_WINDOW_SIZE > reader->next_due)
            slide_window(reader, into + made, more);
        made += more;
        is_at_point = reader->stops_at_block_end && state->block_state == ISAL_BLOCK_FINISH;
        if (is_at_point && !note_point(reader))
            return 0;
    }
    reader->has_ended = state->block_state == ISAL_BLOCK_FINISH;
    return made;
}

size_t zlib_read_up_to(struct zlib_reader *reader, uint64_t bit, uint8_t *into, size_t size)
{
    /* Without the block's last byte, ISA-L stalls inside the block. */
    const struct span whole = reader->stream;
    reader->stream = span_slice(whole, 0, (bit - 1) / 8);
    const bool is_before = reader->state->next_in <= reader->stream.data + reader->stream.size;
    size_t made = is_before ? zlib_read(reader, into, size - ZLIB_STALLED_SIZE) : 0;
    reader->stream = whole;
    if (made == size - ZLIB_STALLED_SIZE && !reader->has_ended)
        return made;
    if (is_before && !reader->has_ended) {
        stop_at_block_end(reader);
        const bool is_inside_block = reader->stops_at_block_end;
        reader->stops_at_block_end = false;
        reader->next_due = UINT64_MAX;
        made += is_inside_block ? zlib_read(reader, into + made, size - made) : 0;
    }
    reader->has_ended &= bit_position(reader) == bit;
    return reader->has_ended ? made : 0;
}

bool zlib_reader_open(struct zlib_reader *reader, struct span stream,
                      const struct restart_point *point, uint64_t offset)
{
    *reader = (struct zlib_reader){.stream = stream,
                                   .state = reallocate(NULL, 1, sizeof *reader->state),
                                   .offset = point->offset,
                                   .next_due = UINT64_MAX};
    if (point->bit / 8 >= stream.size ||
        (point->window && zlib_window_crc(point->window) != point->window_crc))
        return false;
    start_block(reader, point->bit, point->window);
    const size_t lead = offset - point->offset;
    AUTO_FREE uint8_t *skipped = reallocate(NULL, lead, 1);
    return zlib_read(reader, skipped, lead) == lead;
}

void zlib_reader_seek_points(struct zlib_reader *reader, uint64_t interval)
{
    reader->interval = interval;
    plan_next_point(reader);
}

void zlib_reader_take_point(struct zlib_reader *reader, restart_point_array *points)
{
    if (reader->found.window)
        array_push(points, reader->found);
    reader->found = (struct restart_point){0};
}

void restart_points_deinit(restart_point_array *points)
{
    array_each (point, points)
        free((void *)point->window);
    array_deinit(points);
}

void zlib_reader_close(struct zlib_reader *reader)
{
    free(reader->state);
    free(reader->window);
    free((void *)reader->found.window);
    *reader = (struct zlib_reader){0};
}

size_t zlib_reader_consumed(const struct zlib_reader *reader)
{
    return howmany(bit_position(reader), 8);
}

bool zlib_reader_trailer(const struct zlib_reader *reader, uint32_t *out)
{
    struct cursor in = cursor_at(reader->stream, zlib_reader_consumed(reader));
    *out = __builtin_bswap32(cursor_u32(&in));
    return !in.failed;
}

/* The stream has two blocks, which meet at `bit`. Each makes "abcdefgh", the second by copying. */
static bool restarts_in(struct span stream, uint64_t bit)
{
    static const char contents[] = "abcdefghabcdefgh";
    enum { SIZE = sizeof contents - 1, INSIDE_FIRST_BLOCK = 10 };
    uint8_t made[SIZE + 1];
    uint32_t trailer;
    CLEANUP(zlib_reader_close) struct zlib_reader reader;
    /* Given all of so short a stream, ISA-L would run ahead to its end. */
    if (!zlib_reader_open(&reader, span_slice(stream, 0, INSIDE_FIRST_BLOCK), &STREAM_START, 0))
        return false;
    zlib_reader_seek_points(&reader, 1);
    if (zlib_read(&reader, made, 1) != 1)
        return false;
    reader.stream = stream;
    reader.interval = 0;
    return zlib_read(&reader, made + 1, SIZE) == SIZE - 1 && memcmp(made, contents, SIZE) == 0 &&
           reader.found.offset == SIZE / 2 && reader.found.bit == bit && reader.has_ended &&
           zlib_reader_trailer(&reader, &trailer) && trailer == adler_of((struct span){made, SIZE});
}

bool zlib_reader_can_restart(void)
{
    static const uint8_t coded[] = {0x78, 0x01, 0x4a, 0x4c, 0x4a, 0x4e, 0x49, 0x4d, 0x4b, 0xcf,
                                    0x00, 0x2c, 0x11, 0x4a, 0x03, 0x00, 0x35, 0x20, 0x06, 0x49};
    static const uint8_t stored[] = {0x78, 0x01, 0x00, 0x08, 0x00, 0xf7, 0xff, 0x61,
                                     0x62, 0x63, 0x64, 0x65, 0x66, 0x67, 0x68, 0x4b,
                                     0x84, 0xd2, 0x00, 0x35, 0x20, 0x06, 0x49};
    return restarts_in((struct span){coded, sizeof coded}, 90) &&
           restarts_in((struct span){stored, sizeof stored}, 120);
}
