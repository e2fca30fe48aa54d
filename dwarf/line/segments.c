/* The pass that finds where in a line program each address is. */
#include "dwarf/info/claims.h"
#include "dwarf/line/program.h"

enum { ROWS_PER_SEGMENT = 128, MOST_JUMPS = 16, MOST_BYTES_BEFORE_ADDRESS = 24 };

static void add_snapshot(struct line_table *table, struct line_walk *walk)
{
    const uint32_t number = (uint32_t)table->snapshots.count;
    struct line_snapshot snapshot = {walk->state, table->program.size - cursor_left(&walk->unread),
                                     number, number};
    if (!walk->state.ends_sequence) {
        snapshot.first_of_sequence = table->snapshots.items[walk->last_snapshot].first_of_sequence;
        snapshot.previous = walk->last_snapshot;
    }
    array_push(&table->snapshots, snapshot);
    walk->last_snapshot = number;
}

/* Runs one segment. Its range begins at the previous segment's last row. */
static bool add_segment(struct line_table *table, struct line_walk *walk)
{
    struct cursor program = walk->unread;
    struct line_registers row = walk->state;
    if (!line_next_row(table, &program, &row)) {
        walk->unread = program;
        return false;
    }
    const uint64_t start = walk->state.ends_sequence ? row.address : walk->state.address;
    for (int count = 1; count < ROWS_PER_SEGMENT && !row.ends_sequence; count++)
        if (!line_next_row(table, &program, &row))
            break;
    if (walk->state.ends_sequence) {
        walk->sequence_is_live = dwarf_is_live(table->unit->file->dwarf, start);
        table->sequence_count++;
        table->discarded_sequence_count += !walk->sequence_is_live;
    }
    add_snapshot(table, walk);
    walk->unread = program;
    walk->state = row;
    if (walk->sequence_is_live && start < row.address)
        array_push(&table->segments,
                   (struct line_segment){{start, row.address}, .number = walk->last_snapshot});
    return true;
}

/* Most C++ functions have a sequence of their own. A search for the end of one sequence, followed
 * by the instruction that sets this very address, finds it many times faster than the pass. */
static bool jump_to_sequence(struct line_table *table, uint64_t address, uint64_t wanted)
{
    static const uint8_t sequence_end[] = {0, 1, DW_LNE_end_sequence};
    const uint8_t size = table->format.address_size;
    const uint64_t operand = htole64(address);
    uint8_t instruction[3 + sizeof operand] = {0, size + 1, DW_LNE_set_address};
    memcpy(instruction + 3, &operand, sizeof operand);
    const struct span unread = cursor_rest(&table->pass.unread);
    const uint8_t *found =
        unread.size ? memmem(unread.data, unread.size, instruction, 3U + size) : NULL;
    for (size_t back = 3;
         found && back < MIN((size_t)(found - unread.data), MOST_BYTES_BEFORE_ADDRESS); back++) {
        if (memcmp(found - back, sequence_end, sizeof sequence_end) != 0)
            continue;
        struct line_walk walk = {cursor_at(unread, (size_t)(found - unread.data) - back + 3),
                                 .state.ends_sequence = true};
        struct line_walk trial = walk;
        if (!line_next_row(table, &trial.unread, &trial.state) || trial.state.address != address ||
            trial.state.ends_sequence)
            return false;
        while (add_segment(table, &walk) && !walk.state.ends_sequence &&
               walk.state.address <= wanted)
            continue;
        return walk.state.address > wanted;
    }
    return false;
}

/* The sequence starts at the function, or else where the unit's part of that section does. */
static bool jump_to(struct line_table *table, uint64_t address)
{
    const struct range *part = sorted_ranges_find(unit_ranges(table->unit), address);
    return jump_to_sequence(table, address, address) ||
           (part && part->start < address && jump_to_sequence(table, part->start, address));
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
    if (address && table->jumps++ < MOST_JUMPS && jump_to(table, address)) {
        sort_segments(table);
        return;
    }
    /* After many calls, going twice as far each time keeps the sorting linear. */
    bool found = false;
    while (!(found && (table->jumps < MOST_JUMPS || table->segments.count >= 2 * count_before)) &&
           add_segment(table, &table->pass))
        found |= table->segments.count && range_holds(array_last(&table->segments)->range, address);
    if (table->pass.unread.failed)
        section_damage(table->unit->file->line, table->unit->line_offset,
                       "a line program is cut short", "used the rows before that");
    if (table->segments.count != count_before)
        sort_segments(table);
}
