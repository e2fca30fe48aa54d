/* py-bt, which in gdb comes from the interpreter's own script. */
#include <inttypes.h>

#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/print/script.h"

static void append_source(struct debugger *debugger, const struct script_frame *frame,
                          struct buffer *out)
{
    const struct source_text *source =
        frame->line ? debugger_open_source(debugger, frame->file ?: "", NULL) : NULL;
    AUTO_BUFFER line = {0};
    if (source && source_line(source, frame->line, &line)) {
        const char *text = buffer_text(&line);
        buffer_format(out, "    %s\n", text + strspn(text, " \t"));
    }
}

static void append_frame(struct debugger *debugger, const struct script_frame *frame,
                         struct buffer *out)
{
    buffer_string(out, "  ");
    if (!frame->function)
        append_script_frame(frame, out);
    else if (frame->line)
        buffer_format(out, "File \"%s\", line %" PRIu32 ", in %s", frame->file, frame->line,
                      frame->function);
    else
        buffer_format(out, "File \"%s\", line ?, in %s", frame->file, frame->function);
    buffer_byte(out, '\n');
    append_source(debugger, frame, out);
}

bool py_bt_command(struct debugger *debugger, const char *arguments)
{
    struct frame_facts selected;
    if (*arguments)
        return debugger_error(debugger, "py-bt takes no arguments.");
    if (!debugger_frame(debugger, &selected))
        return false;
    struct script_frames frames;
    AUTO_ERROR error = {0};
    if (!frame_scripts(debugger->program, selected.id, &debugger->scratch, &frames, &error))
        return debugger_fail(debugger, &error);
    buffer_string(&debugger->out, frames.count ? "Traceback (most recent call first):\n"
                                               : "Unable to locate python frame\n");
    for (size_t i = 0; i < frames.count && debugger_goes_on(debugger); i++)
        append_frame(debugger, &frames.items[i], &debugger->out);
    return true;
}
