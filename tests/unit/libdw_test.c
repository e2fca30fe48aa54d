/* Our DWARF readers against libdw, on the C library and its debug file (libc6-dbg).
 * Each test also demands a large count, so that it cannot pass by comparing nothing. */
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "dwarf/info/lists.h"
#include "dwarf/line/table.h"
#include "index/index.h"
#include "tests/unit/libdw_test.h"

enum { SAMPLE_STEP = 23 };

static struct {
    struct search_paths paths;
    struct diag diag;
    struct finder finder;
    struct binary *binary;
    struct index *index;
    int debug_descriptor;
    Dwarf *libdw;
} libc;

static struct counts {
    uint64_t units, entries, ranges, locations, rows, chains, inlined;
} compared;

typedef ARRAY(Dwarf_Die) libdw_die_array;

static int open_libc(void **state UNUSED)
{
    diag_init(&libc.diag);
    libc.finder = (struct finder){.paths = &libc.paths, .diag = &libc.diag};
    libc.binary = finder_open(&libc.finder, libc_path(), NULL);
    const struct elf_file *debug = libc.binary ? binary_dwarf_file(libc.binary) : NULL;
    if (!debug) {
        print_error("no DWARF for %s; install libc6-dbg\n", libc_path());
        return -1;
    }
    libc.index = index_create(libc.binary, RECORD_ARGUMENTS);
    libc.debug_descriptor = open(debug->path, O_RDONLY);
    libc.libdw = dwarf_begin(libc.debug_descriptor, DWARF_C_READ);
    return libc.libdw ? 0 : -1;
}

static int close_libc(void **state UNUSED)
{
    if (!libc.libdw)
        return 0;
    dwarf_end(libc.libdw);
    close(libc.debug_descriptor);
    index_destroy(libc.index);
    finder_deinit(&libc.finder);
    diag_deinit(&libc.diag);
    return 0;
}

static bool same_string(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static const char *inherited_string(Dwarf_Die *die, uint32_t name)
{
    return dwarf_formstring(dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}));
}

/* The linker leaves discarded code at address 0, which libdw reports and we leave out. */
static bool is_live(uint64_t address)
{
    const struct section *section = elf_section_at(libc.binary->elf, address);
    return section && section->flags & SHF_EXECINSTR;
}

static range_array libdw_ranges(Dwarf_Die *die)
{
    range_array ranges = {0};
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start < end && is_live(start))
            array_push(&ranges, (struct range){start, end});
    return ranges;
}

static void each_unit(void (*compare)(struct unit *, Dwarf_Die *))
{
    struct unit_section *info = &index_dwarf(libc.index)->main.info;
    uint64_t offset = 0;
    Dwarf_Die root;
    compared = (struct counts){0};
    for (Dwarf_CU *theirs = NULL;
         dwarf_get_units(libc.libdw, theirs, &theirs, NULL, NULL, &root, NULL) == 0;) {
        struct unit *unit = unit_from(info, offset);
        assert_non_null(unit);
        assert_int_equal(unit->offset, dwarf_dieoffset(&root) - dwarf_cuoffset(&root));
        compare(unit, &root);
        offset = unit->end;
        compared.units++;
    }
    assert_null(unit_from(info, offset));
    assert_int_equal(libc.diag.damage.count, 0);
}

static void compare_ranges(const struct die *die, Dwarf_Die *theirs)
{
    range_array ours = {0}, expected = libdw_ranges(theirs);
    die_ranges(die, &ours);
    assert_at(die->offset, ours.count == expected.count);
    assert_memory_equal(ours.items, expected.items, ours.count * sizeof *ours.items);
    compared.ranges += ours.count;
    array_deinit(&ours);
    array_deinit(&expected);
}

/* libdw's own list reader gives up at an operation that it does not know, such as
 * DW_OP_GNU_uninit. The entries before that one can still be compared. */
static void compare_locations(const struct die *die, Dwarf_Die *theirs)
{
    Dwarf_Attribute list;
    list_entry_array ours = {0};
    const bool is_list = dwarf_attr(theirs, DW_AT_location, &list) &&
                         (list.form == DW_FORM_sec_offset || list.form == DW_FORM_loclistx);
    assert_at(die->offset, die_location_list(die, AT_LOCATION, &ours) == is_list);
    Dwarf_Addr base, start, end;
    Dwarf_Op *operations;
    size_t size, seen = 0;
    ptrdiff_t next = 0;
    while (is_list &&
           (next = dwarf_getlocations(&list, next, &base, &start, &end, &operations, &size)) > 0) {
        if (!is_live(start))
            continue;
        assert_at(die->offset, seen < ours.count && ours.items[seen].range.start == start &&
                                   ours.items[seen].range.end == end);
        seen++;
    }
    assert_at(die->offset, next < 0 ? seen < ours.count &&
                                          memchr(ours.items[seen].expression.data, DW_OP_GNU_uninit,
                                                 ours.items[seen].expression.size)
                                    : seen == ours.count);
    compared.locations += seen;
    array_deinit(&ours);
}

/* We treat what a call site refers to as its origin, as the GNU forerunner spelt it. */
static const char *libdw_name(Dwarf_Die *die)
{
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    const bool refers = dwarf_attr(die, DW_AT_call_origin, &reference) ||
                        dwarf_attr(die, DW_AT_call_parameter, &reference);
    return dwarf_diename(refers ? dwarf_formref_die(&reference, &origin) : die);
}

static void compare_tree(const struct die *die, Dwarf_Die *theirs)
{
    assert_int_equal(die->offset, dwarf_dieoffset(theirs));
    assert_at(die->offset, die->tag == dwarf_tag(theirs));
    assert_at(die->offset, same_string(die_inherited_string(die, AT_NAME), libdw_name(theirs)));
    compare_ranges(die, theirs);
    compare_locations(die, theirs);
    compared.entries++;

    struct die child;
    Dwarf_Die their_child;
    bool they_have_more = dwarf_child(theirs, &their_child) == 0;
    die_each_child (&child, die) {
        assert_at(child.offset, they_have_more);
        compare_tree(&child, &their_child);
        they_have_more = dwarf_siblingof(&their_child, &their_child) == 0;
    }
    assert_at(die->offset, !they_have_more);
}

static void compare_entries(struct unit *unit, Dwarf_Die *their_root)
{
    struct die root;
    assert_true(die_read(unit, unit->root_offset, &root));
    compare_tree(&root, their_root);
}

static void entries_and_lists_match(void **state UNUSED)
{
    each_unit(compare_entries);
    assert_many("units", compared.units, 1000);
    assert_many("entries", compared.entries, 300000);
    assert_many("ranges", compared.ranges, 10000);
    assert_many("location ranges", compared.locations, 50000);
}

static void compare_row(const struct line_table *table, const struct line_row *row, Dwarf_Die *root)
{
    Dwarf_Line *theirs = dwarf_getsrc_die(root, row->address);
    assert_at(row->address, row->is_gap == !theirs);
    if (!theirs)
        return;
    int line;
    uint32_t discriminator;
    dwarf_lineno(theirs, &line);
    dwarf_linediscriminator(theirs, &discriminator);
    const char *file = line_file_name(table, row->covering.file);
    assert_at(row->address, row->covering.line == (uint32_t)line);
    assert_at(row->address, row->discriminator == discriminator);
    assert_at(row->address, file && same_string(path_basename(file),
                                                path_basename(dwarf_linesrc(theirs, NULL, NULL))));
    compared.rows++;
}

/* Wherever libdw has a row in the range, one of ours must start. */
static void assert_no_row_missing(const line_row_array *rows, struct range range, Dwarf_Die *root)
{
    Dwarf_Lines *lines;
    size_t count;
    assert_int_equal(dwarf_getsrclines(root, &lines, &count), 0);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr address;
        dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
        if (!range_holds(range, address))
            continue;
        const size_t below = array_count_up_to(rows, address);
        assert_at(address, below && rows->items[below - 1].address == address);
    }
}

static void compare_lines(struct unit *unit, Dwarf_Die *root)
{
    struct line_table table;
    range_array ranges = libdw_ranges(root);
    line_table_init(&table, unit);
    array_each (range, &ranges) {
        line_row_array rows = {0};
        line_table_rows(&table, *range, 0, &rows);
        array_each (row, &rows)
            compare_row(&table, row, root);
        assert_no_row_missing(&rows, *range, root);
        array_deinit(&rows);
    }
    line_table_deinit(&table);
    array_deinit(&ranges);
}

static void line_rows_match(void **state UNUSED)
{
    each_unit(compare_lines);
    assert_many("line rows", compared.rows, 100000);
}

static void list_functions(Dwarf_Die *parent, libdw_die_array *out)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_subprogram &&
            (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges)))
            array_push(out, child);
        list_functions(&child, out);
    }
}

static bool find_inlined(Dwarf_Die *parent, uint64_t address, libdw_die_array *chain)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_lexical_block && find_inlined(&child, address, chain))
            return true;
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
            array_push(chain, child);
            find_inlined(&child, address, chain);
            return true;
        }
    }
    return false;
}

/* Assembly gives each alias an entry of its own; gdb takes the last. */
static libdw_die_array libdw_chain(const libdw_die_array *functions, uint64_t address)
{
    libdw_die_array chain = {0};
    for (size_t i = functions->count; i-- && !chain.count;) {
        if (dwarf_haspc(&functions->items[i], address) > 0) {
            array_push(&chain, functions->items[i]);
            find_inlined(&functions->items[i], address, &chain);
        }
    }
    return chain;
}

static void compare_chain(const libdw_die_array *functions, uint64_t address)
{
    struct record record;
    scope_array scopes = {0};
    libdw_die_array chain = libdw_chain(functions, address);
    assert_at(address, index_find(libc.index, address, &record));
    record_scopes_at(&record, address, &scopes);
    assert_at(address, scopes.count == chain.count);
    for (size_t i = 0; i < MIN(scopes.count, chain.count); i++) {
        Dwarf_Die *theirs = &chain.items[i];
        Dwarf_Word line = 0;
        dwarf_formudata(dwarf_attr(theirs, DW_AT_call_line, &(Dwarf_Attribute){0}), &line);
        const char *symbol = inherited_string(theirs, DW_AT_linkage_name) ?: dwarf_diename(theirs);
        assert_at(address,
                  same_string(origin_get(record.pool, scopes.items[i].origin).symbol, symbol));
        assert_at(address, scopes.items[i].call_line == line);
    }
    compared.chains++;
    compared.inlined += chain.count > 1;
    array_deinit(&scopes);
    array_deinit(&chain);
}

static void compare_chains(struct unit *unit UNUSED, Dwarf_Die *root)
{
    libdw_die_array functions = {0};
    list_functions(root, &functions);
    array_each (function, &functions) {
        range_array ranges = libdw_ranges(function);
        array_each (range, &ranges)
            for (uint64_t address = range->start; address < range->end; address += SAMPLE_STEP)
                compare_chain(&functions, address);
        array_deinit(&ranges);
    }
    array_deinit(&functions);
}

static void inline_chains_match(void **state UNUSED)
{
    each_unit(compare_chains);
    assert_many("inline chains", compared.chains, 30000);
    assert_many("of them in inlined code", compared.inlined, 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_and_lists_match),
        cmocka_unit_test(line_rows_match),
        cmocka_unit_test(inline_chains_match),
    };
    return cmocka_run_group_tests(tests, open_libc, close_libc);
}
