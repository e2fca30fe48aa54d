/* Making a summary: facts -> recognisers -> finding -> place -> sentence and signature. */
#pragma once

#include "cmd/engine/cause/facts.h"

/* Its strings last as long as the program's answers. The facts are left those of the thread that
 * has the place. */
struct summary summarize(struct crash_facts *facts, enum disclosure disclosure);
/* Appends, as excerpts for a slim core, what the signature needs of the code. */
void summary_keep_calls(struct program *program, struct buffer *out);
/* A stored summary again, for a program with the stored stacks. `thread` counts from 0, and so does
 * the physical frame that was the place. */
struct summary summary_revise(struct program *program, const struct summary *stored, size_t thread,
                              size_t physical_place);
