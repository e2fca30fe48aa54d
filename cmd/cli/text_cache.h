/* Texts that are costly to make, by keys of the caller's choice. Threads find and add them at once,
 * without locks. It may forget a text, and two threads may both make one. */
#pragma once

#include "core/base/arena.h"

struct cached_text;

/* A zeroed one must be cleared before it is used. */
struct text_cache {
    _Atomic(const struct cached_text *) *slots;
};

/* These two are for when no other thread uses it. */
void text_cache_clear(struct text_cache *cache);
void text_cache_deinit(struct text_cache *cache);

bool text_cache_find(const struct text_cache *cache, uint64_t key, struct span *out);
/* Returns the copy. It goes into `arena`, which must last until the cache is cleared. */
struct span text_cache_add(struct text_cache *cache, uint64_t key, struct span text,
                           struct arena *arena);
