/* Getting ready for the frames of many threads at once, which is faster than one by one. */
#pragma once

#include "cmd/engine/stack/frame.h"

/* Unwinds the threads in the range, and asks debuginfod for the files that their stacks lack. That
 * may reload the program. */
void program_unwind(struct program *program, struct range threads);
/* The asking alone. If it is true, reload the program. */
bool download_for_stacks(struct program *program);
/* Makes the records for the first `depth` frames of each stack that has been unwound. False if
 * all were there. */
bool program_prefetch(struct program *program, uint64_t depth, enum record_detail detail);
/* The same for stacks that are not the program's own. */
bool prefetch_stacks(struct program *program, const struct call_stack *stacks, size_t count,
                     uint64_t depth, enum record_detail detail);
