/* Making a summary: facts -> recognisers -> finding -> place -> sentence and signature. */
#pragma once

#include "cmd/engine/cause.h"
#include "cmd/engine/program/program.h"

/* Its strings last as long as the program's answers. */
struct summary summarize(struct program *program, enum disclosure disclosure);
/* Appends, as excerpts for a slim core, what the signature needs of the code. */
void summary_keep_calls(struct program *program, struct buffer *out);
/* A stored summary again, for a program with the stored stacks. `thread` counts from 0, and so does
 * the physical frame that was the place. */
struct summary summary_revise(struct program *program, const struct summary *stored, size_t thread,
                              size_t physical_place);
