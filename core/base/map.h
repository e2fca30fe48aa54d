/* A hash map from 64-bit keys to numbers or pointers. A zeroed one is empty. */
#pragma once

#include "core/base/cursor.h"

/* Zero in both readings means that the key has no value. */
union map_value {
    uint64_t number;
    void *pointer;
};

struct map_entry {
    uint64_t key;
    union map_value value;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The key's entry, or the free one that it would get. The map must have entries. */
static inline struct map_entry *map_slot(const struct map *map, uint64_t key)
{
    for (size_t at = hash_mix(0, key);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->value.number)
            return entry;
    }
}

static inline union map_value map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? map_slot(map, key)->value : (union map_value){0};
}

/* A look-up in a large map mostly waits for memory. A caller that knows a key early can have that
 * wait pass while it does something else. A loop should ask so many keys ahead. */
enum { MAP_PREFETCH_DISTANCE = 12 };
void map_prefetch(const struct map *map, uint64_t key);

/* Values are never zero. */
void map_put_number(struct map *map, uint64_t key, uint64_t number);
void map_put_pointer(struct map *map, uint64_t key, void *pointer);
void map_deinit(struct map *map);
/* Also passes each pointer to `destroy`. */
void map_destroy_values(struct map *map, void (*destroy)(void *));

/* Fast and stable across machines; not for secrets. */
uint64_t hash_bytes(struct span bytes);
