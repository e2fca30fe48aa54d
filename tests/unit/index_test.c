/* A complete index, stored and loaded again, against records made on demand, at every function.
 * And narrow records against whole ones. Pool ids differ between indexes, so each record is written
 * out by content and then compared. */
#include "index/index.h"
#include "index/records/type_record.h"
#include "tests/unit/libdw_test.h"

static char folder[] = "/tmp/fastbt-index-XXXXXX";

static struct counts {
    uint64_t functions, rows, scopes, variables, call_sites;
} described;

static void describe_bytes(struct span bytes, struct buffer *out)
{
    buffer_hex(out, bytes);
    buffer_byte(out, ';');
}

static void describe_string(const char *text, struct buffer *out)
{
    buffer_format(out, "%s;", text ?: "(none)");
}

static void describe_place(const struct pool *pool, struct place place, struct buffer *out)
{
    const struct source_file file = source_file_get(pool, place.file);
    describe_string(file.shown, out);
    describe_string(file.full, out);
    buffer_format(out, "%u;", place.line);
}

static void describe_type(const struct pool *pool, pool_id id, struct buffer *out)
{
    if (!id)
        return;
    const struct type_record type = type_record_get(pool, id);
    buffer_format(out, "<%d %x %ju %ju ", type.kind, type.flags, type.size, type.number);
    describe_string(pool_string(pool, type.name), out);
    describe_string(pool_string(pool, type.prefix), out);
    describe_bytes(type.bound, out);
    describe_type(pool, type.target, out);
    struct member_record member;
    for (struct cursor in = cursor_over(type.members); member_record_next(&in, &member);) {
        buffer_format(out, "%d %jd %ju ", member.kind, member.number, member.bit_size);
        describe_string(pool_string(pool, member.name), out);
        describe_bytes(member.location, out);
        describe_type(pool, member.type, out);
    }
    buffer_byte(out, '>');
}

static void describe_variables(const struct record *record, struct span list, struct buffer *out)
{
    struct variable variable;
    for (struct cursor in = cursor_over(list); scope_next_variable(record, &in, &variable);) {
        buffer_format(out, "\nvariable %s %d ", variable.name, variable.kind);
        describe_type(record->pool, variable.type, out);
        describe_bytes(variable.location, out);
        described.variables++;
    }
}

static void describe_scope(const struct record *record, struct scope scope, struct buffer *out)
{
    const struct origin origin = origin_get(record->pool, scope.origin);
    buffer_format(out, "\nscope %jx {", origin.definition);
    describe_string(origin.symbol, out);
    describe_string(origin.shown, out);
    describe_bytes(scope.ranges, out);
    describe_place(record->pool, (struct place){scope.call_file, scope.call_line}, out);
    describe_variables(record, scope.variables, out);
    struct scope child;
    for (struct cursor in = cursor_over(scope.children); scope_next_child(&in, &child);)
        describe_scope(record, child, out);
    buffer_byte(out, '}');
    described.scopes++;
}

static void describe_call_sites(const struct record *record, struct buffer *out)
{
    struct call_site site;
    struct cursor in = cursor_over(record->call_sites);
    while (record_next_call_site(record, &in, &site)) {
        buffer_format(out, "\ncall %jx %x %jx ", site.return_address, site.flags,
                      site.target_address);
        describe_string(pool_string(record->pool, site.target_name), out);
        describe_bytes(site.target_expression, out);
        describe_bytes(site.arguments, out);
        described.call_sites++;
    }
}

static void describe_rows(const struct record *record, struct range code, struct buffer *out)
{
    for (uint64_t address = code.start; address < code.end; address++) {
        struct row row;
        if (!record_row_at(record, address, &row) ||
            (row.address != address && address != code.start))
            continue;
        buffer_format(out, "\nrow %jx %u %d ", address, row.discriminator, row.starts_statement);
        describe_place(record->pool, row.covering, out);
        describe_place(record->pool, row.chosen, out);
        described.rows++;
    }
}

static void describe_function(struct index *index, struct range code, struct buffer *out)
{
    struct record record;
    if (!index_find(index, code.start, &record))
        return;
    buffer_format(out, "function %jx %x %u ", record.entry, record.flags, record.language);
    describe_bytes(record.frame_base, out);
    describe_bytes(record.definitions, out);
    describe_scope(&record, record_scope(&record), out);
    describe_call_sites(&record, out);
    describe_rows(&record, code, out);
    described.functions++;
}

static void compare_function(struct index *cold, struct index *stored, struct symbol symbol)
{
    const struct range code = {symbol.address, symbol.address + symbol.size};
    AUTO_BUFFER expected = {0};
    AUTO_BUFFER actual = {0};
    describe_function(cold, code, &expected);
    describe_function(stored, code, &actual);
    if (!span_equal(buffer_span(&expected), buffer_span(&actual)))
        fail_msg("%s at %#jx\ncold: %s\nindexed: %s", symbol.name, symbol.address,
                 buffer_text(&expected), buffer_text(&actual));
}

/* All that a frame at the address, or a search through tail calls, can learn. */
static void describe_address(struct index *index, uint64_t address, struct buffer *out)
{
    struct record record;
    if (!index_find(index, address, &record))
        return;
    scope_array scopes = {0};
    record_scopes_at(&record, address, &scopes);
    array_each (scope, &scopes) {
        describe_string(origin_get(record.pool, scope->origin).symbol, out);
        describe_place(record.pool, (struct place){scope->call_file, scope->call_line}, out);
        describe_variables(&record, scope->variables, out);
    }
    const struct origin innermost = origin_get(record.pool, array_last(&scopes)->origin);
    array_deinit(&scopes);
    struct row row;
    if (record_row_at(&record, address, &row)) {
        buffer_format(out, "\nrow %jx %d ", row.address, row.starts_statement);
        describe_place(record.pool, record_place(&record, &row, &innermost), out);
    }
    struct call_site site;
    for (struct cursor in = cursor_over(record.call_sites);
         record_next_call_site(&record, &in, &site);) {
        if (site.return_address != address + 1 && !(site.flags & CALL_IS_TAIL))
            continue;
        buffer_format(out, "\ncall %jx %x ", site.return_address, site.flags);
        describe_string(pool_string(record.pool, site.target_name), out);
        describe_bytes(site.arguments, out);
    }
}

/* Inside one of the function's calls, or else anywhere. */
static uint64_t some_address(struct index *whole, struct symbol symbol, uint64_t seed)
{
    struct record record;
    struct call_site site;
    uint64_t address = symbol.address + hash_mix(symbol.address, seed) % symbol.size;
    if (hash_mix(address, seed) % 2 && index_find(whole, address, &record))
        for (struct cursor in = cursor_over(record.call_sites);
             record_next_call_site(&record, &in, &site);)
            if (site.return_address > address)
                return site.return_address - 1;
    return address;
}

/* The first address makes a narrow record, and a later one a whole record around it. Returns
 * whether the first left some of the function unknown. */
static bool compare_narrow(struct index *narrow, struct index *whole, struct symbol symbol)
{
    bool was_narrow = false;
    for (uint64_t i = 0; i < 4; i++) {
        const uint64_t address = i == 1 ? symbol.address : some_address(whole, symbol, i);
        AUTO_BUFFER expected = {0};
        AUTO_BUFFER actual = {0};
        describe_address(whole, address, &expected);
        describe_address(narrow, address, &actual);
        if (!span_equal(buffer_span(&expected), buffer_span(&actual)))
            fail_msg("%s at %#jx\nwhole: %s\nnarrow: %s", symbol.name, address,
                     buffer_text(&expected), buffer_text(&actual));
        was_narrow |= !i && !index_knows(narrow, symbol.address + symbol.size - 1);
    }
    return was_narrow;
}

static void compare_narrow_records(struct index *whole, uint64_t least)
{
    struct index *narrow = index_create(whole->binary, whole->detail);
    narrow->may_be_narrow = true;
    const struct symbol_table table = symbol_table_of(binary_dwarf_file(whole->binary), SHT_SYMTAB);
    uint64_t count = 0;
    /* Of a large file, a sample. */
    for (uint32_t number = 0; number < table.count; number += 1 + table.count / 3000) {
        const struct symbol symbol = symbol_table_get(&table, number);
        if (symbol.size && symbol.type == STT_FUNC)
            count += compare_narrow(narrow, whole, symbol);
    }
    assert_many("narrow records", count, least);
    index_destroy(narrow);
}

static struct index *store_and_load(struct binary *binary)
{
    const struct cache_folder cache = {.path = folder, .size_limit = UINT32_MAX};
    struct index *index = index_create(binary, RECORD_ARGUMENTS);
    index_complete_both(index, NULL);
    assert_true(index_store(index, &cache, NULL));
    index_destroy(index);
    index = index_create(binary, RECORD_ARGUMENTS);
    index_load(index, &cache);
    assert_true(index->cache.is_complete);
    return index;
}

static void compare_binary(struct binary *binary)
{
    struct index *stored = store_and_load(binary), *cold = index_create(binary, RECORD_ARGUMENTS);
    const struct symbol_table table = symbol_table_of(binary_dwarf_file(binary), SHT_SYMTAB);
    for (uint32_t number = 0; number < table.count; number++) {
        const struct symbol symbol = symbol_table_get(&table, number);
        if (symbol.size && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC))
            compare_function(cold, stored, symbol);
    }
    assert_false(stored->dwarf_sought);
    assert_false(stored->cache.is_damaged);
    index_destroy(cold);
    index_destroy(stored);
}

/* Demands counts too, so that it cannot pass by comparing nothing. */
static void compare_file(const char *path, struct counts least)
{
    static const struct search_paths paths;
    struct diag diag;
    diag_init(&diag);
    struct finder finder = {.paths = &paths, .diag = &diag};
    struct binary *binary = finder_open(&finder, path, NULL);
    assert_true(binary && binary_dwarf_file(binary));
    described = (struct counts){0};
    compare_binary(binary);
    assert_many("functions", described.functions / 2, least.functions);
    assert_many("rows", described.rows / 2, least.rows);
    assert_many("scopes", described.scopes / 2, least.scopes);
    assert_many("variables", described.variables / 2, least.variables);
    assert_many("call sites", described.call_sites / 2, least.call_sites);
    for (enum record_detail detail = RECORD_ARGUMENTS; detail <= RECORD_LOCALS; detail++) {
        struct index *whole = index_create(binary, detail);
        compare_narrow_records(whole, MIN(least.functions, 500));
        index_destroy(whole);
    }
    finder_deinit(&finder);
    diag_deinit(&diag);
}

static void every_function_of_libc(void **state UNUSED)
{
    compare_file(libc_path(), (struct counts){3000, 100000, 5000, 10000, 10000});
}

static void every_function_of_a_cxx_program(void **state UNUSED)
{
    AUTO_FREE char *program = string_format("%s/prog", folder);
    AUTO_FREE char *command =
        string_format("g++ -g -O2 -pthread -o %s tests/programs/containers.cc", program);
    assert_int_equal(system(command), 0);
    compare_file(program, (struct counts){5, 300, 300, 300, 30});
}

static int make_folder(void **state UNUSED)
{
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_folder(void **state UNUSED)
{
    AUTO_FREE char *command = string_format("rm -r %s", folder);
    return system(command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_of_libc),
        cmocka_unit_test(every_function_of_a_cxx_program),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
