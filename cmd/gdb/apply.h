/* What `thread apply` and `frame apply` share. */
#pragma once

#include "cmd/gdb/debugger.h"

struct apply_flags {
    bool is_quiet;  /* -q: no headings */
    bool goes_on;   /* -c: after an error */
    bool is_silent; /* -s: where the command fails or prints nothing, the heading is left out */
    bool ascends;   /* -ascending, of `thread apply all` */
};

/* Those for frames may change `backtrace past-main`, which the caller puts back. */
bool take_apply_flags(struct debugger *debugger, const char **text, bool is_for_frames,
                      struct apply_flags *out);
/* Runs the command under a heading that began at `start` in the output. False to stop. */
bool run_applied(struct debugger *debugger, struct apply_flags flags, const char *command,
                 size_t start);
