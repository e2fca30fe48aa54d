/* A thread's script frames, each with the level of the native frame that runs it. */
#pragma once

#include "cmd/engine/frame.h"

struct script_level {
    struct script_frame frame;
    size_t level;
};

/* Innermost first. */
struct script_levels {
    const struct script_level *items;
    size_t count;
};

/* Leaves out those that no frame is known to run. There are fewer if it is cancelled. */
struct script_levels program_script_levels(struct program *program, size_t thread,
                                           struct arena *arena);
