/* The reader of logs: bytes go in as they come, and come out in passages with the traces in them.
 *
 * Text is held back only while a trace is open, so memory does not grow with the log. */
#pragma once

#include "cmd/engine/trace.h"

/* Offsets count from the start of the log. */
struct logged_trace {
    struct trace trace;
    const char *form;
    u64_array frame_ends; /* for each frame, the offset after its line */
    uint64_t start, end;  /* of its first line, and after its last frame's */
    bool is_complete;     /* if not, it comes again with a later passage */
};

/* Joined, the passages are the log. One lasts for the call that it is given to. */
struct passage {
    struct span text;
    uint64_t offset;
    ARRAY(const struct logged_trace *) traces; /* in the order of their starts */
};

struct passage_sink {
    void (*take)(void *context, const struct passage *passage);
    void *context;
};

struct log_reader;

/* `has_executable` lets it take bare addresses for frames. */
struct log_reader *log_reader_create(struct passage_sink sink, bool has_executable);
void log_reader_feed(struct log_reader *reader, struct span bytes);
/* Feeds it all that comes from a descriptor. While a pipe is silent, what was held is given out. */
bool log_reader_read(struct log_reader *reader, int descriptor, struct error *error);
/* At the log's end: gives out the rest, and frees the reader. */
void log_reader_finish(struct log_reader *reader);
