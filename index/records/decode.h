/* A unit's expression as operations that refer to no DIE: those that it calls are written out in
 * it, and so are the variables whose values it takes. */
#pragma once

#include "dwarf/expr/operations.h"
#include "dwarf/info/die.h"

/* Replaces the contents of `out`. False if any part of it is malformed or unknown. */
bool decode_in_unit(struct unit *unit, struct span bytes, operation_array *out);
