/* Which variable reaches the blocks of each top row of a census.
 *
 * To follow every pointer would take far longer than the census. So the search goes breadth first
 * from all variables, follows only some blocks of each size from each, and samples large blocks. */
#pragma once

#include "cmd/engine/heap/census_blocks.h"

/* The table's tallies must have their rows. */
void find_reaching_variables(const struct block_table *table, struct census_row *rows,
                             size_t row_count, bool hides_values, struct arena *arena);
