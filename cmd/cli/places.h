/* The places of addresses, as addr2line tells them: each function that is in progress at an
 * address, with its file and line.
 *
 * Many addresses are looked up at once, in their own order and on all processors. Neighbours then
 * share records and names, which are still in the processor's cache. */
#pragma once

#include "cmd/engine/files.h"

enum { MOST_ADDRESSES_AT_ONCE = 128 << 10 };

struct place_options {
    bool has_functions, has_callers, demangles, omits_folders;
};

/* Its texts are printable. */
struct source_place {
    struct span function; /* without data if it has no name, or none was asked for */
    struct span file;
    uint32_t line, discriminator;
    bool is_unknown; /* not even a symbol covers the address */
};

struct answer {
    uint64_t address;
    const struct source_place *places; /* the innermost first */
    size_t count;
};

struct places *places_create(struct session *session, struct binary *binary,
                             struct place_options options);
void places_destroy(struct places *places);
/* Makes the records that these addresses will need, if there is no complete index. */
void places_prefetch(struct places *places, const u64_array *addresses);
/* An answer for each address. They are valid until the next call. */
const struct answer *places_find(struct places *places, const uint64_t *addresses, size_t count);
