/* Work on an untrusted core, in a child process with limits on time and memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct child_limits {
    uint32_t seconds, megabytes;
    bool takes_input; /* standard input becomes the child's alone */
};

/* Returns NULL if `work` returned true; else how the child ended, for the caller to free. */
char *child_run(struct child_limits limits, bool (*work)(const void *context), const void *context);
/* Makes a child end with its parent, and leave no core. A change of user undoes both. */
void child_tether(void);
