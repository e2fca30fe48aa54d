/* Entering zlib streams in the middle, against the contents that zlib made them from. */
#define ZLIB_CONST
#include <zlib.h>

#include "core/base/parallel.h"
#include "core/elf/block_finder.h"
#include "core/elf/zlib_entry.h"
#include "tests/unit/unit_test.h"
#include "tests/unit/zlib_streams.h"

enum { MEGABYTE = 1 << 20, SIZE = 12 * MEGABYTE + 4321, SHORT_SIZE = 900 << 10 };

/* A unit starts with its length, this, and its number. */
static const char MAGIC[] = "a unit starts";
enum { UNIT_SIZE = 200003, MAGIC_AT = 4, NUMBER_AT = MAGIC_AT + sizeof MAGIC };

static uint8_t bytes[SIZE];
static const struct span contents = {bytes, SIZE};
static struct buffer stream;

/* Words from a vocabulary that keeps changing, so that old bytes cease to be copied. */
static int make_contents(void **state UNUSED)
{
    for (size_t at = 0; at + 8 <= SIZE; at += 8) {
        const uint64_t word = hash_mix(hash_mix(at, 1) % 500 + at / 4096 * 50, 3);
        const uint64_t letters = hash_mix(word, at >> 16) & UINT64_C(0x3f1f3f0f3f1f3f07);
        memcpy(bytes + at, &letters, sizeof letters);
    }
    for (size_t number = 0; (number + 1) * UNIT_SIZE <= SIZE; number++) {
        uint8_t *unit = bytes + number * UNIT_SIZE;
        memcpy(unit, &(uint32_t){UNIT_SIZE - MAGIC_AT}, MAGIC_AT);
        memcpy(unit + MAGIC_AT, MAGIC, sizeof MAGIC);
        unit[NUMBER_AT] = (uint8_t)number;
    }
    stream = deflated(contents, 1, 8, Z_DEFAULT_STRATEGY);
    return 0;
}

static int free_stream(void **state UNUSED)
{
    buffer_deinit(&stream);
    return 0;
}

/* Where each block starts, as zlib finds from the stream's start. */
struct block {
    uint64_t bit, offset;
};
typedef ARRAY(struct block) block_array;

static block_array blocks_of(struct span packed, size_t size)
{
    block_array blocks = {0};
    AUTO_FREE uint8_t *out = reallocate(NULL, size + 1, 1);
    z_stream z = {packed.data, (uInt)packed.size, .next_out = out, .avail_out = (uInt)size + 1};
    assert_int_equal(inflateInit(&z), Z_OK);
    while (inflate(&z, Z_BLOCK) == Z_OK)
        array_push(&blocks, (struct block){z.total_in * 8 - (z.data_type & 63), z.total_out});
    assert_int_equal(z.total_out, size);
    inflateEnd(&z);
    return blocks;
}

/* Returns how many of the places led to a point. */
static size_t enter_at_random(struct span packed, struct span plain, size_t count)
{
    block_array blocks = blocks_of(packed, plain.size);
    size_t entered = 0;
    for (size_t i = 0; i < count; i++) {
        struct restart_point point;
        uint64_t work = 0;
        if (!zlib_enter(packed, hash_mix(i, packed.size) % (packed.size / 2), SIZE, &point, &work))
            continue;
        const size_t number = array_count_up_to(&blocks, point.bit);
        const struct block block =
            blocks.items && number ? blocks.items[number - 1] : (struct block){0};
        assert_int_equal(block.bit, point.bit);
        assert_memory_equal(point.window, plain.data + block.offset - ZLIB_WINDOW_SIZE,
                            ZLIB_WINDOW_SIZE);
        free((void *)point.window);
        entered++;
    }
    array_deinit(&blocks);
    return entered;
}

static void every_level_and_strategy_is_entered_rightly_or_not_at_all(void **state UNUSED)
{
    const struct span plain = span_slice(contents, 0, SHORT_SIZE);
    for (int strategy = Z_DEFAULT_STRATEGY; strategy <= Z_FIXED; strategy++) {
        for (int level = 0; level <= 9; level++) {
            /* These three make the same kinds of block at all levels. */
            if (strategy >= Z_HUFFMAN_ONLY && level > 1)
                continue;
            AUTO_BUFFER packed = deflated(plain, level, 8 - level % 4, strategy);
            const size_t entered = enter_at_random(buffer_span(&packed), plain, 3);
            assert_int_equal(entered > 0, level && strategy != Z_FIXED);
        }
    }
}

static void stored_and_fixed_blocks_among_others_are_passed(void **state UNUSED)
{
    enum { PART = 20000, PARTS = 100 };
    static const int settings[][2] = {
        {6, Z_DEFAULT_STRATEGY}, {0, Z_DEFAULT_STRATEGY}, {1, Z_FIXED}};
    AUTO_BUFFER packed = {0};
    z_stream z = {.next_in = bytes, .avail_out = 2 * PART * PARTS};
    z.next_out = buffer_room(&packed, z.avail_out);
    assert_int_equal(deflateInit(&z, 6), Z_OK);
    for (size_t i = 0; i < PARTS; i++) {
        const int *setting = settings[hash_mix(i, 4) % COUNT_OF(settings)];
        assert_int_equal(deflateParams(&z, setting[0], setting[1]), Z_OK);
        z.avail_in = PART;
        assert_true(deflate(&z, i + 1 == PARTS ? Z_FINISH : i % 7 ? Z_BLOCK : Z_SYNC_FLUSH) >= 0);
    }
    packed.size = z.total_out;
    deflateEnd(&z);
    assert_in_range(
        enter_at_random(buffer_span(&packed), (struct span){bytes, (size_t)PART * PARTS}, 20), 10,
        20);
}

static void the_finder_finds_just_the_blocks(void **state UNUSED)
{
    const struct span packed = buffer_span(&stream);
    block_array blocks = blocks_of(packed, SIZE);
    assert_true(blocks.count > 40);
    for (size_t i = 1; blocks.items && i < 40; i++) {
        uint64_t bit;
        assert_true(find_block_header(
            packed, (struct range){blocks.items[i - 1].bit + 1, UINT64_MAX}, &bit));
        assert_int_equal(bit, blocks.items[i].bit);
    }
    array_deinit(&blocks);
}

static void list_units(void *context UNUSED, landmark_array *out)
{
    for (uint64_t offset = 0; offset + UNIT_SIZE <= SIZE; offset += UNIT_SIZE)
        array_push(out, (struct landmark){.offset = offset});
}

/* The context is NULL, or the range of units whose offsets it gets wrong. */
static bool locate_unit(void *context, const landmark_array *landmarks, struct span seen,
                        uint64_t *out)
{
    const uint8_t *magic = memmem(seen.data, seen.size - MIN(seen.size, 1), MAGIC, sizeof MAGIC);
    if (!magic || magic[sizeof MAGIC] >= landmarks->count)
        return false;
    const struct range *wrong = context;
    const uint8_t number = magic[sizeof MAGIC];
    *out = landmarks->items[number].offset + MAGIC_AT - (uint64_t)(magic - seen.data) +
           (wrong && number >= wrong->start && number < wrong->end);
    return true;
}

static struct run *guided_run(struct span plain, const struct buffer *packed,
                              const restart_point_array *stored, struct range *wrong)
{
    struct run *run = run_open(".debug_info", plain, buffer_span(packed), stored);
    inflater_set_guide(run->section.inflater, (struct guide){wrong, list_units, locate_unit});
    return run;
}

static void a_far_unit_is_read_without_what_lies_before(void **state UNUSED)
{
    struct run *first = guided_run(contents, &stream, NULL, NULL);
    assert_true(reads_right(first, 55 * UNIT_SIZE, UNIT_SIZE));
    /* Two entries: one checks the landmarks at the end. */
    assert_in_range(section_inflation_work(&first->section), 1, 2 * 3 * MEGABYTE);

    assert_false(inflater_points(first->section.inflater, &first->points));
    struct run *later = guided_run(contents, &stream, &first->points, NULL);
    assert_true(reads_right(later, 55 * UNIT_SIZE, UNIT_SIZE));
    assert_in_range(section_inflation_work(&later->section), 1, MEGABYTE);
    assert_reads_right(later);
    assert_false(inflater_take_bad_point(later->section.inflater));
    run_end(later);

    assert_reads_right(first);
    assert_true(inflater_points(first->section.inflater, &first->points));
    run_end(first);
}

static void a_whole_section_is_shared_and_checked(void **state UNUSED)
{
    for (int way = 0; way < 3; way++) {
        struct run *run = way ? run_open(".debug_info", contents, buffer_span(&stream), NULL)
                              : guided_run(contents, &stream, NULL, NULL);
        if (way == 2)
            inflater_expect_unit_walk(run->section.inflater, NULL);
        assert_true(reads_right(run, 0, SIZE));
        assert_true(inflater_points(run->section.inflater, &run->points));
        /* Only an entry inflates anything twice. */
        assert_int_equal(section_inflation_work(&run->section) > SIZE, processor_count() > 1);
        assert_in_range(section_inflation_work(&run->section), SIZE, SIZE * 3 / 2);
        run_end(run);
    }
}

/* Stored blocks hold, as their data, the blocks of another stream with the same landmarks. */
static void false_blocks_give_no_other_bytes(void **state UNUSED)
{
    AUTO_BUFFER nested = {0};
    while (nested.size < SIZE)
        buffer_append(&nested, span_slice(buffer_span(&stream), 0, SIZE - nested.size));
    const struct span plain = buffer_span(&nested);
    AUTO_BUFFER packed = deflated(plain, 0, 8, Z_DEFAULT_STRATEGY);
    uint64_t bit;
    assert_true(
        find_block_header(buffer_span(&packed), (struct range){MEGABYTE, UINT64_MAX}, &bit));
    for (int is_guided = 0; is_guided < 2; is_guided++) {
        struct run *run = is_guided ? guided_run(plain, &packed, NULL, NULL)
                                    : run_open(".debug_info", plain, buffer_span(&packed), NULL);
        assert_true(reads_right(run, is_guided ? SIZE - MEGABYTE : 0, SIZE));
        assert_reads_right(run);
        run_end(run);
    }
}

static void damage_gives_no_other_bytes_unnoticed(void **state UNUSED)
{
    for (size_t i = 0; i < 8; i++) {
        const size_t place = stream.size / 9 * (i + 1) + hash_mix(i, 5) % 1000;
        stream.data[place] ^= 0x10;
        struct run *run = i % 2 ? guided_run(contents, &stream, NULL, NULL)
                                : run_open(".debug_info", contents, buffer_span(&stream), NULL);
        if (i % 2 && i < 6)
            assert_true(reads_right(run, 60 * UNIT_SIZE, 1000));
        section_all(&run->section);
        assert_true(run->elf.is_damaged);
        assert_true(run->diag.has_doubt);
        run_end(run);
        stream.data[place] ^= 0x10;
    }
}

static void assert_guide_does_no_harm(struct range wrong)
{
    struct run *run = guided_run(contents, &stream, NULL, &wrong);
    assert_true(reads_right(run, 40 * UNIT_SIZE, 1000));
    assert_false(run->diag.has_doubt);
    run_end(run);
}

static void a_shifted_table_or_a_mistaken_unit_gives_no_other_bytes(void **state UNUSED)
{
    assert_guide_does_no_harm((struct range){2, UINT64_MAX});
    for (uint64_t unit = 30; unit <= 40; unit++)
        assert_guide_does_no_harm((struct range){unit, unit + 1});
}

static void errors_that_cancel_are_found_out_by_the_checksum(void **state UNUSED)
{
    struct run *run = guided_run(contents, &stream, NULL, &(struct range){2, 45});
    assert_false(reads_right(run, 40 * UNIT_SIZE, 1000));
    section_all(&run->section);
    assert_true(run->diag.has_doubt);
    run_end(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_finder_finds_just_the_blocks),
        cmocka_unit_test(every_level_and_strategy_is_entered_rightly_or_not_at_all),
        cmocka_unit_test(stored_and_fixed_blocks_among_others_are_passed),
        cmocka_unit_test(a_far_unit_is_read_without_what_lies_before),
        cmocka_unit_test(a_whole_section_is_shared_and_checked),
        cmocka_unit_test(false_blocks_give_no_other_bytes),
        cmocka_unit_test(damage_gives_no_other_bytes_unnoticed),
        cmocka_unit_test(a_shifted_table_or_a_mistaken_unit_gives_no_other_bytes),
        cmocka_unit_test(errors_that_cancel_are_found_out_by_the_checksum),
    };
    return cmocka_run_group_tests(tests, make_contents, free_stream);
}
