/* A code object's line table, in each of the three forms that CPython has had since 3.9. */
#pragma once

#include "core/base/cursor.h"

/* The line of the instruction `offset` bytes into the bytecode; 0 if it has none. */
uint32_t python_line_at(unsigned minor, struct span table, uint32_t first_line, uint64_t offset);
