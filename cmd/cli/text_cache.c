#include "cmd/cli/text_cache.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/table_memory.h"

enum { SLOT_COUNT = 1 << 18, MOST_PROBES = 4 };

struct cached_text {
    uint64_t key;
    size_t size;
    uint8_t bytes[];
};

void text_cache_clear(struct text_cache *cache)
{
    text_cache_deinit(cache);
    cache->slots = allocate_table(SLOT_COUNT + MOST_PROBES, sizeof *cache->slots);
}

void text_cache_deinit(struct text_cache *cache)
{
    free((void *)cache->slots);
    cache->slots = NULL;
}

bool text_cache_find(const struct text_cache *cache, uint64_t key, struct span *out)
{
    const size_t first = hash_mix(0, key) % SLOT_COUNT;
    for (size_t slot = first; slot < first + MOST_PROBES; slot++) {
        const struct cached_text *text = cache->slots[slot];
        if (!text)
            break;
        if (text->key == key) {
            *out = (struct span){text->bytes, text->size};
            return true;
        }
    }
    return false;
}

struct span text_cache_add(struct text_cache *cache, uint64_t key, struct span text,
                           struct arena *arena)
{
    struct cached_text *copy = arena_allocate(arena, sizeof *copy + text.size);
    *copy = (struct cached_text){key, text.size};
    if (text.size)
        memcpy(copy->bytes, text.data, text.size);
    const size_t first = hash_mix(0, key) % SLOT_COUNT;
    size_t slot = first;
    while (slot + 1 < first + MOST_PROBES && cache->slots[slot])
        slot++;
    atomic_store_explicit(&cache->slots[slot], copy, memory_order_release);
    return (struct span){copy->bytes, copy->size};
}
