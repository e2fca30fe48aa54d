#include "core/base/map.h"

#include <stdlib.h>

uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    uint64_t hash = hash_mix(0, bytes.size);
    while (cursor_left(&in) >= 8)
        hash = hash_mix(hash, cursor_u64(&in));
    return hash_mix(hash_mix(hash, cursor_uint(&in, cursor_left(&in))), 0);
}

static struct map_entry *find_slot(const struct map *map, uint64_t key)
{
    for (size_t at = hash_mix(0, key);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->value.number)
            return entry;
    }
}

union map_value map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? find_slot(map, key)->value : (union map_value){0};
}

static void grow(struct map *map)
{
    const struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->entries = allocate_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value.number)
            *find_slot(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void map_put_number(struct map *map, uint64_t key, uint64_t number)
{
    if (map->count >= map->capacity / 2)
        grow(map);
    struct map_entry *entry = find_slot(map, key);
    map->count += !entry->value.number;
    *entry = (struct map_entry){key, {.number = number}};
}

void map_put_pointer(struct map *map, uint64_t key, void *pointer)
{
    union map_value value = {0};
    value.pointer = pointer;
    map_put_number(map, key, value.number);
}

void map_deinit(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

void map_destroy_values(struct map *map, void (*destroy)(void *))
{
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value.pointer)
            destroy(map->entries[i].value.pointer);
    map_deinit(map);
}
