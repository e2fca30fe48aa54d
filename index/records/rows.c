/* A record's line rows, in groups that a look-up can jump over. */
#include "core/base/leb.h"
#include "index/records/builder.h"

enum { ROWS_PER_GROUP = 32 };

static pool_id add_file(struct builder *builder, struct unit *unit, uint64_t number)
{
    const struct line_table *table = builder_line_table(builder, unit);
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    AUTO_BUFFER blob = {0};
    const bool has_name = builder->in_llvm_terms
                              ? line_file_llvm_paths(table, number, &shown, &full)
                              : line_file_paths(table, number, &shown, &full);
    if (!has_name)
        return 0;
    buffer_uleb(&blob, pool_add_string(builder->pool, buffer_text(&shown)));
    buffer_uleb(&blob, pool_add_string(builder->pool, buffer_text(&full)));
    return pool_add(builder->pool, buffer_span(&blob));
}

pool_id builder_file(struct builder *builder, uint64_t number)
{
    const uint64_t known = map_get(&builder->files, number).number;
    if (known)
        return (pool_id)(known - 1);
    const pool_id id = add_file(builder, builder->unit, number);
    map_put_number(&builder->files, number, (uint64_t)id + 1);
    return id;
}

pool_id builder_declaring_file(struct builder *builder, const struct die *die)
{
    struct die storage;
    const struct die *holder = die_inherit(die, AT_DECL_FILE, &storage);
    if (!holder)
        return 0;
    const uint64_t number = die_number(holder, AT_DECL_FILE);
    return holder->unit == builder->unit ? builder_file(builder, number)
                                         : add_file(builder, holder->unit, number);
}

static struct row row_of(struct builder *builder, const struct line_row *row)
{
    if (row->is_gap)
        return (struct row){.address = row->address};
    const pool_id file = builder_file(builder, row->covering.file);
    const pool_id chosen_file = !row->chosen.line ? 0
                                : row->chosen.file == row->covering.file
                                    ? file
                                    : builder_file(builder, row->chosen.file);
    return (struct row){
        row->address,       {file, row->covering.line}, {chosen_file, row->chosen.line},
        row->discriminator, row->starts_statement,      builder->in_llvm_terms ? row->column : 0};
}

static void write_row(const struct row *row, const struct row *previous, struct buffer *out)
{
    const uint8_t flags = (row->starts_statement ? ROW_STARTS_STATEMENT : 0) |
                          (row->covering.file != previous->covering.file ? ROW_HAS_FILE : 0) |
                          (row->discriminator ? ROW_HAS_DISCRIMINATOR : 0) |
                          (row->chosen.line != row->covering.line ? ROW_HAS_CHOSEN_LINE : 0) |
                          (row->chosen.file != row->covering.file ? ROW_HAS_CHOSEN_FILE : 0) |
                          (row->column != previous->column ? ROW_HAS_COLUMN : 0);
    buffer_uleb(out, row->address - previous->address);
    buffer_byte(out, flags);
    buffer_uneven_sleb(out, (int32_t)(row->covering.line - previous->covering.line));
    if (flags & ROW_HAS_FILE)
        buffer_uneven_uleb(out, row->covering.file);
    if (flags & ROW_HAS_DISCRIMINATOR)
        buffer_uleb(out, row->discriminator);
    if (flags & ROW_HAS_CHOSEN_LINE)
        buffer_uneven_sleb(out, (int32_t)(row->chosen.line - row->covering.line));
    if (flags & ROW_HAS_CHOSEN_FILE)
        buffer_uleb(out, row->chosen.file);
    if (flags & ROW_HAS_COLUMN)
        buffer_uleb(out, row->column);
}

static void write_group(struct builder *builder, size_t first, struct buffer *out)
{
    struct row previous = {.address = builder->rows.items[first].address};
    buffer_sleb(out, (int64_t)(previous.address - builder->entry));
    const size_t block = buffer_open_block(out);
    for (size_t i = first; i < MIN(builder->rows.count, first + ROWS_PER_GROUP); i++) {
        const struct row row = row_of(builder, &builder->rows.items[i]);
        write_row(&row, &previous, out);
        previous = row;
    }
    buffer_close_block(out, block);
}

/* Reads no further than the last address in focus, and keeps the rows that hold one. */
static void add_rows_in_focus(struct builder *builder, struct line_table *table, struct range range,
                              uint64_t declared_line)
{
    line_row_array *rows = &builder->rows;
    size_t kept = rows->count;
    range.end = builder->focus.items[array_count_up_to(&builder->focus, range.end - 1) - 1] + 1;
    line_table_rows(table, range, declared_line, rows);
    for (size_t i = kept; i < rows->count; i++) {
        const struct line_row row = rows->items[i];
        const uint64_t end = i + 1 < rows->count ? rows->items[i + 1].address : range.end;
        if (!focus_meets(builder, (struct range){row.address, end}))
            continue;
        rows->items[kept++] = row;
        builder->needs_definitions |=
            row.chosen.file != row.covering.file || row.chosen.line != row.covering.line;
    }
    rows->count = kept;
}

bool builder_has_rows(const struct builder *builder)
{
    return builder->rows.count > 1 || (builder->rows.count && !builder->rows.items[0].is_gap);
}

void write_rows(struct builder *builder, const range_array *ranges, uint64_t declared_line,
                struct buffer *out)
{
    struct line_table *table = builder_line_table(builder, builder->unit);
    builder->rows.count = 0;
    array_each (range, ranges) {
        if (!builder->focus.count)
            line_table_rows(table, *range, declared_line, &builder->rows);
        else if (focus_meets(builder, *range))
            add_rows_in_focus(builder, table, *range, declared_line);
    }
    if (!builder_has_rows(builder))
        return;
    for (size_t first = 0; first < builder->rows.count; first += ROWS_PER_GROUP)
        write_group(builder, first, out);
}
