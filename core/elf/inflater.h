/* Random access to a compressed section, at the cost of inflating it forward once.
 *
 * The contents get address space for their full size, filled a chunk at a time. Of a large zlib
 * section only the chunks that were asked for or expected are kept; copies of the decoder's state
 * along the way let a later request go back. zstd's state cannot be copied, so everything up to
 * the furthest request is kept.
 *
 * The checksum is compared when the stream ends. A small section is inflated whole at once, and is
 * empty if it fails. */
#pragma once

#include "core/elf/section.h"

/* Why a stream cannot be inflated, or NULL. */
const char *inflater_refusal(uint32_t compression, struct span stream, uint64_t size);

struct inflater *inflater_create(struct section *section, struct span stream);
void inflater_destroy(struct inflater *inflater);

/* The range must lie inside the section. The answer is shorter if the stream is damaged. */
struct span inflater_bytes(struct inflater *inflater, uint64_t offset, uint64_t size);
void inflater_expect(struct inflater *inflater, struct range range);
void inflater_advance(struct inflater *inflater, uint64_t offset);
uint64_t inflater_progress(struct inflater *inflater);
