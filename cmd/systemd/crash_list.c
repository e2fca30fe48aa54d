#include "cmd/systemd/crash_list.h"

#include <time.h>

#include "cmd/engine/signals.h"
#include "cmd/print/screen.h"
#include "core/base/file.h"
#include "core/base/text.h"

/* In a screen's order. */
enum column { SIGNAL, PROGRAM, TIME, PID, CORE, UID, UNIT, COLUMN_COUNT };
enum { GAP = 2 };

struct row {
    const char *cells[COLUMN_COUNT];
    bool has_no_core;
};

static const struct row heading = {
    .cells = {"Signal", "Executable", "Time", "PID", "Core", "UID", "Unit"}};

static const char *program_of(const struct stored_crash *crash)
{
    return stored_crash_program(crash) ?: "-";
}

/* Its cells are not yet safe to print, and the unit may be NULL. */
static struct row row_of(const struct stored_crash *crash, struct arena *arena)
{
    const char *const *fields = crash->fields;
    const time_t seconds = (time_t)(crash->time / 1000000);
    struct tm local;
    char time[32] = "-";
    if (localtime_r(&seconds, &local))
        strftime(time, sizeof time, "%F %T", &local);
    AUTO_BUFFER signal = {0};
    if (fields[CRASH_SIGNAL])
        append_signal_name((int32_t)strtol(fields[CRASH_SIGNAL], NULL, 10), &signal);
    const enum core_state state = stored_core_state(crash);
    return (struct row){{[SIGNAL] = signal.size ? arena_text(arena, buffer_span(&signal)) : "-",
                         [PROGRAM] = program_of(crash),
                         [TIME] = arena_string(arena, time),
                         [PID] = fields[CRASH_PID] ?: "-",
                         [CORE] = core_state_name(state),
                         [UID] = fields[CRASH_UID] ?: "-",
                         [UNIT] = stored_crash_unit(crash)},
                        !core_state_is_readable(state)};
}

static void append_fixed_row(struct row row, int program_width, struct buffer *out)
{
    const char *const *cells = row.cells, *unit = cells[UNIT];
    AUTO_FREE char *line =
        string_format("%-19s  %7s  %5s  %-7s  %-12s  %-*s%s%s", cells[TIME], cells[PID], cells[UID],
                      cells[SIGNAL], cells[CORE], unit ? program_width : 0, cells[PROGRAM],
                      unit ? "  " : "", unit ?: "");
    append_printable(span_of_string(line), out);
    buffer_byte(out, '\n');
}

void append_crash_table(const struct stored_crashes *crashes, struct buffer *out)
{
    enum { WIDEST = 60 };
    CLEANUP(arena_deinit) struct arena arena = {0};
    size_t width = strlen(heading.cells[PROGRAM]);
    array_each (crash, &crashes->list)
        width = MAX(width, MIN(strlen(program_of(crash)), WIDEST));
    append_fixed_row(heading, (int)width, out);
    array_each (crash, &crashes->list)
        append_fixed_row(row_of(crash, &arena), (int)width, out);
}

/* A column of width 0 is left out. */
static size_t excess(const size_t widths[COLUMN_COUNT], size_t columns)
{
    size_t total = 0;
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        total += widths[i] ? widths[i] + (total ? GAP : 0) : 0;
    return total - MIN(total, columns);
}

/* What is least missed goes first. False if all fits as it is. */
static bool narrow(size_t widths[COLUMN_COUNT], size_t name_width, size_t columns)
{
    const struct {
        enum column column;
        size_t least;
    } steps[] = {{SIGNAL, 12}, {PID, 10},  {UID, 10},
                 {CORE, 12},   {UNIT, 32}, {PROGRAM, 32},
                 {UID, 0},     {UNIT, 20}, {PROGRAM, name_width},
                 {UNIT, 12},   {UNIT, 0},  {PROGRAM, 16},
                 {TIME, 0}};
    const bool is_too_wide = excess(widths, columns);
    const size_t path_width = widths[PROGRAM];
    for (size_t i = 0; i < COUNT_OF(steps) && excess(widths, columns); i++) {
        size_t *width = &widths[steps[i].column];
        const size_t spare = *width - MIN(*width, steps[i].least);
        *width -= steps[i].least ? MIN(spare, excess(widths, columns)) : spare;
    }
    /* A column that was left out may have freed more than was needed. */
    const size_t least = widths[PROGRAM];
    widths[PROGRAM] = path_width;
    widths[PROGRAM] = MAX(least, columns_left(path_width, excess(widths, columns)));
    return is_too_wide;
}

/* A program's name matters more than the mark that its folders were cut. */
static void append_program(const char *path, size_t columns, struct buffer *out)
{
    const char *name = path_basename(path);
    if (text_columns(path) <= columns || strlen(".../") + text_columns(name) <= columns)
        append_cut_path(path, columns, out);
    else
        append_cut(name, columns, out);
}

static enum style style_of(const struct row *row, enum column column)
{
    static const enum style styles[COLUMN_COUNT] = {
        [SIGNAL] = STYLE_STRONG, [PROGRAM] = STYLE_FILE};
    if (row->cells[SIGNAL] == heading.cells[SIGNAL] || row->has_no_core)
        return STYLE_FAINT;
    return styles[column];
}

static void append_fitted_row(const struct row *row, const size_t widths[COLUMN_COUNT],
                              bool uses_color, struct buffer *out)
{
    size_t padding = 0;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (!widths[column])
            continue;
        AUTO_BUFFER cell = {0};
        (column == PROGRAM ? append_program : append_cut)(row->cells[column], widths[column],
                                                          &cell);
        const size_t spare = widths[column] - text_columns(buffer_text(&cell));
        const size_t before = column == PID || column == UID ? spare : 0;
        if (cell.size) {
            buffer_format(out, "%*s", (int)(padding + before), "");
            append_styled(uses_color, style_of(row, column), buffer_text(&cell), out);
            padding = 0;
        } else {
            padding += before;
        }
        padding += spare - before + GAP;
    }
}

void append_crash_screen(const struct stored_crashes *crashes, size_t columns, bool uses_color,
                         struct buffer *out)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    ARRAY(struct row) rows = {0};
    size_t widths[COLUMN_COUNT] = {0};
    array_push(&rows, heading);
    bool has_units = false;
    array_each (crash, &crashes->list) {
        struct row row = row_of(crash, &arena);
        has_units |= row.cells[UNIT] != NULL;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            row.cells[i] = arena_printable_string(&arena, row.cells[i] ?: "");
        array_push(&rows, row);
    }
    array_each (row, &rows)
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            widths[i] = MAX(widths[i], text_columns(row->cells[i]));
    size_t name_width = 0;
    array_each (row, &rows)
        name_width = MAX(name_width, text_columns(path_basename(row->cells[PROGRAM])));
    if (!has_units)
        widths[UNIT] = 0;
    const bool is_cut = narrow(widths, name_width, columns);
    array_each (row, &rows) {
        AUTO_BUFFER line = {0};
        append_fitted_row(row, widths, uses_color, &line);
        append_cut(buffer_text(&line), columns, out);
        buffer_byte(out, '\n');
    }
    if (is_cut) {
        append_styled(uses_color, STYLE_FAINT, "Cut to fit; --long shows everything.", out);
        buffer_byte(out, '\n');
    }
    array_deinit(&rows);
}
