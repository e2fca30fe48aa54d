/* Running past the rows of a line program that nobody wants to see.
 *
 * Which opcode comes next cannot be predicted, so the state machine spends most of its time on
 * wrong guesses. Skimming runs the common opcodes without a branch. */
#pragma once

#include "dwarf/line/table.h"

/* Runs at most `most` rows of the current sequence, and returns how many. It may stop between any
 * two opcodes, for line_next_row to go on. The discriminator is not kept. */
size_t line_skim(const struct line_table *table, struct cursor *in, struct line_registers *state,
                 size_t most);
