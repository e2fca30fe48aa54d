/* Finding a deflate block without reading the stream before it.
 *
 * Blocks have no marker and start at any bit. But the header of a block with dynamic codes
 * (RFC 1951, section 3.2.7) describes three Huffman codes, and other bits hardly ever describe
 * three that are complete. What is found is still only a candidate. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

/* Whether these bits could start a block with dynamic codes that is not the stream's last. */
bool is_block_header(struct span stream, uint64_t bit);
/* The first such bit of the range. */
bool find_block_header(struct span stream, struct range bits, uint64_t *out);
