/* The pass that finds where in a line program each address is. */
#include "dwarf/line/program.h"
#include "dwarf/line/search.h"
#include "dwarf/line/skim.h"

enum { BYTES_PER_SEGMENT = 720, MOST_SHORTCUTS_TAKEN = 64, MOST_BYTES_BEFORE_ADDRESS = 24 };

static void add_snapshot(struct line_table *table, struct line_walk *walk)
{
    const uint32_t number = (uint32_t)table->snapshots.count;
    struct line_snapshot snapshot = {walk->state, table->program.size - cursor_left(&walk->unread),
                                     number, number};
    if (!walk->state.end_sequence) {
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
    const uint64_t start = walk->state.end_sequence ? row.address : walk->state.address;
    for (size_t done; !row.end_sequence &&
                      (done = (size_t)(program.at - walk->unread.at)) < BYTES_PER_SEGMENT;) {
        line_skim(table, &program, &row, BYTES_PER_SEGMENT - done);
        if (!line_next_row(table, &program, &row))
            break;
    }
    if (walk->state.end_sequence)
        walk->sequence_is_live = dwarf_is_live(table->unit->file->dwarf, start);
    add_snapshot(table, walk);
    walk->unread = program;
    walk->state = row;
    if (walk->sequence_is_live && start < row.address)
        array_push(&table->segments,
                   (struct line_segment){{start, row.address}, .number = walk->last_snapshot});
    return true;
}

/* Finds where sequences start by searching for DW_LNE_end_sequence closely followed by
 * DW_LNE_set_address. That is many times faster than running the program. */
static void list_shortcuts(struct line_table *table)
{
    for (struct cursor in = cursor_over(table->program); cursor_left(&in);) {
        struct line_walk trial = {in, .state.end_sequence = true};
        struct cursor head =
            cursor_over((struct span){in.at, MIN(cursor_left(&in), MOST_BYTES_BEFORE_ADDRESS)});
        if (line_skip_past(&head, DW_LNE_set_address, table->format.address_size) &&
            line_next_row(table, &trial.unread, &trial.state) &&
            dwarf_is_live(table->unit->file->dwarf, trial.state.address))
            array_push(&table->shortcuts,
                       (struct line_shortcut){trial.state.address,
                                              table->program.size - cursor_left(&in)});
        in = trial.unread;
        line_skip_past(&in, DW_LNE_end_sequence, 0);
    }
    array_sort_by_key(&table->shortcuts);
}

static struct line_detour *detour_at(struct line_table *table, uint64_t offset)
{
    array_each (detour, &table->detours)
        if (detour->offset == offset)
            return detour;
    const struct line_walk walk = {cursor_at(table->program, offset), .state.end_sequence = true};
    array_push(&table->detours, (struct line_detour){offset, walk, false});
    return array_last(&table->detours);
}

static bool take_shortcut(struct line_table *table, uint64_t address)
{
    if (table->look_ups == 0)
        list_shortcuts(table);
    table->look_ups++;
    const size_t below = array_count_up_to(&table->shortcuts, address);
    if (!below || table->look_ups > MOST_SHORTCUTS_TAKEN)
        return false;
    /* The first of those that start at one address, as the pass would find it. */
    const size_t first =
        array_count_up_to(&table->shortcuts, table->shortcuts.items[below - 1].address - 1);
    struct line_detour *detour = detour_at(table, table->shortcuts.items[first].offset);
    struct line_walk *walk = &detour->walk;
    while (!detour->is_finished && walk->state.address <= address)
        detour->is_finished = !add_segment(table, walk) || walk->state.end_sequence;
    return walk->state.address > address;
}

static void sort_segments(struct line_table *table)
{
    array_sort_by_key(&table->segments);
    uint64_t reach = 0;
    array_each (segment, &table->segments) {
        reach = MAX(reach, segment->range.end);
        segment->reach = reach;
    }
}

void line_table_segment(struct line_table *table, uint64_t address)
{
    const size_t count_before = table->segments.count;
    if (address && take_shortcut(table, address)) {
        sort_segments(table);
        return;
    }
    /* Going at least twice as far each time keeps the sorting linear. */
    bool found = false;
    while (!(found && (table->segments.count >= 2 * count_before)) &&
           add_segment(table, &table->pass))
        found |= table->segments.count && range_holds(array_last(&table->segments)->range, address);
    if (table->pass.unread.failed)
        section_damage(table->unit->file->line, table->unit->line_offset,
                       "a line program is cut short", "used the rows before that");
    if (table->segments.count != count_before)
        sort_segments(table);
}
