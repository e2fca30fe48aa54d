/* Entering a zlib stream in the middle, where the last 32 KB are not known.
 *
 * The stream is inflated twice from one block, with two made-up windows that differ in every byte.
 * A byte that comes out the same does not depend on the window. Once 32 KB in a row do, no later
 * byte can. In .debug_info that takes about a megabyte; in .debug_str it may never happen.
 *
 * The stream does not tell how far into the contents that is. The caller must prove it. */
#pragma once

#include "core/elf/zlib_reader.h"

/* Looks for a block from that byte of the stream on, and for a restart point within `limit` bytes
 * of contents after it. The point's offset is 0, and its window is the caller's to free. Adds the
 * bytes that it inflated to `work`. */
bool zlib_enter(struct span stream, size_t from, uint64_t limit, struct restart_point *out,
                uint64_t *work);
