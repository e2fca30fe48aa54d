#include "core/base/digest.h"

struct digest digest_of(struct span bytes)
{
    struct digest digest;
    struct sha256_ctx state;
    sha256_init(&state);
    if (bytes.size)
        sha256_update(&state, bytes.size, bytes.data);
    sha256_digest(&state, sizeof digest.bytes, digest.bytes);
    return digest;
}

struct digest cursor_digest(struct cursor *in)
{
    struct digest digest = {0};
    const struct span bytes = cursor_bytes(in, sizeof digest.bytes);
    if (bytes.size == sizeof digest.bytes)
        memcpy(digest.bytes, bytes.data, bytes.size);
    return digest;
}
