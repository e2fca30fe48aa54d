/* A digest names bytes so that nobody can make others with the same name: SHA-256. */
#pragma once

#include <nettle/sha2.h>

#include "core/base/cursor.h"

struct digest {
    uint8_t bytes[SHA256_DIGEST_SIZE];
};

struct digest digest_of(struct span bytes);
/* Zeroed if the cursor fails. */
struct digest cursor_digest(struct cursor *in);

static inline struct span digest_span(const struct digest *digest)
{
    return (struct span){digest->bytes, sizeof digest->bytes};
}

static inline bool digest_equal(struct digest a, struct digest b)
{
    return span_equal(digest_span(&a), digest_span(&b));
}
