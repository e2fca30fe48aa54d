/* Bytes that are written as pairs of hexadecimal digits, as build ids are. */
#pragma once

#include "core/base/arena.h"

/* Empty unless the whole text is such pairs. */
struct span bytes_of_hex(const char *hex, struct arena *arena);
