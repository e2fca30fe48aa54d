#include "cmd/print/summary.h"

#include <inttypes.h>

#include "cmd/engine/source.h"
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

void text_summary(const struct text_writer *writer)
{
    const struct summary *summary = &writer->report->summary;
    struct buffer *out = writer->out;
    if (!summary->sentence)
        return;
    buffer_format(out, writer->uses_color ? "\n\033[1mCause: %s\033[m\n" : "\nCause: %s\n",
                  summary->sentence);
    if (summary->place) {
        buffer_string(out, "Place: ");
        append_place(summary->place, out);
        buffer_format(out, " (thread %" PRIu32 ", frame %" PRIu32 ")", summary->thread,
                      summary->level);
        append_doubts(summary, out);
        buffer_byte(out, '\n');
    }
    if (summary->place && summary->place->file && writer->shows_source)
        append_source(summary->place, out);
    if (summary->script.innermost && summary->script.innermost->function) {
        buffer_string(out, "Python: ");
        append_script_frame(summary->script.innermost, out);
        buffer_byte(out, '\n');
    }
    buffer_format(out, "Signature: %s%s\n", summary->signature,
                  summary->is_provisional ? " (provisional)" : "");
}
