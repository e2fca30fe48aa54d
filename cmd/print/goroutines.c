#include "cmd/print/goroutines.h"

#include <inttypes.h>

#include "cmd/engine/goroutines.h"
#include "cmd/print/brief.h"
#include "cmd/print/json.h"
#include "cmd/print/stack_rows.h"
#include "core/base/plural.h"

enum { MOST_ID_RUNS = 4, TALLY_LINES = 4 };

static bool is_shown(const struct report *report, const struct goroutine_group *group)
{
    return !group->is_runtime || report->options.all_goroutines;
}

static void print_heading(const struct text_writer *writer, const struct goroutine_group *group)
{
    AUTO_BUFFER ids = {0};
    append_number_runs(group->ids.items, group->ids.count, MOST_ID_RUNS, &ids);
    buffer_byte(writer->out, '\n');
    if (group->stack.number)
        text_line(writer, STYLE_STRONG, "Goroutine %s, %s: see thread %" PRIu32, buffer_text(&ids),
                  goroutine_status(group), group->stack.number);
    else if (group->ids.count == 1)
        text_line(writer, STYLE_STRONG, "Goroutine %s, %s:", buffer_text(&ids),
                  goroutine_status(group));
    else
        text_line(writer, STYLE_STRONG, "%zu goroutines, %s (%s):", group->ids.count,
                  goroutine_status(group), buffer_text(&ids));
}

static void print_group(const struct text_writer *writer, const struct goroutine_group *group)
{
    struct text_writer shared = *writer;
    shared.hides_locals = true;
    shared.place = group->ids.items[0] == writer->report->summary.goroutine ? group->place : NULL;
    print_heading(writer, group);
    if (!group->stack.number) {
        text_folded_stack(&shared, &group->stack);
        if (group->stack.end == STACK_GOES_ON)
            buffer_string(writer->out, "(More stack frames follow...)\n");
    }
    const struct source_location *creator = group->creator;
    if (creator && creator->function && creator->file)
        text_line(writer, STYLE_PLAIN, "    created by %s at %s:%" PRIu32, creator->function,
                  writer->columns ? path_basename(creator->file) : creator->file, creator->line);
}

void text_goroutines(const struct text_writer *writer)
{
    const struct goroutine_list *list = writer->report->goroutines;
    if (!list)
        return;
    array_each (each, &list->groups)
        if (is_shown(writer->report, *each))
            print_group(writer, *each);
    if (list->omission)
        buffer_format(writer->out, "\nGoroutines are missing: %s.\n", list->omission);
}

void text_goroutine_tally(const struct text_writer *writer)
{
    const struct goroutine_list *list = writer->report->goroutines;
    if (!list)
        return;
    size_t lines = 0, untold = 0;
    array_each (each, &list->groups) {
        const struct goroutine_group *group = *each;
        if (!is_shown(writer->report, group) || group->stack.number)
            continue;
        if (!lines++)
            text_line(writer, STYLE_STRONG, "Goroutines:");
        if (lines >= TALLY_LINES) {
            untold += group->ids.count;
            continue;
        }
        AUTO_BUFFER place = {0};
        const struct source_location *at = group->place ? group->place->location : NULL;
        if (at)
            buffer_format(&place, ", in %s at %s:%" PRIu32, at->function,
                          path_basename(at->file ?: "??"), at->line);
        text_line(writer, STYLE_PLAIN, "    %zu goroutine%s, %s%s", group->ids.count,
                  plural(group->ids.count), goroutine_status(group), buffer_text(&place));
    }
    if (untold)
        text_line(writer, STYLE_PLAIN, "    %zu more", untold);
}

static json_t *creator_json(const struct source_location *creator)
{
    return creator
               ? json_pack("{ss? ss? so?}", "function", creator->function, "file", creator->file,
                           "line", creator->file ? json_integer(creator->line) : NULL)
               : NULL;
}

static void append_group(struct frames_writer *writer, const struct goroutine_group *group,
                         struct buffer *out)
{
    const struct report_thread *stack = &group->stack;
    buffer_byte(out, '{');
    json_append_members(json_pack("{ss ss? sb so? so? sb ss}", "state", group->state, "wait_reason",
                                  group->wait_reason, "runtime", group->is_runtime, "thread",
                                  stack->number ? json_integer(stack->number) : NULL, "created_by",
                                  creator_json(group->creator), "complete",
                                  stack_is_complete(stack->end), "end",
                                  stack_end_names[stack->end]),
                        out);
    buffer_string(out, ",\"ids\":[");
    array_each (id, &group->ids) {
        buffer_string(out, id == group->ids.items ? "" : ",");
        buffer_decimal(out, MIN(*id, (uint64_t)INT64_MAX));
    }
    buffer_string(out, "],\"frames\":");
    json_append_frames(writer, stack, out);
    buffer_byte(out, '}');
}

void json_append_goroutines(struct frames_writer *writer, struct buffer *out)
{
    const struct goroutine_list *list = writer->report->goroutines;
    if (!list)
        return;
    /* Their frames have no variables, which is not to say that their functions have none. */
    const struct report bare = {.arch = writer->report->arch};
    struct frames_writer frames = {&bare, .sink = writer->sink};
    const char *separator = "";
    buffer_string(out, ",\"goroutines\":[");
    array_each (each, &list->groups) {
        if (!is_shown(writer->report, *each))
            continue;
        buffer_string(out, separator);
        append_group(&frames, *each, out);
        separator = ",";
    }
    frames_writer_deinit(&frames);
    buffer_byte(out, ']');
    if (list->omission) {
        buffer_string(out, ",\"goroutines_missing\":");
        json_append(json_string(list->omission), out);
    }
}
