#include "cmd/print/output.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cmd/engine/report.h"
#include "core/base/text.h"

static bool is_terminal(FILE *stream)
{
    return stream && isatty(fileno(stream));
}

bool sink_is_terminal(const struct sink *sink)
{
    return is_terminal(sink->out);
}

static void erase_progress(struct sink *sink)
{
    if (sink->shows_progress)
        fputs("\r\033[K", sink->errors);
    sink->shows_progress = false;
}

void sink_log_to(struct sink *sink, FILE *log, bool is_only)
{
    sink->log = log;
    sink->writes_only_log = is_only;
}

static void write_or_cancel(struct sink *sink, const struct buffer *text, FILE *stream)
{
    if (!stream || !text->size)
        return;
    if (!sink->has_failed) {
        if (fwrite(text->data, text->size, 1, stream) == 1 && fflush(stream) == 0)
            return;
        if (errno != EPIPE)
            sink_say(sink, "cannot write the %s: %s", stream == sink->out ? "output" : "log",
                     strerror(errno));
        sink->has_failed = true;
    }
    if (sink->cancel)
        cancel_request(sink->cancel);
    if (sink->on_failure && !sink->is_diverted)
        sink->on_failure();
}

void sink_flush(struct sink *sink, struct buffer *text)
{
    if (!sink->writes_only_log || sink->is_diverted)
        write_or_cancel(sink, text, sink->out);
    if (!sink->is_diverted)
        write_or_cancel(sink, text, sink->log);
    text->size = 0;
}

struct diversion sink_divert(struct sink *sink, FILE *stream)
{
    const struct diversion before = {sink->out, sink->has_failed, sink->is_diverted};
    sink->out = stream;
    sink->has_failed = false;
    sink->is_diverted = true;
    return before;
}

bool sink_end_diversion(struct sink *sink, struct diversion before)
{
    const bool has_failed = sink->has_failed;
    if (has_failed && sink->cancel)
        cancel_reset(sink->cancel);
    sink->out = before.out;
    sink->has_failed = before.has_failed;
    sink->is_diverted = before.is_diverted;
    return has_failed;
}

void sink_error(struct sink *sink, const struct buffer *text)
{
    if (text->size && sink->errors && !sink->writes_only_log)
        fwrite(text->data, text->size, 1, sink->errors);
    write_or_cancel(sink, text, sink->log);
}

void sink_drain(struct sink *sink, struct buffer *text)
{
    if (text->size >= 64 << 10)
        sink_flush(sink, text);
}

void sink_vsay(struct sink *sink, const char *format, va_list arguments)
{
    if (!sink->errors)
        return;
    AUTO_BUFFER line = {0};
    append_printable_vformat(&line, format, arguments);
    pthread_mutex_lock(&sink->lock);
    erase_progress(sink);
    fprintf(sink->errors, "fastbt: %s\n", buffer_text(&line));
    pthread_mutex_unlock(&sink->lock);
}

void sink_say(struct sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sink_vsay(sink, format, arguments);
    va_end(arguments);
}

void sink_say_warnings(struct sink *sink, const struct diag *diag)
{
    array_each (warning, &diag->warnings)
        sink_say(sink, "warning: %s", *warning);
}

void sink_say_diagnostics(struct sink *sink, struct diag *diag)
{
    array_each (damage, &diag->damage) {
        AUTO_BUFFER line = {0};
        append_damage(damage, &line);
        sink_say(sink, "warning: %s", buffer_text(&line));
    }
    sink_say_warnings(sink, diag);
    diag_clear(diag);
}

void sink_say_program(struct sink *sink, struct program *program)
{
    struct diag all;
    diag_init(&all);
    program_take_diagnostics(program, &all);
    sink_say_diagnostics(sink, &all);
    diag_deinit(&all);
}

static void draw_progress(struct sink *sink, const char *what, uint64_t done, uint64_t total)
{
    AUTO_BUFFER line = {0};
    /* A whole path could wrap, and only the last row would be erased. */
    append_printable(span_of_string(path_basename(what)), &line);
    if (total)
        buffer_format(&line, ": %.0f%%", 100.0 * (double)done / (double)total);
    else
        buffer_format(&line, ": %" PRIu64 " MB", done / 1000000);
    if (sink->progress_listener.show) {
        sink->progress_listener.show(sink->progress_listener.context, buffer_text(&line));
    } else if (is_terminal(sink->errors)) {
        fprintf(sink->errors, "\r\033[Kfastbt: %s", buffer_text(&line));
        sink->shows_progress = true;
    }
}

void sink_progress(struct sink *sink, const char *what, uint64_t done, uint64_t total)
{
    pthread_mutex_lock(&sink->lock);
    const double now = clock_milliseconds();
    /* A listener cannot draw over what it has shown, and stays for many pieces of work. */
    const bool has_listener = sink->progress_listener.show;
    if (!what) {
        erase_progress(sink);
        if (has_listener)
            sink->next_progress_time = 0;
    } else if (sink->next_progress_time == 0) {
        sink->next_progress_time = now + (has_listener ? 500 : 1000);
    } else if (now >= sink->next_progress_time) {
        sink->next_progress_time = now + (has_listener ? 500 : 100);
        draw_progress(sink, what, done, total);
    }
    pthread_mutex_unlock(&sink->lock);
}

static void on_trace(void *sink, const char *message)
{
    sink_say(sink, "%s", message);
}

static void on_progress(void *sink, const char *what, uint64_t done, uint64_t total)
{
    sink_progress(sink, what, done, total);
}

struct observer sink_observer(struct sink *sink, bool is_verbose)
{
    return (struct observer){is_verbose ? on_trace : NULL, on_progress, sink, sink->cancel,
                             on_trace};
}
