/* The table of all of a binary's names, sorted by key. What many units share is listed once. */
#include "index/names/names.h"

/* The key, the unit's offset, the entity, the kind and the flags. */
enum { UNIT_OFFSET_SIZE = 5, STORED_SIZE = 8 + UNIT_OFFSET_SIZE + 4 + 1 + 1 };

static size_t entry_count(const struct index *index)
{
    return (index->names.size ?: index->cache.parts[PART_NAMES].size) / STORED_SIZE;
}

bool names_have_table(const struct index *index)
{
    return entry_count(index);
}

static struct name_entry entry_at(struct index *index, size_t number)
{
    const uint64_t offset = number * STORED_SIZE;
    struct cursor in = cursor_over(
        index->names.size ? span_slice(buffer_span(&index->names), offset, STORED_SIZE)
                          : cache_file_bytes(&index->cache, PART_NAMES, offset, STORED_SIZE));
    struct name_entry entry = {.key = cursor_u64(&in)};
    entry.unit_offset = cursor_uint(&in, UNIT_OFFSET_SIZE);
    entry.entity = cursor_u32(&in);
    entry.kind = cursor_u8(&in);
    entry.kind = MIN(entry.kind, NAME_DIRECTIVES);
    entry.flags = cursor_u8(&in);
    return entry;
}

/* The number of the first entry whose key is not below it. Keys are hashes, so a key's size tells
 * about where it lies. Guessing so reads few pages, each of which must be checked. */
static size_t first_from(struct index *index, uint64_t key)
{
    enum { MOST_GUESSES = 6 };
    size_t low = 0, high = entry_count(index);
    uint64_t least = 0, most = UINT64_MAX;
    for (int step = 0; low < high; step++) {
        const double share =
            step < MOST_GUESSES ? (double)(key - least) / ((double)(most - least) + 1) : 0.5;
        const size_t middle = MIN(low + (size_t)(share * (double)(high - low)), high - 1);
        const uint64_t found = entry_at(index, middle).key;
        if (found < key) {
            low = middle + 1;
            least = found;
        } else {
            high = middle;
            most = found;
        }
    }
    return low;
}

void names_in_table(struct index *index, uint64_t key, name_entry_array *out)
{
    size_t low = first_from(index, key);
    for (struct name_entry entry;
         low < entry_count(index) && (entry = entry_at(index, low)).key == key; low++)
        array_push(out, entry);
}

uint64_t names_directives_key(uint64_t unit_offset)
{
    return hash_mix(hash_mix(0, NAME_DIRECTIVES), unit_offset);
}

static uint64_t identity_of(const struct unit_name *name)
{
    return hash_mix(hash_mix(name->key, (uint64_t)name->kind << 8 | name->flags), name->variant);
}

/* Called with the lock. Returns the entry's number if this unit is the first to have the name. */
static size_t claim(struct name_collector *collector, const struct unit_name *name,
                    uint64_t unit_offset)
{
    const uint64_t identity = identity_of(name);
    const size_t number = map_get(&collector->numbers, identity).number;
    if (!number) {
        array_push(&collector->entries,
                   (struct name_entry){name->key, unit_offset, 0, name->kind, name->flags});
        map_put_number(&collector->numbers, identity, collector->entries.count);
        return collector->entries.count;
    }
    struct name_entry *entry = &collector->entries.items[number - 1];
    entry->flags |= entry->unit_offset == unit_offset ? 0 : NAME_IS_SHARED;
    if (entry->unit_offset <= unit_offset)
        return 0;
    entry->unit_offset = unit_offset;
    entry->entity = 0;
    return number;
}

static pool_id add_directives(struct pool *pool, const directive_array *directives)
{
    AUTO_BUFFER blob = {0};
    array_each (directive, directives) {
        buffer_uint(&blob, directive->scope, 8);
        buffer_uint(&blob, directive->used, 8);
    }
    return pool_add(pool, buffer_span(&blob));
}

void names_collect(struct name_collector *collector, struct unit *unit, struct map *hashes,
                   struct builder *builder)
{
    struct unit_names names = {0};
    unit_names_read(unit, hashes, &names);
    const pool_id directives = add_directives(&collector->index->pool, &names.directives);
    AUTO_FREE size_t *numbers = allocate_zeroed(names.names.count, sizeof *numbers);
    pthread_mutex_lock(&collector->lock);
    array_push(&collector->entries,
               (struct name_entry){names_directives_key(unit->offset), unit->offset, directives,
                                   .kind = NAME_DIRECTIVES});
    for (size_t i = 0; i < names.names.count; i++) {
        if (i + MAP_PREFETCH_DISTANCE < names.names.count)
            map_prefetch(&collector->numbers,
                         identity_of(&names.names.items[i + MAP_PREFETCH_DISTANCE]));
        numbers[i] = claim(collector, &names.names.items[i], unit->offset);
    }
    pthread_mutex_unlock(&collector->lock);
    for (size_t i = 0; builder && i < names.names.count; i++) {
        if (!numbers[i] || names.names.items[i].kind == NAME_FUNCTION)
            continue;
        const pool_id entity = entity_add(builder, &names.names.items[i]);
        pthread_mutex_lock(&collector->lock);
        if (collector->entries.items[numbers[i] - 1].unit_offset == unit->offset)
            collector->entries.items[numbers[i] - 1].entity = entity;
        pthread_mutex_unlock(&collector->lock);
    }
    if (builder)
        listing_collect(collector, &names, builder);
    unit_names_deinit(&names);
}

void names_finish(struct name_collector *collector, bool is_whole)
{
    struct buffer *out = &collector->index->names;
    map_deinit(&collector->numbers);
    listing_finish(&collector->listing, &collector->index->listing);
    if (!is_whole)
        collector->entries.count = 0;
    array_sort_by_key(&collector->entries);
    array_each (entry, &collector->entries) {
        buffer_uint(out, entry->key, 8);
        buffer_uint(out, entry->unit_offset, UNIT_OFFSET_SIZE);
        buffer_uint(out, entry->entity, 4);
        buffer_byte(out, entry->kind);
        buffer_byte(out, entry->flags);
    }
    array_deinit(&collector->entries);
}
