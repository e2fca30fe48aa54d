/* Go's linker notes in each type's DIE where the runtime's descriptor of that type lies. This goes
 * the other way, which is how the value in an interface gets its type. */
#pragma once

#include "index/index.h"

/* The type whose DW_AT_go_runtime_type is `descriptor`, or 0. All types lie in one unit, which the
 * bookmark of any of them gives. */
pool_id index_go_type(struct index *index, struct span bookmark, uint64_t descriptor);
