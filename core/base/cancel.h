/* A cancel token: a request that long work stop soon.
 *
 * Any thread, or a signal handler, may make the request. Work that sees it returns early with less
 * than it could find, keeps none of that as an answer, and reports no damage. So whoever asked
 * checks the token afterwards, and discards the result if it is set. It is reset only while no
 * work reads it; the same question then gets its full answer. A zeroed token is not set. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct cancel {
    atomic_bool is_requested;
};

static inline void cancel_request(struct cancel *cancel)
{
    atomic_store(&cancel->is_requested, true);
}

static inline void cancel_reset(struct cancel *cancel)
{
    atomic_store(&cancel->is_requested, false);
}

/* NULL is a token that is never set. */
static inline bool is_cancelled(const struct cancel *cancel)
{
    return cancel && atomic_load(&cancel->is_requested);
}
