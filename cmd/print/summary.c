#include "cmd/print/summary.h"

#include <inttypes.h>

#include "cmd/engine/source.h"
#include "cmd/engine/why.h"
#include "cmd/print/fit.h"
#include "cmd/print/script.h"

enum { CONTEXT_LINES = 2 };

/* How many lines the parts may take, if the writer has a width. */
struct summary_room {
    size_t cause, sentence;
    uint32_t context; /* on each side of the source line */
};

static void append_place(const struct source_location *location, struct buffer *out)
{
    append_fitted_place(&(struct text_writer){.out = out}, named_place_of(location), STYLE_PLAIN,
                        0);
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

static void append_source(const struct text_writer *writer, const struct source_location *location,
                          uint32_t context)
{
    CLEANUP(source_cache_deinit) struct source_cache own = {0};
    const struct source_text *source = source_cache_read(writer->sources ?: &own, location);
    struct buffer *out = writer->out;
    const size_t start = out->size;
    if (!source)
        return;
    /* Its lines may have moved, and another would be shown as the one that failed. */
    if (source_is_newer(source, location)) {
        buffer_string(out, "warning: " NEWER_SOURCE_WARNING "\n");
        return;
    }
    const uint64_t first = location->line - MIN(location->line - 1, context);
    for (uint64_t line = first; line <= (uint64_t)location->line + context; line++) {
        AUTO_BUFFER text = {0};
        const bool has_failed = line == location->line;
        if (source_line(source, line, &text)) {
            text_line(writer, has_failed ? STYLE_FAULT : STYLE_PLAIN, "%c %5" PRIu64 " | %s",
                      has_failed ? '>' : ' ', line, buffer_text(&text));
        } else if (line <= location->line) {
            out->size = start;
            return;
        }
    }
}

static void append_place_line(const struct text_writer *writer, const char *label,
                              struct named_place place, enum style style, const char *rest)
{
    buffer_string(writer->out, label);
    append_fitted_place(writer, place, style, strlen(label) + strlen(rest));
    buffer_format(writer->out, "%s\n", rest);
}

static void append_failed_in(const struct text_writer *writer,
                             const struct source_location *location, uint32_t level)
{
    AUTO_FREE char *rest = string_format(" (frame %" PRIu32 ")", level);
    append_place_line(writer, "Failed in: ", named_place_of(location), STYLE_FUNCTION, rest);
}

static void append_sentence(const struct text_writer *writer, enum style style, size_t most_lines,
                            const char *label, const char *sentence)
{
    AUTO_FREE char *text = string_format("%s: %s", label, sentence);
    if (!writer->columns) {
        text_line(writer, style, "%s", text);
        return;
    }
    AUTO_BUFFER lines = {0};
    append_wrapped(text, writer->columns, most_lines, &lines);
    style_begin(writer->uses_color, style, writer->out);
    /* The style ends before the last newline. */
    buffer_append(writer->out, span_slice(buffer_span(&lines), 0, lines.size - 1));
    style_end(writer->uses_color, style, writer->out);
    buffer_byte(writer->out, '\n');
}

/* Where the script's line is shown as the place, the native frame's being another's is no doubt. */
static uint32_t shown_reasons(const struct summary *summary)
{
    if (!place_in_script(summary))
        return summary->reasons;
    return (summary->reasons & ~(1U << UNSURE_IN_SCRIPT)) ?: 1U << PROOF_LAST_CALL;
}

void summary_append_marks(const struct summary *summary, struct buffer *out)
{
    if (place_in_script(summary)) {
        buffer_string(out, shown_reasons(summary) >> FIRST_UNSURE ? " [likely]" : "");
        return;
    }
    append_doubts(summary, out);
    buffer_string(out, summary_place_mark(summary));
}

const struct source_location *summary_failed_in(const struct summary *summary)
{
    const enum cause_kind kind = summary->cause.kind;
    const bool only_waited = kind == CAUSE_DEADLOCK || kind == CAUSE_LOCK_WAIT ||
                             (summary->reasons & 1U << UNSURE_BYSTANDER);
    return summary->failed_in ?: place_in_script(summary) && !only_waited ? summary->place : NULL;
}

static void append_script_place_lines(const struct text_writer *writer,
                                      const struct summary *summary)
{
    if (summary_failed_in(summary))
        append_failed_in(writer, summary_failed_in(summary),
                         summary->failed_in ? summary->failed_in_level : summary->level);
    const struct script_frame *own = place_in_script(summary);
    AUTO_BUFFER rest = {0};
    buffer_format(&rest, " (thread %" PRIu32 ", Python)", summary->thread);
    summary_append_marks(summary, &rest);
    append_place_line(
        writer, "Place: ",
        (struct named_place){own->function ?: "??", own->file ?: "??", .line = own->line},
        STYLE_FAULT, buffer_text(&rest));
}

static void append_python_line(const struct text_writer *writer, size_t most_lines)
{
    const struct summary *summary = &writer->report->summary;
    const struct script_frame *innermost = summary->script.innermost, *own = summary->script.own;
    if (!innermost || !innermost->function)
        return;
    if (!own || place_in_script(summary) || strcmp(own->file, innermost->file) == 0) {
        const struct named_place place = {innermost->function, innermost->file,
                                          .line = innermost->line};
        append_place_line(writer, "Python: ", place, STYLE_FUNCTION, "");
        return;
    }
    AUTO_BUFFER text = {0};
    append_script_frame(innermost, &text);
    buffer_string(&text, ", from ");
    append_script_frame(own, &text);
    append_sentence(writer, STYLE_PLAIN, most_lines, "Python", buffer_text(&text));
}

static void append_place_lines(const struct text_writer *writer, const struct summary *summary)
{
    if (summary->failed_in)
        append_failed_in(writer, summary->failed_in, summary->failed_in_level);
    AUTO_BUFFER rest = {0};
    buffer_format(&rest, " (%s %" PRIu64 ", frame %" PRIu32 ")",
                  summary->goroutine ? "goroutine" : "thread",
                  summary->goroutine ?: summary->thread, summary->level);
    summary_append_marks(summary, &rest);
    append_place_line(writer, "Place: ", named_place_of(summary->place), STYLE_FAULT,
                      buffer_text(&rest));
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

static void append_findings(const struct text_writer *writer, struct summary_room room)
{
    const struct summary *summary = &writer->report->summary;
    struct buffer *out = writer->out;
    buffer_byte(out, '\n');
    append_sentence(writer, STYLE_STRONG, room.cause, "Cause", summary->sentence);
    if (summary->place && place_in_script(summary)) {
        append_script_place_lines(writer, summary);
    } else if (summary->place) {
        append_place_lines(writer, summary);
        if (summary->place->file && writer->shows_source)
            append_source(writer, summary->place, room.context);
    }
    append_python_line(writer, room.sentence);
    if (summary->gap)
        append_sentence(writer, STYLE_PLAIN, room.sentence, "Unknown",
                        place_gaps[summary->gap].words);
    array_each (line, &summary->why)
        append_sentence(writer, STYLE_PLAIN, room.sentence, "Why", line->sentence);
    if (ran_out_of_memory(&summary->cause))
        buffer_string(out, "Next: `fastbt heap` shows what fills the heap\n");
}

static void append_ending(const struct text_writer *writer)
{
    const struct summary *summary = &writer->report->summary;
    if (writer->shows_reasons)
        say_reasons(summary, writer->sink);
    if (summary->signature)
        buffer_format(writer->out, "Signature: %s%s\n", summary->signature,
                      summary->is_provisional ? " (provisional)" : "");
}

void text_summary(const struct text_writer *writer)
{
    if (!writer->report->summary.sentence)
        return;
    append_findings(writer, (struct summary_room){SIZE_MAX, SIZE_MAX, CONTEXT_LINES});
    append_ending(writer);
}

void text_short_summary(const struct text_writer *writer, size_t most_lines)
{
    static const struct summary_room rooms[] = {{7, 4, 1}, {5, 3, 0}, {4, 2, 0}, {3, 1, 0}};
    if (!writer->report->summary.sentence)
        return;
    AUTO_BUFFER text = {0};
    struct text_writer trial = *writer;
    trial.out = &text;
    for (size_t i = 0; i < COUNT_OF(rooms) && (!i || count_lines(&text) >= most_lines); i++) {
        text.size = 0;
        append_findings(&trial, rooms[i]);
    }
    append_first_lines(buffer_text(&text), writer->columns, most_lines - 1, writer->out);
    append_ending(writer);
}
