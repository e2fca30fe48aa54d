/* A spill: chunks of a decoded core, packed with lz4 into a temporary file that has no name. */
#pragma once

#include "core/base/cursor.h"

enum { SPILL_CHUNK = 32 << 10 };

/* $TMPDIR, or else /var/tmp, since /tmp is often memory. */
const char *spill_folder(void);
/* NULL, with errno set, if there can be no file. */
struct spill *spill_create(void);
struct spill *spill_create_in_memory(void);
void spill_destroy(struct spill *spill);
/* In bytes, as packed. */
uint64_t spill_size(const struct spill *spill);

/* `offset` is the chunk's place in the core. False, with errno set, if it cannot be written. */
bool spill_put(struct spill *spill, uint64_t offset, const uint8_t chunk[SPILL_CHUNK]);
/* The bytes from `offset` to the end of their chunk, until the next call; NULL if it lacks them. */
const uint8_t *spill_get(struct spill *spill, uint64_t offset);
