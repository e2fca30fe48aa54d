#include "cmd/print/summary.h"

#include <inttypes.h>

#include "cmd/engine/source.h"
#include "cmd/engine/why.h"
#include "cmd/print/script.h"

enum { CONTEXT_LINES = 2 };

static void append_place(const struct source_location *location, struct buffer *out)
{
    buffer_string(out, location->function ?: "??");
    if (location->file)
        buffer_format(out, " at %s:%" PRIu32, location->file, location->line);
    else
        buffer_format(out, " in %s", location->module);
}

static void append_doubts(const struct summary *summary, struct buffer *out)
{
    buffer_string(out,
                  summary->place->is_one_of_several ? " [one of several folded functions]" : "");
    buffer_string(out, summary->is_guess ? " [guess]" : "");
}

const char *summary_place_mark(const struct summary *summary)
{
    const bool has_other_mark =
        summary->is_guess || (summary->place && summary->place->is_one_of_several);
    return place_is_likely(summary) && !has_other_mark ? " [likely]" : "";
}

char *summary_location_text(const struct source_location *location)
{
    if (!location)
        return NULL;
    AUTO_BUFFER text = {0};
    append_place(location, &text);
    return string_format("%s", buffer_text(&text));
}

char *summary_place_text(const struct summary *summary)
{
    if (!summary->place)
        return NULL;
    AUTO_BUFFER text = {0};
    append_place(summary->place, &text);
    append_doubts(summary, &text);
    return string_format("%s", buffer_text(&text));
}

static void append_source(const struct source_location *location, struct buffer *out)
{
    AUTO_SOURCE source = {0};
    AUTO_BUFFER lines = {0};
    if (!source_read(location, &source, NULL))
        return;
    /* Its lines may have moved, and another would be shown as the one that failed. */
    if (source_is_newer(&source, location)) {
        buffer_string(out, "warning: " NEWER_SOURCE_WARNING "\n");
        return;
    }
    const uint64_t first = location->line - MIN(location->line - 1, CONTEXT_LINES);
    for (uint64_t line = first; line <= (uint64_t)location->line + CONTEXT_LINES; line++) {
        AUTO_BUFFER text = {0};
        if (source_line(&source, line, &text))
            buffer_format(&lines, "%c %5" PRIu64 " | %s\n", line == location->line ? '>' : ' ',
                          line, buffer_text(&text));
        else if (line <= location->line)
            return;
    }
    buffer_append(out, buffer_span(&lines));
}

static void append_failed_in(const struct source_location *location, uint32_t level,
                             struct buffer *out)
{
    buffer_string(out, "Failed in: ");
    append_place(location, out);
    buffer_format(out, " (frame %" PRIu32 ")\n", level);
}

/* Where the script's line is shown as the place, the native frame's being another's is no doubt. */
static uint32_t shown_reasons(const struct summary *summary)
{
    if (!place_in_script(summary))
        return summary->reasons;
    return (summary->reasons & ~(1U << UNSURE_IN_SCRIPT)) ?: 1U << PROOF_LAST_CALL;
}

static void append_script_place_lines(const struct summary *summary, struct buffer *out)
{
    const enum cause_kind kind = summary->cause.kind;
    const bool only_waited = kind == CAUSE_DEADLOCK || kind == CAUSE_LOCK_WAIT ||
                             (summary->reasons & 1U << UNSURE_BYSTANDER);
    if (summary->failed_in)
        append_failed_in(summary->failed_in, summary->failed_in_level, out);
    else if (!only_waited)
        append_failed_in(summary->place, summary->level, out);
    buffer_string(out, "Place: ");
    append_script_frame(place_in_script(summary), out);
    buffer_format(out, " (thread %" PRIu32 ", Python)%s\n", summary->thread,
                  shown_reasons(summary) >> FIRST_UNSURE ? " [likely]" : "");
}

static void append_python_line(const struct summary *summary, struct buffer *out)
{
    const struct script_frame *innermost = summary->script.innermost, *own = summary->script.own;
    if (!innermost || !innermost->function)
        return;
    buffer_string(out, "Python: ");
    append_script_frame(innermost, out);
    if (own && !place_in_script(summary) && strcmp(own->file, innermost->file) != 0) {
        buffer_string(out, ", from ");
        append_script_frame(own, out);
    }
    buffer_byte(out, '\n');
}

static void append_place_lines(const struct summary *summary, struct buffer *out)
{
    if (summary->failed_in)
        append_failed_in(summary->failed_in, summary->failed_in_level, out);
    buffer_string(out, "Place: ");
    append_place(summary->place, out);
    buffer_format(out, " (thread %" PRIu32 ", frame %" PRIu32 ")", summary->thread, summary->level);
    append_doubts(summary, out);
    buffer_string(out, summary_place_mark(summary));
    buffer_byte(out, '\n');
}

/* On standard error, since --verbose does not change the report. */
static void say_reasons(const struct summary *summary, struct sink *sink)
{
    for (uint32_t reason = 0; reason < PLACE_REASON_COUNT; reason++)
        if (shown_reasons(summary) & 1U << reason)
            sink_say(sink, "the place is %s: %s", reason < FIRST_UNSURE ? "proved" : "only likely",
                     place_reasons[reason].words);
    const enum pass_reason *passed = summary->passed_over;
    for (uint32_t first = 0, end; passed && first < summary->level; first = end) {
        for (end = first + 1; end < summary->level && passed[end] == passed[first];)
            end++;
        const char *words = pass_reasons[passed[first]].words;
        if (end - first == 1)
            sink_say(sink, "passed over frame %" PRIu32 ", %s", first, words);
        else
            sink_say(sink, "passed over frames %" PRIu32 " to %" PRIu32 ", %s", first, end - 1,
                     words);
    }
}

static bool ran_out_of_memory(const struct cause *cause)
{
    /* An exception's detail is its type, as mangled. */
    return (cause->kind == CAUSE_EXCEPTION || cause->kind == CAUSE_TERMINATE) &&
           span_equal(cause->detail, span_of_string("St9bad_alloc"));
}

void text_summary(const struct text_writer *writer)
{
    const struct summary *summary = &writer->report->summary;
    struct buffer *out = writer->out;
    if (!summary->sentence)
        return;
    buffer_format(out, writer->uses_color ? "\n\033[1mCause: %s\033[m\n" : "\nCause: %s\n",
                  summary->sentence);
    if (summary->place && place_in_script(summary)) {
        append_script_place_lines(summary, out);
    } else if (summary->place) {
        append_place_lines(summary, out);
        if (summary->place->file && writer->shows_source)
            append_source(summary->place, out);
    }
    append_python_line(summary, out);
    if (summary->gap)
        buffer_format(out, "Unknown: %s\n", place_gaps[summary->gap].words);
    array_each (line, &summary->why)
        buffer_format(out, "Why: %s\n", line->sentence);
    if (ran_out_of_memory(&summary->cause))
        buffer_string(out, "Next: `fastbt heap` shows what fills the heap\n");
    if (writer->shows_reasons)
        say_reasons(summary, writer->sink);
    if (summary->signature)
        buffer_format(out, "Signature: %s%s\n", summary->signature,
                      summary->is_provisional ? " (provisional)" : "");
}
