#include "core/base/map.h"

#include <stdlib.h>

#include "core/base/table_memory.h"

/* Fewer than eight, as a little-endian number. Reads that overlap need no loop. */
static uint64_t last_bytes(struct span bytes, size_t count)
{
    if (bytes.size >= 8) {
        struct cursor in = cursor_at(bytes, bytes.size - 8);
        return cursor_u64(&in) >> 8 >> 8 * (7 - count);
    }
    if (count >= 4) {
        struct cursor low = cursor_over(bytes), high = cursor_at(bytes, count - 4);
        return cursor_u32(&low) | (uint64_t)cursor_u32(&high) << 8 * (count - 4);
    }
    if (!count)
        return 0;
    return bytes.data[0] | (uint64_t)bytes.data[count / 2] << 8 * (count / 2) |
           (uint64_t)bytes.data[count - 1] << 8 * (count - 1);
}

uint64_t hash_bytes(struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    uint64_t hash = hash_mix(0, bytes.size);
    while (cursor_left(&in) >= 8)
        hash = hash_mix(hash, cursor_u64(&in));
    return hash_mix(hash_mix(hash, last_bytes(bytes, cursor_left(&in))), 0);
}

void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->capacity)
        __builtin_prefetch(&map->entries[hash_mix(0, key) & (map->capacity - 1)]);
}

static void grow(struct map *map)
{
    const struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->entries = allocate_table(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value.number)
            *map_slot(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void map_put_number(struct map *map, uint64_t key, uint64_t number)
{
    if (map->count >= map->capacity / 2)
        grow(map);
    struct map_entry *entry = map_slot(map, key);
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
