/* Properties of core/base and dwarf/expr, on seeded random inputs and on known answers. */
#include <locale.h>
#include <stdio.h>
#include <unistd.h>
#include <wchar.h>

#include "core/base/file.h"
#include "core/base/leb.h"
#include "core/base/map.h"
#include "core/base/text.h"
#include "dwarf/expr/evaluate.h"
#include "tests/unit/unit_test.h"

#define BYTES(...) ((struct span){(const uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__}})

enum { ROUNDS = 20000 };
enum { INT8 = 1, UINT8, DOUBLE }; /* the offsets of the base types that expressions may name */

static uint64_t random_state;

/* Each test starts from the same seed, so that it fails alone as it does among the others. */
static int seed(void **state UNUSED)
{
    random_state = 0x9e3779b97f4a7c15;
    return 0;
}

static uint64_t random_bits(void)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return random_state;
}

/* Every width is as likely as any other, and so is either sign. */
static uint64_t random_number(void)
{
    const uint64_t shape = random_bits(), value = random_bits() >> shape % 64;
    return shape & 64 ? ~value : value;
}

static void uneven_numbers_are_plain_leb128(void **state UNUSED)
{
    AUTO_BUFFER plain = {0}, uneven = {0};
    for (int i = 0; i < ROUNDS; i++) {
        const uint64_t number = random_number();
        plain.size = uneven.size = 0;
        buffer_uleb(&plain, number);
        buffer_uneven_uleb(&uneven, number);
        const size_t size = plain.size;
        buffer_sleb(&plain, (int64_t)number);
        buffer_uneven_sleb(&uneven, (int64_t)number);
        assert_true(span_equal(buffer_span(&plain), buffer_span(&uneven)));
        struct cursor in = cursor_over(buffer_span(&plain));
        assert_int_equal(cursor_uneven_uleb(&in), number);
        assert_int_equal(cursor_left(&in), plain.size - size);
        in = cursor_over((struct span){plain.data, size - 1});
        cursor_uneven_uleb(&in);
        assert_true(in.failed);
    }
}

static void numbers_round_trip(void **state UNUSED)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        AUTO_BUFFER out = {0};
        const uint64_t value = random_number(), size = 1 + round % 8;
        buffer_uleb(&out, value);
        buffer_sleb(&out, (int64_t)value);
        buffer_uint(&out, value, size);
        struct cursor in = cursor_over(buffer_span(&out));
        assert_int_equal(cursor_uleb(&in), value);
        assert_int_equal(cursor_sleb(&in), value);
        assert_int_equal(cursor_uint(&in, size), truncate_to(value, size));
        assert_false(in.failed || cursor_left(&in));
    }
}

static void failure_sticks(void **state UNUSED)
{
    struct cursor in = cursor_over(span_slice(BYTES(1, 2, 0, 9), 0, 3));
    assert_int_equal(cursor_u32(&in), 0);
    assert_int_equal(cursor_u8(&in), 0);
    assert_int_equal(cursor_uleb(&in), 0);
    assert_string_equal(cursor_string(&in), "");
    assert_true(in.failed);
}

static void truncated_varints_fail(void **state UNUSED)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        AUTO_BUFFER out = {0};
        buffer_uleb(&out, random_number());
        struct cursor in = cursor_over(span_slice(buffer_span(&out), 0, random_bits() % out.size));
        assert_int_equal(round % 2 ? cursor_uleb(&in) : (uint64_t)cursor_sleb(&in), 0);
        assert_true(in.failed);
    }
}

struct item {
    uint64_t key, position;
};

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return compare_u64(a->key, b->key) ?: compare_u64(a->position, b->position);
}

static void sort_is_stable(void **state UNUSED)
{
    for (size_t count = 0; count < ROUNDS; count += 1 + count / 8) {
        AUTO_FREE struct item *items = allocate_zeroed(count + 1, sizeof *items);
        AUTO_FREE struct item *expected = allocate_zeroed(count + 1, sizeof *items);
        const uint64_t mask = random_number();
        for (size_t i = 0; i < count; i++)
            items[i] = expected[i] = (struct item){random_number() & mask, i};
        sort_by_key(items, count, sizeof *items);
        qsort(expected, count, sizeof *items, compare_items);
        assert_memory_equal(items, expected, count * sizeof *items);
    }
}

static void map_acts_as_an_array(void **state UNUSED)
{
    uint64_t expected[4096] = {0};
    struct map map = {0};
    size_t count = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const uint64_t slot = random_bits() % COUNT_OF(expected);
        const uint64_t key = slot % 2 ? slot : slot << 52; /* differing at either end only */
        assert_int_equal(map_get(&map, key).number, expected[slot]);
        count += !expected[slot];
        expected[slot] = random_bits();
        map_put_number(&map, key, expected[slot]);
    }
    assert_int_equal(map.count, count);
    map_deinit(&map);
}

static void assert_printable(struct span text)
{
    for (size_t at = 0, size; at < text.size; at += size) {
        wchar_t character = 0;
        size = mbrtowc(&character, (const char *)text.data + at, text.size - at, &(mbstate_t){0});
        assert_in_range(size, 1, 4);
        assert_in_range(character, ' ', 0x10ffff);
        assert_not_in_range(character, 0x7f, 0x9f);
        assert_not_in_range(character, 0xd800, 0xdfff);
        assert_true(is_printable((uint32_t)character));
    }
}

static void any_bytes_become_printable(void **state UNUSED)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        AUTO_BUFFER bytes = {0}, text = {0};
        /* Half of them are continuation bytes, or long characters would hardly occur. */
        for (size_t left = round % 24; left; left--)
            buffer_byte(&bytes, random_bits() & 1 ? random_bits() : 0x80 | random_bits() % 64);
        append_printable(buffer_span(&bytes), &text);
        assert_printable(buffer_span(&text));
    }
}

static void only_unsafe_text_is_escaped(void **state UNUSED)
{
    AUTO_BUFFER text = {0};
    append_printable(BYTES('a', 0xc3, 0xa9, 0x1b, 0, 0xe2, 0x80, 0xae, 0xc3), &text);
    assert_string_equal(buffer_text(&text), "a\u00e9\\033\\000\\342\\200\\256\\303");
}

static void one_unsafe_byte_is_found_wherever_it_is(void **state UNUSED)
{
    uint8_t line[20];
    for (size_t at = 0; at < sizeof line; at++) {
        for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
            AUTO_BUFFER text = {0};
            memset(line, at % 2 ? ' ' : '~', sizeof line);
            line[at] = (uint8_t)byte;
            append_printable((struct span){line, sizeof line}, &text);
            assert_int_equal(text.size, sizeof line + (byte < ' ' || byte > '~' ? 3 : 0));
        }
    }
}

static void addresses_are_written_as_by_printf(void **state UNUSED)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        const uint64_t address = random_bits() >> round % 64;
        const uint8_t word_size = random_bits() & 1 ? 4 : 8;
        AUTO_FREE char *expected = string_format("0x%0*jx", 2 * word_size, address);
        char text[ADDRESS_TEXT_SIZE];
        address_text(address, word_size, text);
        assert_string_equal(text, expected);
    }
}

static void a_search_counts_the_keys_up_to_its_own(void **state UNUSED)
{
    u64_array keys = {0};
    for (uint64_t next = 1; keys.count < 100; next += random_bits() % 3) {
        size_t expected = 0;
        for (uint64_t key = 0; key <= next + 1; key++) {
            while (expected < keys.count && keys.items[expected] <= key)
                expected++;
            assert_int_equal(array_count_up_to(&keys, key), expected);
        }
        array_push(&keys, next);
    }
    array_deinit(&keys);
}

static uint16_t base_type(void *unit UNUSED, uint64_t offset)
{
    if (offset == DOUBLE)
        return base_type_code(DW_ATE_float, 8);
    return base_type_code(offset == INT8 ? DW_ATE_signed : DW_ATE_unsigned, 1);
}

static const struct expression_format format = {8, 4, .base_type = base_type};
static const struct expression_host host = {.word_size = 8};

static void assert_same_operation(const struct operation *a, const struct operation *b)
{
    assert_int_equal(a->code, b->code);
    assert_int_equal(a->type, b->type);
    assert_true(span_equal(a->block, b->block));
    /* Not packed: the entry that an implicit pointer names, and a branch's distance in bytes. */
    if (a->code != DW_OP_implicit_pointer)
        assert_int_equal(a->number, b->number);
    if (a->code != DW_OP_bra && a->code != DW_OP_skip)
        assert_int_equal(a->offset, b->offset);
}

static void assert_survives_packing(const operation_array *operations)
{
    AUTO_BUFFER packed = {0};
    operation_array unpacked = {0};
    expression_pack(operations, &packed);
    assert_true(expression_unpack(buffer_span(&packed), &unpacked));
    assert_int_equal(unpacked.count, operations->count);
    for (size_t i = 0; i < MIN(unpacked.count, operations->count); i++)
        assert_same_operation(&operations->items[i], &unpacked.items[i]);
    array_deinit(&unpacked);
}

static void expressions_round_trip(void **state UNUSED)
{
    operation_array operations = {0};
    size_t decoded = 0;
    for (size_t round = 0; round < 10 * ROUNDS; round++) {
        uint8_t bytes[12];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)random_bits();
        if (expression_decode((struct span){bytes, 1 + round % sizeof bytes}, &format,
                              &operations)) {
            assert_survives_packing(&operations);
            decoded++;
        }
    }
    assert_true(decoded > ROUNDS / 2);
    array_deinit(&operations);
}

static bool compute(struct span bytes, unsigned __int128 *out)
{
    operation_array operations = {0};
    assert_true(expression_decode(bytes, &format, &operations));
    assert_survives_packing(&operations);
    const bool known = expression_compute(&operations, &host, NULL, out);
    array_deinit(&operations);
    return known;
}

static uint64_t result_of(struct span bytes)
{
    unsigned __int128 result = 0;
    assert_true(compute(bytes, &result));
    return (uint64_t)result;
}

#define RESULT(...) result_of(BYTES(__VA_ARGS__))
#define REFUSES(...) (!compute(BYTES(__VA_ARGS__), &(unsigned __int128){0}))
#define TYPED(type, byte) DW_OP_const1u, byte, DW_OP_convert, type

static void arithmetic_follows_types(void **state UNUSED)
{
    assert_int_equal(RESULT(DW_OP_const1s, 0xf9, DW_OP_lit2, DW_OP_div), -3);
    assert_int_equal(RESULT(DW_OP_const1s, 0xff, DW_OP_lit10, DW_OP_mod), UINT64_MAX % 10);
    assert_int_equal(RESULT(TYPED(UINT8, 200), TYPED(UINT8, 100), DW_OP_plus), 44);
    assert_int_equal(RESULT(TYPED(UINT8, 200), TYPED(UINT8, 1), DW_OP_lt), false);
    assert_int_equal(RESULT(TYPED(INT8, 200), TYPED(INT8, 1), DW_OP_lt), true);
    assert_int_equal(RESULT(TYPED(INT8, 0x80), TYPED(INT8, 1), DW_OP_shra), 0xc0);
    assert_int_equal(RESULT(TYPED(INT8, 0xfe), DW_OP_convert, 0), -2);
    assert_int_equal(RESULT(TYPED(DOUBLE, 3), TYPED(DOUBLE, 2), DW_OP_div), 0x3ff8000000000000);
    assert_true(REFUSES(DW_OP_lit1, DW_OP_lit0, DW_OP_div));
    assert_true(REFUSES(DW_OP_lit1, DW_OP_plus));
}

static void branches_reach_their_targets(void **state UNUSED)
{
    assert_int_equal(RESULT(DW_OP_lit7, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_lit9), 7);
    assert_int_equal(RESULT(DW_OP_lit7, DW_OP_lit0, DW_OP_bra, 1, 0, DW_OP_lit9), 9);
    /* Doubles 1 five times. */
    assert_int_equal(RESULT(DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_dup, DW_OP_plus, DW_OP_swap,
                            DW_OP_lit1, DW_OP_minus, DW_OP_dup, DW_OP_bra, 0xf6, 0xff, DW_OP_drop),
                     32);
    operation_array operations = {0};
    const struct span into_operand = BYTES(DW_OP_skip, 1, 0, DW_OP_const1u, DW_OP_nop);
    assert_false(expression_decode(into_operand, &format, &operations));
    array_deinit(&operations);
}

static void endless_loops_are_refused(void **state UNUSED)
{
    assert_true(REFUSES(DW_OP_lit1, DW_OP_skip, 0xfd, 0xff));
    assert_true(REFUSES(DW_OP_lit1, DW_OP_skip, 0xfc, 0xff)); /* this one also fills the stack */
}

static void pieces_keep_their_places(void **state UNUSED)
{
    operation_array operations = {0};
    piece_array pieces = {0};
    const struct span bytes =
        BYTES(DW_OP_reg3, DW_OP_piece, 4, DW_OP_piece, 2, DW_OP_lit9, DW_OP_stack_value,
              DW_OP_bit_piece, 5, 1, DW_OP_lit16, DW_OP_piece, 8);
    assert_true(expression_decode(bytes, &format, &operations));
    assert_true(expression_locate(&operations, &host, &pieces));
    assert_int_equal(pieces.count, 4);
    const struct piece *at = pieces.items;
    assert_true(at[0].kind == PIECE_REGISTER && at[0].number == 3 && at[0].bit_size == 32);
    assert_true(at[1].kind == PIECE_MISSING && at[1].bit_size == 16);
    assert_true(at[2].kind == PIECE_VALUE && at[2].value.bits == 9);
    assert_true(at[2].bit_size == 5 && at[2].bit_offset == 1);
    assert_true(at[3].kind == PIECE_MEMORY && at[3].number == 16 && at[3].bit_size == 64);
    array_deinit(&operations);
    array_deinit(&pieces);
}

/* More parts than are copied, so that both ways are asked twice. */
static void parts_of_a_file_keep_their_bytes_and_addresses(void **state)
{
    (void)state;
    enum { PARTS = 2000, STEP = 1031, PART_SIZE = 300 };
    AUTO_BUFFER bytes = {0};
    for (uint32_t i = 0; bytes.size < (size_t)PARTS * STEP; i++)
        buffer_uint(&bytes, i, 4);
    FILE *stream = tmpfile();
    assert_int_equal(write(fileno(stream), bytes.data, bytes.size), bytes.size);
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", fileno(stream));
    struct mapped_file file;
    assert_true(file_map(NULL, path, &file, NULL));
    const uint8_t *first[PARTS];
    size_t copied = 0;
    for (size_t i = 0; i < 2 * (size_t)PARTS; i++) {
        const size_t number = i % PARTS, offset = (PARTS - 1 - number) * STEP;
        const struct span mapped = span_slice(file.bytes, offset, number ? PART_SIZE : STEP);
        const struct span part = (number % 2 ? file_copy_of : file_copy_near)(file.copies, mapped);
        assert_true(span_equal(part, span_slice(buffer_span(&bytes), offset, mapped.size)));
        if (i < PARTS)
            first[number] = part.data;
        assert_ptr_equal(part.data, first[number]);
        copied += i < PARTS && part.data != mapped.data;
    }
    assert_in_range(copied, 1, PARTS - 1);
    assert_ptr_equal(file_copy_of(file.copies, span_slice(buffer_span(&bytes), 0, 8)).data,
                     bytes.data);
    file_unmap(&file);
    fclose(stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(numbers_round_trip, seed),
        cmocka_unit_test_setup(uneven_numbers_are_plain_leb128, seed),
        cmocka_unit_test(failure_sticks),
        cmocka_unit_test_setup(truncated_varints_fail, seed),
        cmocka_unit_test_setup(sort_is_stable, seed),
        cmocka_unit_test_setup(map_acts_as_an_array, seed),
        cmocka_unit_test_setup(any_bytes_become_printable, seed),
        cmocka_unit_test(only_unsafe_text_is_escaped),
        cmocka_unit_test(one_unsafe_byte_is_found_wherever_it_is),
        cmocka_unit_test(parts_of_a_file_keep_their_bytes_and_addresses),
        cmocka_unit_test(addresses_are_written_as_by_printf),
        cmocka_unit_test(a_search_counts_the_keys_up_to_its_own),
        cmocka_unit_test_setup(expressions_round_trip, seed),
        cmocka_unit_test(arithmetic_follows_types),
        cmocka_unit_test(branches_reach_their_targets),
        cmocka_unit_test(endless_loops_are_refused),
        cmocka_unit_test(pieces_keep_their_places),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
