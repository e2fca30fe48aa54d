#include "core/elf/zlib_entry.h"

#include "core/elf/block_finder.h"

enum {
    STEP = 2 * ZLIB_WINDOW_SIZE,
    /* zlib's blocks are about 22 KB apart, and libdeflate's at most 300 KB. */
    LONGEST_SEARCH = 512 << 10,
    MOST_CANDIDATES = 4,
};

struct attempt {
    struct span stream;
    uint64_t limit, work;
    uint8_t made[2][STEP];
};

static bool open_with_window_of(struct zlib_reader *reader, struct attempt *attempt, uint64_t bit,
                                uint8_t filler)
{
    const uint8_t *window = memset(attempt->made[0], filler, ZLIB_WINDOW_SIZE);
    const struct restart_point point = {0, bit, window, .window_crc = zlib_window_crc(window)};
    return zlib_reader_open(reader, attempt->stream, &point, 0);
}

static bool read_step(struct attempt *attempt, struct zlib_reader *reader, uint8_t *into)
{
    attempt->work += STEP;
    return reader->offset < attempt->limit && zlib_read(reader, into, STEP) == STEP;
}

/* Reads on to the end of a block. */
static bool find_point(struct attempt *attempt, struct zlib_reader *reader)
{
    zlib_reader_seek_points(reader, STEP);
    while (!reader->found.window || !is_block_header(attempt->stream, reader->found.bit))
        if (!read_step(attempt, reader, attempt->made[0]))
            return false;
    return true;
}

/* A false block can fall into step with the true ones, after making bytes that are in no window
 * and yet wrong. So only a boundary that decoding has reached is taken for one. */
static bool find_boundary(struct attempt *attempt, size_t from, uint64_t *out)
{
    struct range bits = {from * UINT64_C(8), (from + LONGEST_SEARCH) * UINT64_C(8)};
    for (size_t i = 0; i < MOST_CANDIDATES; i++, bits.start++) {
        if (!find_block_header(attempt->stream, bits, &bits.start))
            return false;
        CLEANUP(zlib_reader_close) struct zlib_reader reader;
        if (open_with_window_of(&reader, attempt, bits.start, 0) && find_point(attempt, &reader)) {
            *out = reader.found.bit;
            return true;
        }
    }
    return false;
}

static bool outrun_window(struct attempt *attempt, uint64_t bit, struct restart_point *out)
{
    CLEANUP(zlib_reader_close) struct zlib_reader first = {0}, second = {0};
    if (!open_with_window_of(&first, attempt, bit, 0) ||
        !open_with_window_of(&second, attempt, bit, UINT8_MAX))
        return false;
    do {
        if (!read_step(attempt, &first, attempt->made[0]) ||
            !read_step(attempt, &second, attempt->made[1]))
            return false;
    } while (memcmp(attempt->made[0] + STEP - ZLIB_WINDOW_SIZE,
                    attempt->made[1] + STEP - ZLIB_WINDOW_SIZE, ZLIB_WINDOW_SIZE) != 0);
    if (!find_point(attempt, &first))
        return false;
    *out = first.found;
    out->offset = 0;
    first.found.window = NULL;
    return true;
}

bool zlib_enter(struct span stream, size_t from, uint64_t limit, struct restart_point *out,
                uint64_t *work)
{
    AUTO_FREE struct attempt *attempt = reallocate(NULL, 1, sizeof *attempt);
    attempt->stream = stream;
    attempt->limit = limit;
    attempt->work = 0;
    uint64_t bit;
    const bool is_entered = find_boundary(attempt, from, &bit) && outrun_window(attempt, bit, out);
    *work += attempt->work;
    return is_entered;
}
