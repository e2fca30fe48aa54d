/* A core that is cut short loses the libraries' data, and so the main arena, before it loses the
 * memory that sbrk gave. That follows the executable, and is known by its first chunks alone. */
#pragma once

#include "cmd/engine/heap/malloc.h"

/* For a heap without arenas: gives it that segment, with no top chunk. False if there is none, or
 * if the core is whole. */
bool heap_assume_sbrk_segment(struct heap *heap);
