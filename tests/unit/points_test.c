/* Restart points, on streams that zlib made from known contents. */
#include <dlfcn.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/elf/adler.h"
#include "core/elf/eviction.h"
#include "tests/unit/unit_test.h"
#include "tests/unit/zlib_streams.h"

enum { SIZE = (4 << 20) + 12345, MEGABYTE = 1 << 20 };

static uint8_t contents[SIZE];

/* Words from a small vocabulary, with stretches of noise, for which zlib makes stored blocks. */
static int make_contents(void **state UNUSED)
{
    uint64_t seed = 1;
    for (size_t at = 0; at < SIZE; at++) {
        seed = at % 8 ? seed : hash_mix(at, 1) % (at / 300000 % 5 == 3 ? UINT64_MAX : 700);
        contents[at] = (uint8_t)(hash_mix(seed, at % 8) >> 24);
    }
    return 0;
}

static struct buffer stream_of(int level, int memory_level, int strategy)
{
    return deflated((struct span){contents, SIZE}, level, memory_level, strategy);
}

static const char *section_name = ".debug_str";

static struct run *run_start(const struct buffer *stream, const restart_point_array *stored)
{
    return run_open(section_name, (struct span){contents, SIZE}, buffer_span(stream), stored);
}

static struct run *first_run(const struct buffer *stream, uint64_t as_far_as)
{
    struct run *run = run_start(stream, NULL);
    section_advance(&run->section, as_far_as);
    assert_int_equal(inflater_points(run->section.inflater, &run->points), as_far_as == SIZE);
    return run;
}

static void sums_are_zlibs(void **state UNUSED)
{
    static uint8_t highest[MEGABYTE / 2];
    memset(highest, UINT8_MAX, sizeof highest);
    for (size_t size = 0; size <= sizeof highest; size += size + 4095) {
        assert_int_equal(adler_of((struct span){highest, size}), adler32_z(1, highest, size));
        assert_int_equal(adler_of((struct span){contents + 1, size}),
                         adler32_z(1, contents + 1, size));
    }
}

static void a_later_run_inflates_only_a_piece(void **state UNUSED)
{
    static const int settings[][3] = {{6, 8, Z_DEFAULT_STRATEGY},
                                      {1, 1, Z_DEFAULT_STRATEGY},
                                      {0, 8, Z_DEFAULT_STRATEGY},
                                      {1, 9, Z_FIXED},
                                      {1, 4, Z_HUFFMAN_ONLY}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        AUTO_BUFFER stream = stream_of(settings[i][0], settings[i][1], settings[i][2]);
        struct run *first = first_run(&stream, SIZE), *later = run_start(&stream, &first->points);
        assert_true(reads_right(later, 3 * MEGABYTE, 100));
        assert_in_range(section_inflation_work(&later->section), 1, MEGABYTE);
        assert_reads_right(later);
        assert_reads_right(first);
        assert_false(inflater_take_bad_point(later->section.inflater));
        run_end(later);
        run_end(first);
    }
}

static void what_was_evicted_comes_back(void **state UNUSED)
{
    AUTO_BUFFER stream = stream_of(1, 8, Z_DEFAULT_STRATEGY);
    struct run *run = run_start(&stream, NULL);
    const struct span before = section_bytes(&run->section, 0, 3 * MEGABYTE);
    /* Only whole chunks go, and none that has yet to be inflated. */
    assert_int_equal(section_evict(&run->section, (struct range){100, 2 * MEGABYTE + 100}),
                     2 * MEGABYTE);
    assert_memory_equal(before.data, contents, 1000);
    assert_memory_not_equal(before.data + MEGABYTE, contents + MEGABYTE, 1000);
    assert_memory_equal(before.data + 2 * MEGABYTE, contents + 2 * MEGABYTE, MEGABYTE);
    assert_int_equal(section_evict(&run->section, (struct range){2 * MEGABYTE, SIZE}),
                     3 * MEGABYTE);
    assert_reads_right(run);
    run_end(run);
}

static void a_piece_of_units_is_inflated_only_as_far_as_needed(void **state UNUSED)
{
    AUTO_BUFFER stream = stream_of(1, 8, Z_DEFAULT_STRATEGY);
    section_name = ".debug_info";
    struct run *first = first_run(&stream, SIZE), *later = run_start(&stream, &first->points);
    section_name = ".debug_str";
    assert_true(reads_right(later, 2 * MEGABYTE + 400000, 100));
    assert_in_range(section_inflation_work(&later->section), 1, MEGABYTE / 2);
    assert_reads_right(later);
    assert_false(inflater_take_bad_point(later->section.inflater));
    run_end(later);
    run_end(first);
}

static void a_later_run_extends_a_prefix(void **state UNUSED)
{
    AUTO_BUFFER stream = stream_of(1, 8, Z_DEFAULT_STRATEGY);
    struct run *whole = first_run(&stream, SIZE), *prefix = first_run(&stream, SIZE / 2);
    struct run *later = run_start(&stream, &prefix->points);
    assert_true(reads_right(later, SIZE - 10, 10));
    assert_in_range(section_inflation_work(&later->section), 1, SIZE / 2 + MEGABYTE);
    assert_false(inflater_points(later->section.inflater, &later->points));
    assert_int_equal(later->points.count, whole->points.count);
    for (size_t i = 0; i < whole->points.count; i++) {
        assert_int_equal(later->points.items[i].bit, whole->points.items[i].bit);
        assert_int_equal(later->points.items[i].sums[0], whole->points.items[i].sums[0]);
    }
    assert_reads_right(later);
    run_end(later);
    run_end(prefix);
    run_end(whole);
}

static void a_wrong_point_goes_unnoticed(void **state UNUSED)
{
    AUTO_BUFFER stream = stream_of(1, 8, Z_DEFAULT_STRATEGY);
    struct run *first = first_run(&stream, SIZE);
    array_each (point, &first->points) {
        const struct restart_point sound = *point;
        for (int field = 0; field < 4; field++) {
            point->offset -= field == 0;
            point->bit += field == 1 ? 1000 : 0;
            point->sums[0] ^= field == 2;
            point->window_crc ^= field == 3;
            struct run *later = run_start(&stream, &first->points);
            assert_true(reads_right(later, roundup(sound.offset, MEGABYTE / 8), 1));
            assert_true(inflater_take_bad_point(later->section.inflater));
            assert_reads_right(later);
            run_end(later);
            *point = sound;
        }
    }
    run_end(first);
}

static void points_do_not_hide_a_damaged_stream(void **state UNUSED)
{
    AUTO_BUFFER stream = stream_of(0, 8, Z_DEFAULT_STRATEGY);
    struct run *first = first_run(&stream, SIZE);
    stream.data[MEGABYTE] ^= 1;
    struct run *later = run_start(&stream, &first->points);
    section_all(&later->section);
    assert_true(later->elf.is_damaged);
    assert_true(later->diag.has_doubt);
    run_end(later);
    run_end(first);
}

/* Ways in which another ISA-L could inflate rightly, and yet treat its state differently. */
static enum { AS_IT_IS, OWN_LAST_FLAG, OWN_BITS, OWN_WINDOW, CHANGES } change;

int isal_inflate(struct inflate_state *state)
{
    static _Thread_local uint32_t is_last;
    int (*const real)(struct inflate_state *) = dlsym(RTLD_NEXT, "isal_inflate");
    const bool is_new = state->block_state == ISAL_BLOCK_NEW_HDR && !state->total_out;
    if (change == OWN_LAST_FLAG && !is_new)
        state->bfinal = is_last;
    if (change == OWN_BITS && is_new)
        state->read_in = state->read_in_length = 0;
    if (change == OWN_WINDOW && is_new)
        memset(state->tmp_out_buffer, 0, ZLIB_WINDOW_SIZE);
    const int result = real(state);
    is_last = state->bfinal;
    return result;
}

static void a_library_that_has_changed_gets_no_points(void **state UNUSED)
{
    AUTO_BUFFER stream = stream_of(1, 8, Z_DEFAULT_STRATEGY);
    struct run *first = first_run(&stream, SIZE);
    assert_true(first->points.count);
    for (change = OWN_LAST_FLAG; change < CHANGES; change++) {
        for (int has_stored = 0; has_stored < 2; has_stored++) {
            struct run *run = run_start(&stream, has_stored ? &first->points : NULL);
            assert_true(reads_right(run, SIZE - 100, 100));
            assert_true(reads_right(run, 0, SIZE));
            assert_false(run->elf.is_damaged);
            assert_int_equal(inflater_work(run->section.inflater), SIZE);
            inflater_points(run->section.inflater, &run->points);
            assert_int_equal(run->points.count, 0);
            run_end(run);
        }
    }
    change = AS_IT_IS;
    run_end(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_are_zlibs),
        cmocka_unit_test(a_later_run_inflates_only_a_piece),
        cmocka_unit_test(a_piece_of_units_is_inflated_only_as_far_as_needed),
        cmocka_unit_test(what_was_evicted_comes_back),
        cmocka_unit_test(a_later_run_extends_a_prefix),
        cmocka_unit_test(a_wrong_point_goes_unnoticed),
        cmocka_unit_test(points_do_not_hide_a_damaged_stream),
        cmocka_unit_test(a_library_that_has_changed_gets_no_points),
    };
    return cmocka_run_group_tests(tests, make_contents, NULL);
}
