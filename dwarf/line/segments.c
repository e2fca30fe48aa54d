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
    if (!line_next_row(table, &program, &row)) {
        *in = program;
        return false;
    }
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

static void sort_segments(struct line_table *table)
{
    array_sort_by_key(&table->segments);
    uint64_t reach = 0;
    array_each (segment, &table->segments)
        segment->reach = reach = MAX(reach, segment->range.end);
}

void line_table_segment(struct line_table *table, uint64_t address)
{
    const size_t count_before = table->segments.count;
    /* Going at least twice as far each time keeps the sorting linear. */
    bool found = false;
    while (!(found && table->segments.count >= 2 * count_before) &&
           add_segment(table, &table->unread, &table->state, &table->sequence_is_live))
        found |= table->segments.count && range_holds(array_last(&table->segments)->range, address);
    if (table->unread.failed)
        section_damage(table->unit->file->line, table->unit->line_offset,
                       "a line program is cut short", "used the rows before that");
    if (table->segments.count != count_before)
        sort_segments(table);
}
