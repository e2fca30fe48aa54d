/* A number that stands for a string of .debug_str, and is known without reading it. Units share
 * their strings, and to fetch one from memory costs more than most of what is then done with it. */
#pragma once

#include "dwarf/info/die.h"

/* Unique within a binary, and small outside split units. 0 for any other kind of attribute. */
uint64_t die_string_key(const struct die *die, enum slot slot);
