/* A bookmark finds a DIE again in a later run. A DIE's key cannot: split files are numbered in the
 * order in which they are opened. */
#pragma once

#include "dwarf/info/die.h"

/* `from` is the CU whose references led to the DIE. It tells the language, and the split file. */
void bookmark_write(const struct unit *from, const struct die *die, struct buffer *out);
/* Returns that CU, as the main file has it; NULL if the DIE cannot be read. */
struct unit *bookmark_follow(struct dwarf *dwarf, struct span bookmark, struct die *out);
