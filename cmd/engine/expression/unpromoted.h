/* Arithmetic as gdb does it for scripts: nothing is promoted to `int`, and a result has the type of
 * the wider operand, without its typedefs. */
#pragma once

#include "cmd/engine/expression/operations.h"

enum { OP_POWER = OP_OR + 1 };

/* Fortran's ** is the same. */
struct value raise_to_power(const struct evaluator *evaluator, struct value base,
                            struct value exponent);
struct value apply_unpromoted(const struct evaluator *evaluator, int operation, struct value left,
                              struct value right);
struct value apply_unpromoted_unary(const struct evaluator *evaluator, int operation,
                                    struct value value);
