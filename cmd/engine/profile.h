/* A profile: how often each stack of functions was seen in samples of a running process.
 *
 * Samples are counted by their pcs, and named only at the end, so that reading DWARF does not come
 * between them. */
#pragma once

#include "cmd/engine/report.h"

struct profile_frame {
    const char *function, *module; /* NULL if unknown */
    const char *file;              /* NULL also where the samples were at different lines */
    uint32_t line;
    bool is_guess;
    struct script_frames scripts; /* each without a line where the samples differ in it */
};

struct profile_stack {
    uint64_t count;
    struct profile_frame *frames; /* innermost first */
    size_t frame_count;
    bool is_complete;
};

struct counted_stack;

struct profile {
    struct program *program;
    uint32_t only_lwp; /* 0 for every thread */
    uint64_t sample_count, stack_count;
    ARRAY(struct profile_stack) stacks; /* the commonest first, once it is finished */
    struct verdict verdict;             /* on every stack, once it is finished */

    ARRAY(struct counted_stack) unnamed;
    struct map by_pcs, by_names;
    struct arena arena;
};

/* Counts the stacks that the program now has. */
void profile_count(struct profile *profile);
/* Takes another sample, and counts it. */
bool profile_sample(struct profile *profile, struct error *error);
void profile_finish(struct profile *profile);
void profile_deinit(struct profile *profile);
