#include "cmd/print/completed_frame.h"

static void append_line(const struct text_writer *writer, const struct report_frame *frame)
{
    const struct source_location *location = frame->location;
    struct buffer *out = writer->out;
    buffer_string(out, "    => #");
    buffer_decimal(out, frame->level);
    buffer_byte(out, ' ');
    if (frame->kind == FRAME_SIGNAL) {
        buffer_string(out, "<signal handler called>\n");
        return;
    }
    append_styled(writer->uses_color, function_style(writer, frame), location->function ?: "??",
                  out);
    if (location->file) {
        buffer_string(out, " at ");
        append_styled(writer->uses_color, STYLE_FILE, location->file, out);
        buffer_byte(out, ':');
        buffer_decimal(out, location->line);
    }
    buffer_string(out, frame->kind == FRAME_INLINE      ? " [inlined]"
                       : frame->kind == FRAME_TAIL_CALL ? " [tail call]"
                                                        : "");
    text_frame_marks(writer, frame);
    buffer_byte(out, '\n');
}

static bool adds_to(const struct trace_frame *logged, const struct report_frame *frame)
{
    const struct source_location *location = frame->location;
    if (logged->file)
        return false;
    if (location->file || frame->kind == FRAME_SIGNAL)
        return true;
    const char *name = logged->function ?: logged->symbol;
    return location->function && (!name || strcmp(name, location->function) != 0);
}

void text_completed_frame(const struct text_writer *writer, const struct trace *trace,
                          const struct resolved_trace *resolved, size_t index)
{
    const struct resolved_frame *found = &resolved->frames.items[index];
    const struct report_frame *frames = resolved->report.threads.items[0].frames.items;
    const bool is_used = found->file == TRACE_FILE_PROVED || found->file == TRACE_FILE_UNPROVED;
    const bool is_repeated = index && found[-1].first == found->first;
    if (!is_used || is_repeated || !found->count ||
        !adds_to(&trace->frames.items[index], &frames[found->first]))
        return;
    for (size_t i = found->first - found->tail_call_count; i < found->first + found->count; i++)
        append_line(writer, &frames[i]);
}
