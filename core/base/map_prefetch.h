/* A look-up in a large map mostly waits for memory. A caller that knows a key early can have that
 * wait pass while it does something else. */
#pragma once

#include "core/base/map.h"

/* How many keys ahead a loop should ask. */
enum { MAP_PREFETCH_DISTANCE = 12 };

void map_prefetch(const struct map *map, uint64_t key);
