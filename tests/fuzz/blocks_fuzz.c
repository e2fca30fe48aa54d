/* Any bytes as a deflate stream, which is searched for blocks and entered in the middle. */
#include "core/elf/block_finder.h"
#include "core/elf/zlib_entry.h"
#include "tests/fuzz/fuzz.h"

enum { LIMIT = 512 << 10, SCANNED_SIZE = 256 };

static void read_up_to(struct span stream, uint64_t bit)
{
    static uint8_t made[LIMIT];
    CLEANUP(zlib_reader_close) struct zlib_reader reader;
    if (zlib_reader_open(&reader, stream, &STREAM_START, 0))
        zlib_read_up_to(&reader, bit, made, sizeof made);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span stream = {data, size};
    /* The search must find just what a test of each bit does. */
    const uint64_t end = MIN(size, SCANNED_SIZE) * UINT64_C(8);
    for (uint64_t bit = 0; bit < end; bit++) {
        uint64_t found;
        if (!find_block_header(stream, (struct range){bit, end}, &found))
            found = end;
        for (; bit < found; bit++)
            if (is_block_header(stream, bit))
                abort();
        if (found < end && found)
            read_up_to(stream, found);
    }
    struct restart_point point;
    uint64_t work = 0;
    if (zlib_enter(stream, size / 8, LIMIT, &point, &work)) {
        if (!is_block_header(stream, point.bit))
            abort();
        read_up_to(stream, point.bit);
        free((void *)point.window);
    }
    return 0;
}
