/* The first few look-ups scan a table and later ones search a sorted copy. Both must agree. */
#include "dwarf/info/unit_ranges.h"
#include "dwarf/line/search.h"
#include "tests/unit/libdw_test.h"

/* Steps that share no factor with any alignment. */
enum { ADDRESS_STEP = 1009, SYMBOL_STEP = 13 };

static const struct search_paths paths;
static struct diag diag;
static struct finder finder = {.paths = &paths, .diag = &diag};
static struct binary *libc;

static struct symbols unsorted_symbols(void)
{
    const struct symbols *symbols = binary_symbols(libc);
    return (struct symbols){.tables = {symbols->tables[0], symbols->tables[1]}};
}

static bool assert_same_symbol_at(uint64_t address)
{
    struct symbols fresh = unsorted_symbols();
    struct symbol scanned = {0}, searched = {0};
    const bool found = symbols_at(&fresh, address, &scanned);
    assert_at(address, found == symbols_at(binary_symbols(libc), address, &searched));
    assert_at(address, scanned.name == searched.name && scanned.address == searched.address);
    symbols_deinit(&fresh);
    return found;
}

static void symbols_by_address(void **state UNUSED)
{
    const struct symbols *symbols = binary_symbols(libc);
    uint64_t found = 0;
    symbols_address_order(binary_symbols(libc));
    for (uint32_t number = 0; number < symbols_count(symbols); number += SYMBOL_STEP) {
        const struct symbol symbol = symbols_get(symbols, number);
        found += assert_same_symbol_at(symbol.address);
        found += assert_same_symbol_at(symbol.address - 1);
        found += assert_same_symbol_at(symbol.address + symbol.size);
    }
    assert_many("symbols found", found, 500);
}

static void symbols_by_name(void **state UNUSED)
{
    struct symbols *symbols = binary_symbols(libc);
    uint64_t found = 0;
    symbols_name_table(symbols);
    for (uint32_t number = 0; number < symbols_count(symbols); number += SYMBOL_STEP) {
        const char *full = symbols_get(symbols, number).name;
        char *name = strndup(full, strcspn(full, "@"));
        struct symbols fresh = unsorted_symbols();
        struct symbol scanned = {0}, hashed = {0};
        found += symbols_named(&fresh, name, &scanned);
        symbols_named(symbols, name, &hashed);
        free(name);
        assert_at(number, scanned.name == hashed.name && scanned.address == hashed.address);
    }
    assert_many("names found", found, 300);
}

static void units_by_address(void **state UNUSED)
{
    struct dwarf *sorted = dwarf_create(libc), *scanned = dwarf_create(libc);
    u64_array expected = {0}, actual = {0}, batch = {0};
    uint64_t found = 0;
    sorted->hint_readings = UINT16_MAX;
    for (uint64_t address = 0; address < libc->elf->bytes.size; address += ADDRESS_STEP) {
        scanned->hint_readings = MIN(scanned->hint_readings, 1U);
        /* Some are looked up alone, and some in a batch. */
        if (address / ADDRESS_STEP % 40 == 0) {
            batch.count = 0;
            while (batch.count < 20)
                array_push(&batch, address + batch.count * ADDRESS_STEP);
            dwarf_expect_look_ups(scanned, &batch);
        }
        dwarf_hinted_offsets(sorted, address, &expected);
        dwarf_hinted_offsets(scanned, address, &actual);
        assert_at(address, actual.count == expected.count);
        for (size_t i = 0; i < actual.count; i++)
            assert_at(address, actual.items[i] == expected.items[i]);
        found += actual.count;
    }
    array_deinit(&batch);
    assert_many("units found", found, 500);
    array_deinit(&expected);
    array_deinit(&actual);
    dwarf_destroy(sorted);
    dwarf_destroy(scanned);
}

static void opcodes_of_line_programs(void **state UNUSED)
{
    const uint8_t pattern[] = {0, 1, DW_LNE_end_sequence};
    struct cursor in =
        cursor_over(section_all(elf_section(binary_dwarf_file(libc), ".debug_line")));
    uint64_t found = 0;
    for (const uint8_t *next; cursor_left(&in); found++) {
        next = memmem(in.at, cursor_left(&in), pattern, sizeof pattern);
        assert_at(found, line_skip_past(&in, DW_LNE_end_sequence, 0) == (next != NULL));
        assert_at(found, in.at == (next ? next + sizeof pattern : in.end));
    }
    assert_many("ends of sequences", found, 1000);
}

static int open_libc(void **state UNUSED)
{
    diag_init(&diag);
    libc = finder_open(&finder, libc_path(), NULL);
    return libc && binary_dwarf_file(libc) ? 0 : -1;
}

static int close_libc(void **state UNUSED)
{
    finder_deinit(&finder);
    diag_deinit(&diag);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_by_address),
        cmocka_unit_test(symbols_by_name),
        cmocka_unit_test(units_by_address),
        cmocka_unit_test(opcodes_of_line_programs),
    };
    return cmocka_run_group_tests(tests, open_libc, close_libc);
}
