/* A thread's frames as JSON. Stacks can be deep, and then repeat a few pcs, so jansson writes what
 * the frames at one pc share only once. */
#pragma once

#include <jansson.h>

#include "cmd/engine/report.h"
#include "cmd/print/output.h"

/* It serves all the threads of a report, and starts zeroed but for the first two. */
struct frames_writer {
    const struct report *report;
    struct sink *sink; /* if set, it prints as it goes */
    struct map shared; /* to a `struct shared_members` */
    struct map names;  /* from a variable's name to its JSON */
    struct arena arena;
};

/* Some of a frame's keys, in the order given. They end in NULL, and name no variables. */
json_t *json_frame_with(const struct report_frame *frame, const char *const *keys);
/* Appends an array. */
void json_append_frames(struct frames_writer *writer, const struct report_thread *thread,
                        struct buffer *out);
void frames_writer_deinit(struct frames_writer *writer);
