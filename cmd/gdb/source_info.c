/* info line and info source. */
#include "cmd/engine/format/address_name.h"
#include "cmd/gdb/place.h"
#include "dwarf/info/unit_ranges.h"
#include "dwarf/line/table.h"

/* The code of one row of a line table. */
struct line_code {
    struct range range; /* in the process; empty if none was found */
    uint32_t line;
    const char *file; /* lasts as long as the program's answers */
};

static bool is_of_file(const struct line_table *table, uint32_t file, const char *full_path)
{
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    return line_file_paths(table, file, &shown, &full) &&
           strcmp(buffer_text(&full), full_path ?: "") == 0;
}

/* For a line without code, the next that has some is the best. */
static bool is_better(const struct line_table *table, const struct line_row *row,
                      struct range range, const struct named_place *place,
                      const struct line_code *best)
{
    if (place->named_by != NAMED_BY_LINE)
        return range_holds(range, place->address);
    return row->starts_statement && row->chosen.line >= MAX(place->location.line, 1) &&
           (!best->line || row->chosen.line < best->line) &&
           is_of_file(table, row->chosen.file, place->location.full_path);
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

static struct line_code find_code(struct debugger *debugger, const struct named_place *place)
{
    struct line_code best = {0};
    uint32_t file = 0;
    struct module *module;
    struct unit *unit = place_unit(debugger, place->address, &module);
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
            if (is_better(&table, row, range, place, &best)) {
                best = (struct line_code){range, .line = row->chosen.line};
                file = row->chosen.file;
            }
        }
    }
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    if (best.line && line_file_paths(&table, file, &shown, &full))
        best.file = arena_text(&debugger->program.arena, buffer_span(&shown));
    array_deinit(&rows);
    line_table_deinit(&table);
    return best;
}

static void append_address(struct debugger *debugger, const char *words, uint64_t address,
                           struct buffer *out)
{
    buffer_format(out, "%s0x%jx", words, address);
    struct module *module;
    struct record record;
    const bool has_record = program_record(&debugger->program, address, &module, &record);
    const char *name =
        has_record ? origin_get(record.pool, record_scope(&record).origin).symbol : NULL;
    /* gdb leaves names mangled here. */
    if (!name || strncmp(name, "_Z", 2) != 0 || address - module->bias < record.entry)
        append_address_name(&debugger->program, address, out);
    else if (address - module->bias == record.entry)
        buffer_format(out, " <%s>", name);
    else
        buffer_format(out, " <%s+%ju>", name, address - module->bias - record.entry);
}

static void describe_line(struct debugger *debugger, const struct named_place *place,
                          struct buffer *out)
{
    const struct line_code code = find_code(debugger, place);
    if (!code.line && place->named_by == NAMED_BY_LINE) {
        buffer_format(out, "Line number %u is out of range for \"%s\".", place->location.line,
                      place->location.file);
        return;
    }
    if (!code.line) {
        append_address(debugger, "No line number information available for address ",
                       place->address, out);
        return;
    }
    const bool is_of_row = place->named_by == NAMED_BY_ADDRESS && code.file;
    buffer_format(out, "Line %u of \"%s\"", is_of_row ? code.line : place->location.line,
                  is_of_row ? code.file : place->location.file);
    const bool is_empty = place->named_by == NAMED_BY_LINE && code.line != place->location.line;
    append_address(debugger, is_empty ? " is at address " : " starts at address ", code.range.start,
                   out);
    if (!is_empty)
        append_address(debugger, " and ends at ", code.range.end, out);
    buffer_string(out, is_empty ? " but contains no code." : ".");
}

bool info_line_command(struct debugger *debugger, const char *arguments)
{
    struct named_place place = {0};
    AUTO_BUFFER text = {0};
    if (*arguments ? !place_parse(debugger, arguments, &place) : !place_current(debugger, &place))
        return false;
    if (!*arguments && debugger->listing.first)
        place.location.line = (uint32_t)debugger->listing.first;
    if (place.location.file)
        describe_line(debugger, &place, &text);
    else
        append_address(debugger, "No line number information available for address ", place.address,
                       &text);
    debugger_print(debugger, "%s", buffer_text(&text));
    return true;
}

bool info_source_command(struct debugger *debugger, const char *arguments)
{
    const struct listing *listing = &debugger->listing;
    (void)arguments;
    if (!listing->place.file) {
        debugger_print(debugger, "No current source file.");
        return true;
    }
    struct module *module;
    struct unit *unit = place_unit(debugger, listing->address, &module);
    struct die root, skeleton;
    const bool has_root =
        unit && die_read_root(unit, &skeleton) && die_read_root(unit_contents(unit), &root);
    debugger_print(debugger, "Current source file is %s", listing->place.file);
    if (has_root && die_string(&skeleton, AT_COMP_DIR))
        debugger_print(debugger, "Compilation directory is %s", die_string(&skeleton, AT_COMP_DIR));
    AUTO_BUFFER source = {0};
    AUTO_BUFFER path = {0};
    uint64_t count;
    if (place_read(debugger, &listing->place, &source, &path, &count, NULL)) {
        debugger_print(debugger, "Located in %s", buffer_text(&path));
        debugger_print(debugger, "Contains %ju line%s.", count, count == 1 ? "" : "s");
    }
    if (!has_root)
        return true;
    debugger_print(debugger, "Source language is %s.", language_name(root.unit->language));
    debugger_print(debugger, "Producer is %s.", die_string(&root, AT_PRODUCER) ?: "unknown");
    debugger_print(debugger, "Compiled with DWARF %u debugging format.", unit->version);
    debugger_print(debugger, "Does not include preprocessor macro info.");
    return true;
}
