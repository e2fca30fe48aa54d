#include "cmd/print/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/engine/report/report.h"
#include "cmd/status.h"
#include "core/base/text.h"

static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static bool progress_is_shown;

static void erase_progress(void)
{
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

static FILE *log_file;
static bool writes_only_log;

void output_log_to(FILE *log, bool is_only)
{
    log_file = log;
    writes_only_log = is_only;
}

static void write_or_exit(const struct buffer *text, FILE *file)
{
    if (file && text->size && (fwrite(text->data, text->size, 1, file) != 1 || fflush(file))) {
        if (errno != EPIPE)
            say("cannot write the %s: %s", file == stdout ? "output" : "log", strerror(errno));
        _exit(STATUS_NO_ANSWER);
    }
}

void output_flush(struct buffer *text)
{
    write_or_exit(text, writes_only_log ? NULL : stdout);
    write_or_exit(text, log_file);
    text->size = 0;
}

void output_error(const struct buffer *text)
{
    if (text->size && !writes_only_log)
        fwrite(text->data, text->size, 1, stderr);
    write_or_exit(text, log_file);
}

void output_drain(struct buffer *text)
{
    if (text->size >= 64 << 10)
        output_flush(text);
}

void say(const char *format, ...)
{
    AUTO_BUFFER line = {0};
    va_list arguments;
    va_start(arguments, format);
    append_printable_vformat(&line, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&progress_lock);
    erase_progress();
    fprintf(stderr, "fastbt: %s\n", buffer_text(&line));
    pthread_mutex_unlock(&progress_lock);
}

void say_warnings(const struct diag *diag)
{
    array_each (warning, &diag->warnings)
        say("warning: %s", *warning);
}

void say_diagnostics(struct diag *diag)
{
    array_each (damage, &diag->damage) {
        AUTO_BUFFER line = {0};
        append_damage(damage, &line);
        say("warning: %s", buffer_text(&line));
    }
    say_warnings(diag);
    diag_clear(diag);
}

static void draw_progress(const char *what, uint64_t done, uint64_t total)
{
    AUTO_BUFFER line = {0};
    /* A whole path could wrap, and only the last row would be erased. */
    append_printable(span_of_string(path_basename(what)), &line);
    if (total)
        fprintf(stderr, "\r\033[Kfastbt: %s: %.0f%%", buffer_text(&line),
                100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\r\033[Kfastbt: %s: %" PRIu64 " MB", buffer_text(&line), done / 1000000);
    progress_is_shown = true;
}

void show_progress(const char *what, uint64_t done, uint64_t total)
{
    static double next_time;
    pthread_mutex_lock(&progress_lock);
    const double now = clock_milliseconds();
    if (!what) {
        erase_progress();
    } else if (next_time == 0) {
        next_time = now + 1000;
    } else if (now >= next_time) {
        next_time = now + 100;
        if (isatty(STDERR_FILENO))
            draw_progress(what, done, total);
    }
    pthread_mutex_unlock(&progress_lock);
}
