/* The extents and the labels of functions, which instructions need too. */
#pragma once

#include "cmd/engine/code.h"

void function_ranges(struct program *program, uint64_t address, range_array *out);
void append_label(struct program *program, uint64_t address, enum label_style style,
                  struct buffer *out);
