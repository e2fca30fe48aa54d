#include "cmd/gdb/debugger.h"
#include "cmd/gdb/script.h"
#include "core/base/text.h"

const char *debugger_keep(struct debugger *debugger, const char *text)
{
    if (!text)
        return NULL;
    const uint64_t key = hash_bytes(span_of_string(text));
    if (!map_get(&debugger->kept_texts, key).pointer)
        map_put_pointer(&debugger->kept_texts, key, arena_string(&debugger->settings->arena, text));
    return map_get(&debugger->kept_texts, key).pointer;
}

/* Outermost first. */
static void append_script_places(const struct input *input, struct buffer *out)
{
    if (!input)
        return;
    append_script_places(input->outer, out);
    if (input->path) {
        append_printable(span_of_string(input->path), out);
        buffer_format(out, ":%zu: Error in sourced command file:\n", input->line);
    }
}

PRINTF_LIKE(2, 0)
static void append_line(struct buffer *out, const char *format, va_list arguments)
{
    append_printable_vformat(out, format, arguments);
    buffer_byte(out, '\n');
}

static bool is_trapped(const struct control *control)
{
    return control->trapped && !control->silence && !control->catchers;
}

bool debugger_error(struct debugger *debugger, const char *format, ...)
{
    if (debugger->control.silence)
        return false;
    va_list arguments;
    if (is_trapped(&debugger->control)) {
        struct error *trapped = debugger->control.trapped;
        AUTO_BUFFER lines = {0};
        if (trapped->message)
            buffer_format(&lines, "%s\n", trapped->message);
        va_start(arguments, format);
        buffer_vformat(&lines, format, arguments);
        va_end(arguments);
        return error_format(trapped, ERROR_EXPRESSION, "%s", buffer_text(&lines));
    }
    AUTO_BUFFER text = {0};
    if (!debugger->control.catchers)
        append_script_places(debugger->control.input, &text);
    va_start(arguments, format);
    append_line(debugger->control.catchers ? &debugger->out : &text, format, arguments);
    va_end(arguments);
    sink_flush(debugger->settings->sink, &debugger->out);
    sink_error(debugger->settings->sink, &text);
    return false;
}

bool debugger_fail(struct debugger *debugger, const struct error *error)
{
    if (is_trapped(&debugger->control))
        return error_copy(debugger->control.trapped, error);
    return error->code != ERROR_CANCELLED && debugger_error(debugger, "%s", error->message);
}

void debugger_warn(struct debugger *debugger, const char *format, ...)
{
    if (debugger->control.silence)
        return;
    AUTO_BUFFER text = {0};
    buffer_string(&text, "warning: ");
    va_list arguments;
    va_start(arguments, format);
    append_line(&text, format, arguments);
    va_end(arguments);
    sink_flush(debugger->settings->sink, &debugger->out);
    sink_error(debugger->settings->sink, &text);
}

void debugger_print(struct debugger *debugger, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_line(&debugger->out, format, arguments);
    va_end(arguments);
}

bool debugger_goes_on(const struct debugger *debugger)
{
    return !is_cancelled(debugger->settings->sink->cancel);
}

void debugger_say_diagnostics(struct debugger *debugger)
{
    struct sink *sink = debugger->settings->sink;
    sink_flush(sink, &debugger->out);
    if (debugger->program)
        sink_say_program(sink, debugger->program);
    else if (debugger->empty)
        sink_say_program(sink, debugger->empty);
}
