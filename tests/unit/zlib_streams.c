#include "tests/unit/zlib_streams.h"

#define ZLIB_CONST
#include <zlib.h>

#include "core/base/parallel.h"
#include "tests/unit/unit_test.h"

struct buffer deflated(struct span contents, int level, int memory_level, int strategy)
{
    struct buffer stream = {0};
    z_stream z = {.next_in = contents.data, .avail_in = (uInt)contents.size};
    z.avail_out = 2 * z.avail_in;
    z.next_out = buffer_room(&stream, z.avail_out);
    assert_int_equal(deflateInit2(&z, level, Z_DEFLATED, 15, memory_level, strategy), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    stream.size = z.total_out;
    deflateEnd(&z);
    return stream;
}

struct run *run_open(const char *section_name, struct span contents, struct span stream,
                     const restart_point_array *stored)
{
    static char path[] = "file";
    struct run *run = allocate_zeroed(1, sizeof *run);
    diag_init(&run->diag);
    run->contents = contents;
    run->elf = (struct elf_file){.path = path, .diag = &run->diag};
    run->section = (struct section){section_name, &run->elf, .size = contents.size,
                                    .compression = COMPRESSION_ZLIB};
    run->section.inflater = inflater_create(&run->section, stream);
    if (stored)
        inflater_adopt_points(run->section.inflater, stored);
    return run;
}

void run_end(struct run *run)
{
    array_deinit(&run->points);
    section_deinit(&run->section);
    diag_deinit(&run->diag);
    free(run);
}

bool reads_right(struct run *run, uint64_t offset, uint64_t size)
{
    return span_equal(section_bytes(&run->section, offset, size),
                      span_slice(run->contents, offset, size));
}

static void read_somewhere(void *context, size_t number)
{
    struct run *run = context;
    if (!reads_right(run, hash_mix(number, 2) % run->contents.size, number % 5 ? 100 : 1 << 20))
        run->elf.is_damaged = true;
}

void assert_reads_right(struct run *run)
{
    parallel_for(20, read_somewhere, run);
    assert_true(reads_right(run, 0, run->contents.size));
    assert_false(run->elf.is_damaged);
}
