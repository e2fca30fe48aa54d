/* Getting ready for the frames of many threads at once, which is faster than one by one. */
#pragma once

#include "cmd/engine/stack/frame.h"

static inline struct range all_threads(const struct program *program)
{
    return (struct range){0, program->target->threads.count};
}

/* Unwinds the first parts of the threads in the range, and asks debuginfod for the files that their
 * stacks lack. That may reload the program. */
void program_unwind(struct program *program, struct range threads);
/* The asking alone. If it is true, reload the program. */
bool download_for_stacks(struct program *program, struct range threads);
/* Makes the records for the first `depth` frames of each first part that has been unwound. False if
 * all were there. */
bool program_prefetch(struct program *program, struct range threads, uint64_t depth,
                      enum record_detail detail);
/* The same for stacks that are not the program's own. */
bool prefetch_stacks(struct program *program, const struct call_stack *stacks, size_t count,
                     uint64_t depth, enum record_detail detail);
