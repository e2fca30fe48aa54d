/* Running past the rows of a line program that nobody wants to see.
 *
 * Which opcode comes next cannot be predicted, so the state machine spends most of its time on
 * wrong guesses. Skimming finds the common operations of 64 bytes at once, as bit masks, and then
 * runs them kind by kind: their order matters only within a kind. */
#pragma once

#include "dwarf/line/table.h"

/* Runs about `size` bytes of the current sequence, or fewer. It may stop between any two
 * operations, for line_next_row to go on. The discriminator is not kept. */
void line_skim(const struct line_table *table, struct cursor *in, struct line_registers *state,
               size_t size);
