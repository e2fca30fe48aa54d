/* The cases of a switch, which an indirect jump reaches through a table.
 *
 * A table's length is not in the code, so it is read for as long as its entries lead to
 * instructions of the function. A case too many costs a name; one too few could make a name wrong.
 */
#pragma once

#include "cmd/engine/why/flow_graph.h"

/* Sets `is_case` for each instruction that is one. The graph needs only instructions and effects.
 */
void mark_cases(const struct flow_graph *graph, const struct module *module, bool *is_case);
