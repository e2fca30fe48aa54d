/* The groups as a table for scripts, and as JSON. */
#include <inttypes.h>

#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/triage/cells.h"

/* The cause comes last because it is long. */
enum { COUNT, PLACE, PROGRAM, FIRST_SEEN, LAST_SEEN, SAMPLE, CAUSE, COLUMN_COUNT };

struct table_row {
    const char *cells[COLUMN_COUNT];
};

static const char *place_cell(struct arena *arena, const struct crash_record *sample)
{
    const bool has_script = sample->script_function;
    return arena_format(arena, "%s%s%s%s%s%s%s", sample->place ?: "-", sample->mark,
                        sample->failed_in ? ", failed in " : "", sample->failed_in ?: "",
                        has_script ? ", from " : "", has_script ? sample->script_function : "",
                        sample->place && sample->is_provisional ? " (provisional)" : "");
}

static struct table_row row_of(struct arena *arena, const struct bug *bug)
{
    const struct crash_record *sample = &bug->sample;
    return (struct table_row){{
        [COUNT] = arena_format(arena, "%5" PRIu64, bug->count),
        [PLACE] = place_cell(arena, sample),
        [PROGRAM] = programs_cell(arena, bug, USUAL_PROGRAM_NAMES),
        [FIRST_SEEN] = time_cell(arena, bug->first_seen),
        [LAST_SEEN] = time_cell(arena, bug->last_seen),
        [SAMPLE] = sample_cell(arena, sample),
        [CAUSE] = sample->cause,
    }};
}

static size_t width_of(const char *text)
{
    return mbstowcs(NULL, text, 0);
}

void groups_print_table(const struct groups *groups)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    ARRAY(struct table_row) rows = {0};
    size_t widths[COLUMN_COUNT] = {0};
    array_push(&rows, (struct table_row){{"Count", "Place", "Program", "First seen", "Last seen",
                                          "Sample", "Cause"}});
    array_each (bug, &groups->bugs)
        array_push(&rows, row_of(&arena, bug));
    array_each (row, &rows)
        for (size_t column = 0; column < CAUSE; column++)
            widths[column] = MAX(widths[column], width_of(row->cells[column]));

    AUTO_BUFFER out = {0};
    array_each (row, &rows) {
        for (size_t column = 0; column < CAUSE; column++)
            buffer_format(&out, "%s%*s  ", row->cells[column],
                          (int)(widths[column] - width_of(row->cells[column])), "");
        buffer_format(&out, "%s\n", row->cells[CAUSE]);
    }
    sink_flush(groups->sink, &out);
    array_deinit(&rows);
}

static json_t *bug_json(const struct bug *bug)
{
    const struct crash_record *sample = &bug->sample;
    json_t *programs = json_array();
    array_each (program, &bug->programs)
        json_array_append_new(programs, json_string(*program));
    return json_pack("{sI ss? sb ss ss ss? so so? so? ss? ss? ss* ss? ss? ss?}", "count",
                     (json_int_t)bug->count, "signature", sample->signature,
                     "signature_provisional", sample->is_provisional, "kind", sample->kind, "cause",
                     sample->cause, "place", sample->place, "programs", programs, "first_seen",
                     bug->first_seen ? json_integer(bug->first_seen) : NULL, "last_seen",
                     bug->last_seen ? json_integer(bug->last_seen) : NULL, "sample", sample->core,
                     "sample_host", sample->host, "python", sample->script_function, "failed_in",
                     sample->failed_in, "certainty", sample->certainty, "unknown", sample->unknown);
}

void groups_print_json(const struct groups *groups)
{
    json_t *list = json_array(), *unreadable = json_array();
    array_each (bug, &groups->bugs)
        json_array_append_new(list, bug_json(bug));
    array_each (file, &groups->unreadable)
        json_array_append_new(unreadable, json_pack("{so so}", "path", json_printable(file->path),
                                                    "problem", json_printable(file->problem)));
    json_print(groups->sink, json_pack("{si so so}", "schema", JSON_SCHEMA, "groups", list,
                                       "unreadable", unreadable));
}
