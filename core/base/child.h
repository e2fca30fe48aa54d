/* Work on an untrusted file, in a child process with limits on time and memory. SIGCHLD must
 * not be ignored, or the child's status is lost. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/cancel.h"
#include "core/base/error.h"

struct child_limits {
    uint32_t seconds, megabytes;
    bool takes_input;            /* standard input becomes the child's alone */
    const struct cancel *cancel; /* ends the child of child_ask; may be NULL */
};

/* Succeeds if `work` returned true. */
bool child_run(struct child_limits limits, bool (*work)(const void *context), const void *context,
               struct error *error);

/* A library's work, whose answer is what `work` appends to its buffer. That is added to `out`. The
 * memory allowed is on top of what this process holds. The error's words follow the library's name.
 */
bool child_ask(struct child_limits limits, void (*work)(const void *context, struct buffer *answer),
               const void *context, struct buffer *out, struct error *error);
/* For `work`: hands over the answer so far and empties it, so that it counts however the child
 * ends. */
void child_send(struct buffer *answer);

/* Makes a child end with its parent, and leave no core. A change of user undoes both. */
void child_tether(void);
