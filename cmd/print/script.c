#include "cmd/print/script.h"

#include <inttypes.h>

#include "cmd/engine/script_values.h"
#include "cmd/print/fit.h"

enum { SHORTEST_FOLD = 4, LONGEST_CYCLE = 4 };

void append_script_frame(const struct script_frame *frame, struct buffer *out)
{
    if (!frame->function)
        buffer_string(out, "(Python frames that cannot be read)");
    else if (frame->line)
        buffer_format(out, "%s at %s:%" PRIu32, frame->function, frame->file, frame->line);
    else
        buffer_format(out, "%s in %s", frame->function, frame->file);
}

bool is_same_script_frame(const struct script_frame *a, const struct script_frame *b)
{
    return a && b && a->line == b->line && strcmp(a->function ?: "", b->function ?: "") == 0 &&
           strcmp(a->file ?: "", b->file ?: "") == 0;
}

/* " (path='a.csv', rows=[...])", or nothing. */
static void append_arguments(const struct script_variables *variables, struct buffer *out)
{
    size_t count = 0;
    array_each (variable, variables)
        if (variable->is_argument)
            buffer_format(out, "%s%s=%s", count++ ? ", " : " (", variable->name, variable->value);
    buffer_string(out, count ? ")" : "");
}

/* Ends the frame's line, which began at `start`. Arguments that do not fit there get their own. */
static void print_variables(const struct text_writer *writer,
                            const struct script_variables *variables, size_t start)
{
    AUTO_BUFFER arguments = {0};
    if (!writer->report->has_locals)
        append_arguments(variables, &arguments);
    const size_t columns =
        text_columns(buffer_text(writer->out) + start) + text_columns(buffer_text(&arguments));
    const bool fits = !writer->columns || columns <= writer->columns;
    buffer_format(writer->out, "%s\n", fits ? buffer_text(&arguments) : "");
    if (!fits && arguments.size)
        text_line(writer, STYLE_PLAIN, "       %s", buffer_text(&arguments));
    if (!writer->report->has_locals)
        return;
    array_each (variable, variables)
        buffer_format(writer->out, "      %s = %s\n", variable->name, variable->value);
    if (variables->is_partial)
        buffer_string(writer->out, "      (variables that cannot be read)\n");
}

/* A line that stands for several frames has no values. */
static void print_script_frame(const struct text_writer *writer, const struct script_frame *frame,
                               bool is_alone)
{
    const bool is_place = writer->uses_color &&
                          is_same_script_frame(frame, place_in_script(&writer->report->summary));
    const enum style style = is_place               ? STYLE_FAULT
                             : frame->is_of_library ? STYLE_PLAIN
                                                    : STYLE_OWN_FUNCTION;
    const size_t start = writer->out->size;
    buffer_string(writer->out, "    ");
    if (frame->function && (writer->columns || writer->uses_color))
        append_fitted_place(writer,
                            (struct named_place){frame->function, frame->file, .line = frame->line},
                            style, strlen("    "));
    else
        append_script_frame(frame, writer->out);
    if (frame->variables && is_alone && !writer->shows_only_presence && !writer->hides_locals)
        print_variables(writer, frame->variables, start);
    else
        buffer_byte(writer->out, '\n');
}

/* How often the `period` frames at `index` come again. */
static size_t count_repeats(struct script_frames frames, size_t index, size_t period)
{
    size_t end = index + period;
    while (end < frames.count &&
           is_same_script_frame(&frames.items[end], &frames.items[end - period]))
        end++;
    return (end - index) / period - 1;
}

size_t text_script_step(const struct text_writer *writer, struct script_frames frames, size_t index)
{
    for (size_t period = 1; writer->is_brief && period <= LONGEST_CYCLE; period++) {
        const size_t repeats = count_repeats(frames, index, period);
        if (repeats < SHORTEST_FOLD)
            continue;
        for (size_t i = 0; i < period; i++)
            print_script_frame(writer, &frames.items[index + i], false);
        if (period == 1)
            text_line(writer, STYLE_PLAIN, "    ... the line above, %zu more times", repeats);
        else
            text_line(writer, STYLE_PLAIN, "    ... the %zu lines above, %zu more times", period,
                      repeats);
        return index + (repeats + 1) * period;
    }
    print_script_frame(writer, &frames.items[index], true);
    return index + 1;
}

void text_script_frames(const struct text_writer *writer, struct script_frames frames)
{
    for (size_t i = 0; i < frames.count;)
        i = text_script_step(writer, frames, i);
}

json_t *json_script_frame(const struct script_frame *frame)
{
    return json_pack("{ss? ss? so?}", "function", frame->function, "file", frame->file, "line",
                     frame->line ? json_integer(frame->line) : NULL);
}

/* NULL if there are none. */
static json_t *json_variables(const struct script_variables *variables, bool arguments)
{
    json_t *list = NULL;
    array_each (variable, variables) {
        if (variable->is_argument != arguments)
            continue;
        list = list ?: json_array();
        json_array_append_new(
            list, json_pack("{ss ss}", "name", variable->name, "value", variable->value));
    }
    return list;
}

static json_t *json_with_variables(const struct script_frame *frame)
{
    json_t *json = json_script_frame(frame);
    if (frame->variables)
        json_object_update_new(
            json, json_pack("{so* so* so*}", "arguments", json_variables(frame->variables, true),
                            "locals", json_variables(frame->variables, false), "lacks_variables",
                            frame->variables->is_partial ? json_true() : NULL));
    return json;
}

json_t *json_script_frames(struct script_frames frames)
{
    json_t *list = frames.count ? json_array() : NULL;
    array_each (frame, &frames)
        json_array_append_new(list, json_with_variables(frame));
    return list;
}
