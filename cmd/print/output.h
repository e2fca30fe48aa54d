/* A sink: where output and messages go. Output is gathered in a buffer and written in large parts.
 *
 * Once a write fails, as to a closed pipe or a full disk, the sink cancels the work that feeds it
 * and drops what follows. One thread at a time writes output; any thread may say something. */
#pragma once

#include <stdio.h>

#include "core/base/buffer.h"
#include "core/base/diag.h"

struct program;

/* Is told of long work now and then, in place of a terminal. Any thread may call it. */
struct progress_listener {
    void (*show)(void *context, const char *text); /* NULL for nobody */
    void *context;
};

struct sink {
    FILE *out, *errors;       /* its owner's; NULL drops what would go there */
    struct cancel *cancel;    /* may be NULL */
    void (*on_failure)(void); /* called after the work is cancelled; may be NULL */
    bool has_failed;
    bool is_diverted;

    FILE *log;
    bool writes_only_log;
    pthread_mutex_t lock; /* of `errors` and the progress line */
    bool shows_progress;
    double next_progress_time;
    struct progress_listener progress_listener;
};

#define SINK_OF(out_stream, error_stream)                                                          \
    {                                                                                              \
        .out = (out_stream), .errors = (error_stream), .lock = PTHREAD_MUTEX_INITIALIZER           \
    }

/* Writes and empties the buffer. */
void sink_flush(struct sink *sink, struct buffer *text);
/* The same, but only once there is enough to be worth a system call. */
void sink_drain(struct sink *sink, struct buffer *text);
/* Writes the buffer to the stream of errors. */
void sink_error(struct sink *sink, const struct buffer *text);
/* From now on, what those three write goes to a log too, or only there. NULL ends that. */
void sink_log_to(struct sink *sink, FILE *log, bool is_only);
bool sink_is_terminal(const struct sink *sink);

/* What a sink was before its output was diverted. */
struct diversion {
    FILE *out;
    bool has_failed, is_diverted;
};

/* For a while, output goes only to `stream`. If that fails, only the present work is cancelled. */
struct diversion sink_divert(struct sink *sink, FILE *stream);
/* Whether the stream failed. Work may go on afterwards. */
bool sink_end_diversion(struct sink *sink, struct diversion before);

/* One line among the errors, after "fastbt: ", made safe to print. */
void sink_say(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);
void sink_vsay(struct sink *sink, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void sink_say_warnings(struct sink *sink, const struct diag *diag);
/* Says what `diag` has gathered, and clears it. */
void sink_say_diagnostics(struct sink *sink, struct diag *diag);
/* The same for a program's and its session's. */
void sink_say_program(struct sink *sink, struct program *program);
/* A progress line, which appears on a terminal after a second. NULL for `what` erases it. */
void sink_progress(struct sink *sink, const char *what, uint64_t done, uint64_t total);
/* Shows the progress of work, and gives that work the sink's token. */
struct observer sink_observer(struct sink *sink, bool is_verbose);
