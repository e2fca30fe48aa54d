/* Go's built-in types in expressions. Each call is false for a value of another type. */
#pragma once

#include "cmd/engine/expression/operations.h"

/* The value in an interface. */
bool go_held(const struct evaluator *evaluator, struct value interface, struct value *out);
/* An element of a slice or a string, or a map's value for a key that is an integer or a string. */
bool go_element(const struct evaluator *evaluator, struct value container, struct value index,
                struct value *out);
