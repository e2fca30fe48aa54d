/* Compilation units and their line tables. These are read from DWARF, even for an indexed program.
 */
#include "cmd/engine/code.h"
#include "cmd/engine/query/question.h"
#include "dwarf/info/unit_ranges.h"
#include "dwarf/line/table.h"

static struct unit *unit_of_code(struct program *program, uint64_t address, struct module **module)
{
    *module = process_module_at(&program->process, address);
    struct index *index = program_index(program, *module);
    struct dwarf *dwarf = index ? index_dwarf(index) : NULL;
    return dwarf ? dwarf_unit_at(dwarf, address - (*module)->bias, SEARCH_ALL_UNITS) : NULL;
}

static bool is_of_file(const struct line_table *table, uint32_t file, const char *full_path)
{
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    return line_file_paths(table, file, &shown, &full) &&
           strcmp(buffer_text(&full), full_path ?: "") == 0;
}

/* For a line without code, the next that has some is the best. */
static bool is_nearer(const struct line_table *table, const struct line_row *row,
                      const struct source_location *wanted, const struct line_code *best)
{
    return row->starts_statement && row->chosen.line >= MAX(wanted->line, 1) &&
           (!best->line || row->chosen.line < best->line) &&
           is_of_file(table, row->chosen.file, wanted->full_path);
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

/* The row of the wanted line; or if that is NULL, of the address. */
static struct line_code find_row(struct program *program, uint64_t address,
                                 const struct source_location *wanted, struct arena *arena)
{
    struct line_code best = {0};
    uint32_t file = 0;
    struct module *module;
    struct unit *unit = unit_of_code(program, address, &module);
    if (!unit)
        return best;
    struct line_table table;
    line_row_array rows = {0};
    line_table_init(&table, unit);
    array_each (code, unit_ranges(unit)) {
        rows.count = 0;
        line_table_rows(&table, *code, 0, &rows);
        join_discriminated(&rows);
        array_each (row, &rows) {
            const uint64_t end = row == array_last(&rows) ? code->end : row[1].address;
            const struct range range = {row->address + module->bias, end + module->bias};
            if (wanted ? is_nearer(&table, row, wanted, &best) : range_holds(range, address)) {
                best = (struct line_code){range, .line = row->chosen.line};
                file = row->chosen.file;
            }
        }
    }
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    if (best.line && line_file_paths(&table, file, &shown, &full))
        best.file = arena_text(arena, buffer_span(&shown));
    array_deinit(&rows);
    line_table_deinit(&table);
    return best;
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
