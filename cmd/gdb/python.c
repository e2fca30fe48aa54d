/* py-bt, which in gdb comes from the interpreter's own script. */
#include <inttypes.h>

#include "cmd/gdb/commands.h"
#include "cmd/print/script.h"

static void append_source(const struct script_frame *frame, struct buffer *out)
{
    const struct source_location location = {
        .file = frame->file, .full_path = frame->file, .line = frame->line};
    AUTO_BUFFER source = {0};
    AUTO_BUFFER line = {0};
    if (frame->line && source_read(&location, &source, NULL) &&
        !source_line(&source, frame->line, &line)) {
        const char *text = buffer_text(&line);
        buffer_format(out, "    %s\n", text + strspn(text, " \t"));
    }
}

static void append_frame(const struct script_frame *frame, struct buffer *out)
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
    append_source(frame, out);
}

bool py_bt_command(struct debugger *debugger, const char *arguments)
{
    struct frame selected;
    if (*arguments)
        return debugger_error(debugger, "py-bt takes no arguments.");
    if (!debugger_frame(debugger, &selected))
        return false;
    const struct script_frames frames = stack_scripts(selected.stack).frames;
    const size_t physical = (size_t)(selected.machine - selected.stack->physical.frames.items);
    bool has_any = false;
    array_each (frame, &frames) {
        if (frame->physical < physical || !debugger_goes_on(debugger))
            continue;
        buffer_string(&debugger->out, has_any ? "" : "Traceback (most recent call first):\n");
        append_frame(frame, &debugger->out);
        has_any = true;
    }
    buffer_string(&debugger->out, has_any ? "" : "Unable to locate python frame\n");
    return true;
}
