/* A line table may have several rows at one address. This reduces them to one, which holds two
 * answers: the last row, as addr2line gives, and the row that gdb chooses.
 *
 * gdb keeps a list of rows for each file, drops some as it reads, and takes the last statement
 * among those at the nearest address. */
#include "dwarf/line/program.h"

struct kept_row {
    struct line_place place;
    bool is_stmt;
};

struct chooser {
    struct line_table *table;
    struct line_row row; /* for the address being read */
    bool has_row;

    /* gdb's best row at this address. A change of file deletes it. */
    struct kept_row kept;
    struct line_place previous; /* the last row that gdb did not skip */
    uint32_t run_line;
    bool run_has_discriminator, address_has_statement;
};

static void consider(struct chooser *chooser, const struct line_registers *state)
{
    const struct line_place place = {line_file_identity(chooser->table, state->file), state->line};
    if (state->line != chooser->run_line)
        chooser->run_has_discriminator = false;
    chooser->run_line = state->line;
    chooser->run_has_discriminator |= state->discriminator != 0;
    chooser->row.covering = place;
    chooser->row.column = state->column;
    chooser->row.discriminator = state->discriminator;

    const bool changes_file = place.file != chooser->previous.file;
    const bool is_skipped =
        !state->line || (changes_file && chooser->address_has_statement && !state->is_stmt);
    chooser->address_has_statement |= state->is_stmt;
    if (is_skipped)
        return;
    if (changes_file)
        chooser->kept = (struct kept_row){0};
    const bool repeats =
        !changes_file && place.line == chooser->previous.line && chooser->run_has_discriminator;
    if (!repeats && (state->is_stmt || !chooser->kept.is_stmt))
        chooser->kept = (struct kept_row){place, state->is_stmt};
    chooser->previous = place;
}

static void finish_address(struct chooser *chooser)
{
    chooser->row.starts_statement = chooser->kept.is_stmt;
    if (chooser->kept.place.line)
        chooser->row.chosen = chooser->kept.place;
    chooser->kept = (struct kept_row){0};
    chooser->address_has_statement = false;
}

/* A row that begins before a function is another function's. But an assembler writes no new row
 * while the line stays the same, as it does for the functions of one macro. */
static void add_row(const struct line_table *table, struct line_row row, uint64_t end,
                    struct range wanted, line_row_array *out)
{
    if (end <= wanted.start || row.address >= wanted.end)
        return;
    if (row.address < wanted.start && table->unit->language != DW_LANG_Mips_Assembler)
        row.chosen = (struct line_place){0};
    row.starts_statement &= row.address >= wanted.start;
    row.address = MAX(row.address, wanted.start);
    array_push(out, row);
}

/* gdb's choices depend on the rows before, back to one that it keeps whatever came earlier. This
 * finds the last of those in a segment, up to an address. Otherwise it gives the segment before. */
static struct line_snapshot starting_point(const struct line_table *table, uint32_t number,
                                           uint64_t address)
{
    const struct line_snapshot *own = &table->snapshots.items[number];
    struct line_snapshot found = table->snapshots.items[own->previous];
    struct cursor in = cursor_at(table->program, own->offset);
    for (struct line_registers state = own->registers;;) {
        const struct line_registers before = state;
        const uint64_t offset = table->program.size - cursor_left(&in);
        if (!line_next_row(table, &in, &state) || state.end_sequence || state.address > address ||
            (!before.end_sequence && state.address < before.address))
            return found;
        if (state.is_stmt && state.line && state.line != before.line && !state.discriminator)
            found = (struct line_snapshot){before, .offset = offset};
    }
}

/* Returns the address that the rows reach. */
static uint64_t read_sequence(struct line_table *table, uint32_t number, struct range wanted,
                              line_row_array *out)
{
    const struct line_snapshot snapshot = starting_point(table, number, wanted.start);
    struct cursor in = cursor_at(table->program, snapshot.offset);
    struct line_registers state = snapshot.registers;
    struct chooser chooser = {table, .previous.file = UINT32_MAX};
    while (line_next_row(table, &in, &state) && state.address >= chooser.row.address) {
        if (chooser.has_row && state.address != chooser.row.address) {
            finish_address(&chooser);
            add_row(table, chooser.row, state.address, wanted, out);
        }
        chooser.row.address = state.address;
        chooser.has_row = true;
        if (state.end_sequence || state.address >= wanted.end)
            break;
        consider(&chooser, &state);
    }
    return chooser.row.address;
}

static uint64_t distance_from(const struct line_table *table, const struct line_segment *segment,
                              uint64_t line)
{
    if (!line)
        return table->snapshots.items[segment->number].offset;
    const uint32_t first = table->snapshots.items[segment->number].first_of_sequence;
    struct cursor in = cursor_at(table->program, table->snapshots.items[first].offset);
    struct line_registers state = line_initial_registers(table);
    line_next_row(table, &in, &state);
    return state.line - line;
}

static const struct line_segment *segment_at(const struct line_table *table, uint64_t address,
                                             uint64_t declared_line)
{
    const struct line_segment *best = NULL;
    for (size_t left = array_count_up_to(&table->segments, address);
         left && table->segments.items[left - 1].reach > address; left--) {
        const struct line_segment *segment = &table->segments.items[left - 1];
        if (segment->range.end > address &&
            (!best || distance_from(table, segment, declared_line) <=
                          distance_from(table, best, declared_line)))
            best = segment;
    }
    return best;
}

void line_table_rows(struct line_table *table, struct range range, uint64_t declared_line,
                     line_row_array *out)
{
    if (declared_line)
        line_table_segment(table, 0);
    while (range.start < range.end) {
        if (!segment_at(table, range.start, 0))
            line_table_segment(table, range.start);
        const struct line_segment *segment = segment_at(table, range.start, declared_line);
        const uint64_t reached = segment ? read_sequence(table, segment->number, range, out) : 0;
        if (reached > range.start) {
            range.start = reached;
            continue;
        }
        array_push(out, (struct line_row){range.start, .is_gap = true});
        const size_t below = array_count_up_to(&table->segments, range.start);
        range.start =
            below < table->segments.count ? table->segments.items[below].range.start : range.end;
    }
}
