/* Compilation units and their line tables. These are read from DWARF, even for an indexed program.
 */
#include "cmd/engine/code.h"
#include "cmd/engine/query/blocks.h"
#include "dwarf/info/unit_ranges.h"
#include "dwarf/line/program.h"

static struct unit *unit_of_code(struct program *program, uint64_t address, struct module **module)
{
    *module = process_module_at(&program->process, address);
    struct index *index = program_index(program, *module);
    struct dwarf *dwarf = index ? index_dwarf(index) : NULL;
    return dwarf ? dwarf_unit_at(dwarf, address - (*module)->bias, SEARCH_ALL_UNITS) : NULL;
}

/* To gdb, the rows of one line are one from where a discriminator first tells them apart. */
static void join_discriminated(line_row_array *rows)
{
    size_t kept = 0;
    bool is_discriminated = false;
    array_each (row, rows) {
        const struct line_place *last = kept ? &rows->items[kept - 1].chosen : NULL;
        const bool is_same =
            last && last->file == row->chosen.file && last->line == row->chosen.line;
        is_discriminated = (is_same && is_discriminated) || row->discriminator;
        if (!is_same || !is_discriminated || row->starts_statement)
            rows->items[kept++] = *row;
    }
    rows->count = kept;
}

/* The first member is what they are sorted by. */
struct line_row_code {
    uint64_t key;
    struct range range; /* in the file */
    uint32_t file, line;
};
typedef ARRAY(struct line_row_code) row_code_array;

/* A unit's rows, which a script may ask about many times. */
struct unit_lines {
    struct line_table table;
    row_code_array by_address, statements_by_line;
};

static void unit_lines_destroy(void *pointer)
{
    struct unit_lines *lines = pointer;
    line_table_deinit(&lines->table);
    array_deinit(&lines->by_address);
    array_deinit(&lines->statements_by_line);
    free(lines);
}

static void add_rows(struct unit_lines *lines, struct range code)
{
    line_row_array rows = {0};
    line_table_rows(&lines->table, code, 0, &rows);
    join_discriminated(&rows);
    array_each (row, &rows) {
        const uint64_t end = row == array_last(&rows) ? code.end : row[1].address;
        const struct line_row_code found = {
            row->address, {row->address, end}, row->chosen.file, row->chosen.line};
        if (row->address < end)
            array_push(&lines->by_address, found);
    }
    array_deinit(&rows);
}

/* Also those that share an address with a later row, and so have no code of their own. */
static void add_statements(struct unit_lines *lines)
{
    const struct line_table *table = &lines->table;
    struct cursor in = cursor_over(table->program);
    bool is_live = false;
    for (struct line_registers row = {.end_sequence = true}, last = row;
         line_next_row(table, &in, &row); last = row) {
        if (last.end_sequence)
            is_live = dwarf_is_live(table->unit->file->dwarf, row.address);
        if (is_live && row.is_stmt && row.line && !row.end_sequence)
            array_push(&lines->statements_by_line,
                       (struct line_row_code){
                           row.address, {row.address, row.address}, row.file, row.line});
    }
    array_sort_by_key(&lines->statements_by_line);
    array_each (row, &lines->statements_by_line)
        row->key = row->line;
    array_sort_by_key(&lines->statements_by_line);
}

static const struct unit_lines *lines_of(struct program *program, struct unit *unit)
{
    struct owned_answers *known = &program->unit_lines;
    struct unit_lines *lines = map_get(&known->map, (uintptr_t)unit).pointer;
    if (lines)
        return lines;
    /* A header's line is looked for in every unit, which would otherwise all be kept. */
    enum { MOST_UNITS_KEPT = 64 };
    if (known->map.count >= MOST_UNITS_KEPT)
        map_destroy_values(&known->map, unit_lines_destroy);
    lines = allocate_zeroed(1, sizeof *lines);
    line_table_init(&lines->table, unit);
    array_each (code, unit_ranges(unit))
        add_rows(lines, *code);
    array_sort_by_key(&lines->by_address);
    add_statements(lines);
    known->destroy = unit_lines_destroy;
    map_put_pointer(&known->map, (uintptr_t)unit, lines);
    return lines;
}

static const struct line_row_code *row_at(const struct unit_lines *lines, uint64_t address)
{
    const size_t count = array_count_up_to(&lines->by_address, address);
    const struct line_row_code *row = count ? &lines->by_address.items[count - 1] : NULL;
    return row && range_holds(row->range, address) ? row : NULL;
}

static bool is_of_file(const struct unit_lines *lines, const struct line_row_code *row,
                       const char *full_path)
{
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    return line_file_paths(&lines->table, row->file, &shown, &full) &&
           strcmp(buffer_text(&full), full_path) == 0;
}

/* For a line without code, the next that has some is the best. */
static const struct line_row_code *row_of_line(const struct unit_lines *lines,
                                               const struct source_location *wanted)
{
    const row_code_array *rows = &lines->statements_by_line;
    for (size_t i = array_count_up_to(rows, MAX(wanted->line, 1) - 1); i < rows->count; i++)
        if (is_of_file(lines, &rows->items[i], wanted->full_path ?: ""))
            return &rows->items[i];
    return NULL;
}

/* The row of the wanted line; or if that is NULL, of the address. */
static struct line_code find_row(struct program *program, uint64_t address,
                                 const struct source_location *wanted, struct arena *arena)
{
    struct module *module;
    struct unit *unit = unit_of_code(program, address, &module);
    if (!unit)
        return (struct line_code){0};
    const struct unit_lines *lines = lines_of(program, unit);
    const struct line_row_code *row =
        wanted ? row_of_line(lines, wanted) : row_at(lines, address - module->bias);
    if (!row)
        return (struct line_code){0};
    const struct line_row_code *covering = row_at(lines, row->range.start);
    const struct range range =
        covering && covering->line == row->line ? covering->range : row->range;
    struct line_code code = {{range.start + module->bias, range.end + module->bias},
                             .line = row->line};
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    if (code.line && line_file_paths(&lines->table, row->file, &shown, &full))
        code.file = arena_text(arena, buffer_span(&shown));
    return code;
}

bool code_of_line(struct program *program, uint64_t address, const struct source_location *line,
                  struct arena *arena, struct line_code *out, struct error *error)
{
    until_sound (program)
        *out = find_row(program, address, line, arena);
    return question_succeeded(program, NULL, error);
}

bool code_line_at(struct program *program, uint64_t address, struct arena *arena,
                  struct line_code *out, struct error *error)
{
    return code_of_line(program, address, NULL, arena, out, error);
}

static uint64_t after_prologue(struct program *program, uint64_t entry)
{
    struct module *module;
    struct unit *unit = unit_of_code(program, entry, &module);
    const struct unit_lines *lines = unit ? lines_of(program, unit) : NULL;
    const struct line_row_code *first = lines ? row_at(lines, entry - module->bias) : NULL;
    if (!first)
        return entry;
    /* A second row at the entry is how a compiler says that there is no prologue. */
    size_t count = 0;
    array_each (row, &lines->statements_by_line)
        count += row->range.start == first->range.start;
    const uint64_t end = first->range.end + module->bias;
    return count < 2 && pc_info_at(program, end, false)->entry == entry ? end : entry;
}

uint64_t code_after_prologue(struct program *program, uint64_t entry)
{
    uint64_t address;
    until_sound (program)
        address = after_prologue(program, entry);
    return address;
}

static void list_statements(const struct block *block, const char *full_path, statement_array *out)
{
    struct unit *unit = block_unit(block);
    if (!unit)
        return;
    const struct unit_lines *lines = lines_of(block->program, unit);
    array_each (row, &lines->statements_by_line)
        if (is_of_file(lines, row, full_path))
            array_push(out, (struct statement){row->range.start + block->module->bias, row->line});
    array_sort_by_key(out);
}

bool block_list_statements(struct program *program, const struct block_id *id,
                           const char *full_path, statement_array *out, struct error *error)
{
    bool is_found;
    until_sound (program) {
        struct block block;
        out->count = 0;
        is_found = block_open(program, id, &block);
        if (is_found)
            list_statements(&block, full_path, out);
    }
    return block_was_found(program, is_found, error);
}

static bool describe_unit(struct program *program, uint64_t address, struct unit_facts *out)
{
    struct module *module;
    struct unit *unit = unit_of_code(program, address, &module);
    struct die root, skeleton;
    if (!unit || !die_read_root(unit, &skeleton) || !die_read_root(unit_contents(unit), &root))
        return false;
    *out = (struct unit_facts){.folder = die_string(&skeleton, AT_COMP_DIR),
                               .producer = die_string(&root, AT_PRODUCER),
                               .language = root.unit->language,
                               .dwarf_version = unit->version};
    return true;
}

bool code_unit_at(struct program *program, uint64_t address, struct unit_facts *out,
                  struct error *error)
{
    bool is_found;
    until_sound (program)
        is_found = describe_unit(program, address, out);
    return question_succeeded(program, NULL, error) &&
           (is_found || error_set(error, ERROR_NOT_FOUND, "No compilation unit has that address."));
}
