/* A line table, in place of the sound program's own. */
#include "dwarf/info/unit_ranges.h"
#include "dwarf/line/table.h"
#include "tests/fuzz/fuzz.h"

static void read_table(struct unit *unit)
{
    struct line_table table;
    line_row_array rows = {0};
    line_table_init(&table, unit);
    array_each (range, &unit->file->dwarf->code) {
        line_table_rows(&table, *range, 0, &rows);
        line_table_rows(&table,
                        (struct range){range->start + (range->end - range->start) / 2, range->end},
                        20, &rows);
    }
    for (uint32_t file = 0; file <= table.files.count; file++) {
        AUTO_BUFFER shown = {0};
        AUTO_BUFFER full = {0};
        line_file_paths(&table, file, &shown, &full);
    }
    array_deinit(&rows);
    line_table_deinit(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session *session = fuzz_start_session(NULL);
    struct dwarf *dwarf = dwarf_create(finder_open(&session->finder, "prog", NULL));
    dwarf->main.line->stored = (struct span){data, size};
    dwarf->main.line->size = size;
    read_table(unit_from(&dwarf->main.info, 0));
    dwarf_destroy(dwarf);
    session_release(session);
    return 0;
}
