/* A thread's frames as JSON. Stacks can be deep, and then repeat a few places, so jansson writes
 * what the frames at one place share only once. */
#pragma once

#include "cmd/engine/report.h"
#include "cmd/print/output.h"

/* It serves all the threads of a report, and starts zeroed but for the first two. */
struct frames_writer {
    const struct report *report;
    struct sink *sink; /* if set, it prints as it goes */
    struct map places; /* to a `struct written_place` */
    struct map names;  /* from a variable's name to its JSON */
    struct arena arena;
};

/* Appends an array. */
void json_append_frames(struct frames_writer *writer, const struct report_thread *thread,
                        struct buffer *out);
void frames_writer_deinit(struct frames_writer *writer);
