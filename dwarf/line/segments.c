/* The pass that finds where in a line program each address is. */
#include "dwarf/line/program.h"

enum { ROWS_PER_SEGMENT = 128 };

/* Runs one segment. Its range begins at the previous segment's last row. */
static bool add_segment(struct line_table *table, struct cursor *in, struct line_registers *state,
                        bool *is_live)
{
    const bool starts_sequence = state->ends_sequence;
    const uint32_t number = (uint32_t)table->snapshots.count;
    const struct line_snapshot snapshot = {
        *state, table->program.size - cursor_left(in),
        starts_sequence ? number : array_last(&table->snapshots)->first_of_sequence};
    struct cursor program = *in;
    struct line_registers row = *state;
    if (!line_next_row(table, &program, &row))
        return false;
    const uint64_t start = starts_sequence ? row.address : state->address;
    for (int count = 1; count < ROWS_PER_SEGMENT && !row.ends_sequence; count++)
        if (!line_next_row(table, &program, &row))
            break;
    *in = program;
    *state = row;

    if (starts_sequence) {
        *is_live = dwarf_is_live(table->unit->file->dwarf, start);
        table->sequence_count++;
        table->discarded_sequence_count += !*is_live;
    }
    array_push(&table->snapshots, snapshot);
    if (*is_live && start < row.address)
        array_push(&table->segments, (struct line_segment){{start, row.address}, .number = number});
    return true;
}

void line_table_segment(struct line_table *table)
{
    if (table->is_segmented)
        return;
    table->is_segmented = true;
    struct cursor in = cursor_over(table->program);
    struct line_registers state = {.ends_sequence = true};
    bool is_live = false;
    while (add_segment(table, &in, &state, &is_live))
        continue;
    if (in.failed)
        section_damage(table->unit->file->line, table->unit->line_offset,
                       "a line program is cut short", "used the rows before that");
    array_sort_by_key(&table->segments);
    uint64_t reach = 0;
    array_each (segment, &table->segments)
        segment->reach = reach = MAX(reach, segment->range.end);
}
