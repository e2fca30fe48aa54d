/* Symbols by a part of their names. The string table is searched as one text, which is far quicker
 * than going through the symbols. */
#pragma once

#include "core/elf/symbols.h"

/* Adds, in order, the numbers of the symbols whose names hold `part`, and of a few whose names
 * share their bytes with one that does. Every name holds the empty part. */
void symbols_holding(const struct symbols *symbols, struct span part, u64_array *out);
