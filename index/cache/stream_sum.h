/* What restart points rest on: the parts of a compressed stream that their run read, and a sum of
 * those. A copy of the file that has the same there can use them.
 *
 * The sum is UMAC (RFC 4418), which is five times as fast as SHA-256. Its key is drawn after the
 * file was read, so no file can have been made to match another's sum. */
#pragma once

#include <nettle/umac.h>

#include "index/cache/points.h"
#include "index/cache/proof.h"

struct stream_sum {
    uint8_t key[UMAC_KEY_SIZE];
    range_array parts;
    struct digest digest;
};

void stream_sum_deinit(struct stream_sum *sum);
/* Of what this run has read of the section. False if no key can be drawn. */
bool stream_sum_make(struct section *section, struct stream_sum *out);
/* Reads the parts, unless the owner's folder remembers them. */
bool stream_sum_holds(const struct stream_sum *sum, const struct points_owner *owner,
                      struct section *section);

void buffer_stream_sum(struct buffer *out, const struct stream_sum *sum);
/* Fails the cursor unless the parts are in order and apart. */
struct stream_sum cursor_stream_sum(struct cursor *in);
