/* Work on an untrusted file, in a child process with limits on time and memory. */
#pragma once

#include "core/base/buffer.h"

struct child_limits {
    uint32_t seconds, megabytes;
    bool takes_input; /* standard input becomes the child's alone */
};

/* Returns NULL if `work` returned true; else how the child ended, for the caller to free. */
char *child_run(struct child_limits limits, bool (*work)(const void *context), const void *context);

/* A library's work, whose answer is what `work` appends to its buffer. That is added to `out`. The
 * memory allowed is on top of what this process holds. Returns NULL; or how the child ended, as
 * words that follow the library's name, for the caller to free. */
char *child_ask(struct child_limits limits,
                void (*work)(const void *context, struct buffer *answer), const void *context,
                struct buffer *out);
/* For `work`: hands over the answer so far and empties it, so that it counts however the child
 * ends. */
void child_send(struct buffer *answer);

/* Makes a child end with its parent, and leave no core. A change of user undoes both. */
void child_tether(void);
