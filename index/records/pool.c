#include "index/records/pool.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/parallel.h"
#include "core/base/table_memory.h"

enum {
    MAX_ULEB32_SIZE = 5,
    CACHE_LINE = 64,
    MOST_SHARDS = 64,
    POOL_SIZE_PER_NOTE = 256,
    MOST_NOTES = 1 << 20,
};

/* Each slot is 0, or the low half of a blob's hash above its id. Most blobs are there already, and
 * are found without a lock. */
struct pool_shard {
    _Atomic uint64_t *_Atomic slots;
    _Atomic size_t capacity; /* set after `slots`, so it is never too large for them */
    char apart[CACHE_LINE];  /* what all threads read, from what they write */
    pthread_mutex_t lock;
    size_t count;
    struct map by_identity;
    ARRAY(void *) outgrown;
    char apart_from_next[CACHE_LINE];
};

static void make_shards(struct pool *pool, size_t count)
{
    pool->shard_count = count;
    pool->shards = reallocate(pool->shards, count, sizeof *pool->shards);
    for (size_t i = 0; i < count; i++)
        pool->shards[i] = (struct pool_shard){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

static struct pool_shard *shard_of(const struct pool *pool, uint64_t hash)
{
    return &pool->shards[hash >> 48 & (pool->shard_count - 1)];
}

static struct pool_shard *lock_shard(const struct pool *pool, uint64_t hash)
{
    struct pool_shard *shard = shard_of(pool, hash);
    pthread_mutex_lock(&shard->lock);
    return shard;
}

/* The locks are held for moments, so they spin a little before they sleep. */
void pool_init(struct pool *pool)
{
    *pool = (struct pool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    buffer_byte(&pool->added, 0);
    pool->base = pool->added.data;
    make_shards(pool, 1);
}

void pool_extend(struct pool *pool, struct cache_file *stored)
{
    pool->stored = stored;
    pool->stored_size = stored->parts[PART_POOL].size;
}

void pool_deinit(struct pool *pool)
{
    array_each (block, &pool->outgrown)
        free(*block);
    array_deinit(&pool->outgrown);
    buffer_deinit(&pool->added);
    for (size_t i = 0; i < pool->shard_count; i++) {
        free((void *)pool->shards[i].slots);
        array_each (table, &pool->shards[i].outgrown)
            free(*table);
        array_deinit(&pool->shards[i].outgrown);
        map_deinit(&pool->shards[i].by_identity);
    }
    free(pool->shards);
    free((void *)pool->notes);
}

/* The old block is not freed, because callers may still point into it. */
static void move_to_block(struct pool *pool, size_t capacity)
{
    struct buffer *added = &pool->added;
    array_push(&pool->outgrown, added->data);
    added->capacity = capacity;
    added->data = memcpy(reallocate(NULL, capacity, 1), added->data, added->size);
    pool->base = added->data;
}

void pool_prepare_for_storing(struct pool *pool, size_t size)
{
    pool->is_for_storing = true;
    /* No more than the threads need, since large tables get huge pages. */
    size_t shard_count = 1;
    while (shard_count < MIN(2 * processor_count(), MOST_SHARDS))
        shard_count *= 2;
    make_shards(pool, shard_count);
    pool->note_count = 1;
    while (pool->note_count < MIN(size / POOL_SIZE_PER_NOTE, MOST_NOTES))
        pool->note_count *= 2;
    pool->notes = allocate_table(pool->note_count, sizeof *pool->notes);
    /* Each block that is outgrown stays in memory, while pages that stay empty cost none. */
    if (size > pool->added.capacity)
        move_to_block(pool, size);
}

static bool make_room(struct pool *pool, size_t size)
{
    struct buffer *added = &pool->added;
    const uint64_t total = pool->stored_size + added->size + size;
    if (pool->is_for_storing && total > LARGEST_STORED_POOL) {
        pool->is_full = true;
        return false;
    }
    if (total > UINT32_MAX)
        memory_failed();
    if (added->capacity - added->size <= size)
        move_to_block(pool, MIN((added->size + size) * 4, UINT32_MAX));
    return true;
}

static pool_id append_blob(struct pool *pool, struct span blob)
{
    pthread_mutex_lock(&pool->lock);
    const uint64_t id = make_room(pool, blob.size + 32) ? pool->stored_size + pool->added.size : 0;
    if (id)
        buffer_block(&pool->added, blob);
    pthread_mutex_unlock(&pool->lock);
    return (pool_id)id;
}

/* A blob is whole before its id is in a shard, so this needs no lock. */
static bool is_added_at(const struct pool *pool, pool_id id, struct span blob)
{
    const uint8_t *start = pool->base + (id - pool->stored_size);
    struct cursor in = cursor_over((struct span){start, MAX_ULEB32_SIZE});
    return cursor_uleb(&in) == blob.size && memcmp(in.at, blob.data, blob.size) == 0;
}

/* Another thread may still be searching it. Where its pages are gone, that finds empty slots. */
static void retire_slots(struct pool_shard *shard, void *slots, size_t size)
{
    const size_t page = (size_t)getpagesize(), lead = -(uintptr_t)slots % page;
    array_push(&shard->outgrown, slots);
    if (size >= lead + page)
        madvise((char *)slots + lead, (size - lead) / page * page, MADV_DONTNEED);
}

static void grow_shard(struct pool_shard *shard)
{
    _Atomic uint64_t *old = shard->slots;
    const size_t old_capacity = shard->capacity, capacity = MAX(2 * old_capacity, 64);
    uint64_t *slots = allocate_table(capacity, sizeof *slots);
    for (size_t i = 0; i < old_capacity; i++) {
        const uint64_t slot = old[i];
        size_t at = slot >> 32;
        while (slot && slots[at & (capacity - 1)])
            at++;
        slots[at & (capacity - 1)] |= slot;
    }
    shard->slots = (_Atomic uint64_t *)slots;
    shard->capacity = capacity;
    retire_slots(shard, (void *)old, old_capacity * sizeof *old);
}

/* The blob's id, or 0 and the empty slot where it belongs. Without the lock, it may miss one. */
static inline pool_id find_blob(const struct pool *pool, const struct pool_shard *shard,
                                uint32_t hash, struct span blob, _Atomic uint64_t **empty)
{
    const size_t capacity = shard->capacity;
    _Atomic uint64_t *slots = shard->slots;
    for (size_t step = 0; step < capacity; step++) {
        *empty = &slots[(hash + step) & (capacity - 1)];
        const uint64_t slot = **empty;
        if (!slot || (slot >> 32 == hash && is_added_at(pool, (pool_id)slot, blob)))
            return (pool_id)slot;
    }
    return 0;
}

pool_id pool_add(struct pool *pool, struct span blob)
{
    if (pool->is_full || !blob.size)
        return 0;
    const uint64_t hash = hash_bytes(blob);
    _Atomic uint64_t *empty = NULL;
    pool_id id = find_blob(pool, shard_of(pool, hash), (uint32_t)hash, blob, &empty);
    if (id)
        return id;
    struct pool_shard *shard = lock_shard(pool, hash);
    if (shard->count >= shard->capacity / 4 * 3)
        grow_shard(shard);
    id = find_blob(pool, shard, (uint32_t)hash, blob, &empty);
    if (!id && empty && (id = append_blob(pool, blob))) {
        atomic_store_explicit(empty, hash << 32 | id, memory_order_release);
        shard->count++;
    }
    pthread_mutex_unlock(&shard->lock);
    return id;
}

pool_id pool_find_identity(struct pool *pool, uint64_t identity)
{
    struct pool_shard *shard = lock_shard(pool, identity);
    const uint64_t id = map_get(&shard->by_identity, identity).number;
    pthread_mutex_unlock(&shard->lock);
    return (pool_id)id;
}

bool pool_claim_identity(struct pool *pool, uint64_t identity, pool_id *id)
{
    struct pool_shard *shard = lock_shard(pool, identity);
    const uint64_t rival = map_get(&shard->by_identity, identity).number;
    if (rival)
        *id = (pool_id)rival;
    else
        map_put_number(&shard->by_identity, identity, *id);
    pthread_mutex_unlock(&shard->lock);
    return !rival;
}

/* A note is one word, with its key above its value, so threads need no lock. Keys that are close
 * are mostly asked for together, so their notes are close too. */
static _Atomic uint64_t *note_for(const struct pool *pool, uint64_t key)
{
    enum { NEIGHBOUR_BITS = 14, NEIGHBOURHOOD = 64 };
    if (!pool->notes || !key || key > UINT32_MAX)
        return NULL;
    const uint64_t place =
        hash_mix(0, key >> NEIGHBOUR_BITS) + hash_mix(0, key >> 1) % NEIGHBOURHOOD;
    return &pool->notes[(place ^ (key & 1)) & (pool->note_count - 1)];
}

uint32_t pool_recall(const struct pool *pool, uint64_t key)
{
    const _Atomic uint64_t *place = note_for(pool, key);
    const uint64_t note = place ? *place : 0;
    return note >> 32 == key ? (uint32_t)note : 0;
}

void pool_note(struct pool *pool, uint64_t key, uint32_t value)
{
    _Atomic uint64_t *place = note_for(pool, key);
    if (place)
        atomic_store_explicit(place, key << 32 | value, memory_order_release);
}

pool_id pool_add_string(struct pool *pool, const char *text)
{
    return text ? pool_add(pool, (struct span){(const uint8_t *)text, strlen(text) + 1}) : 0;
}

struct span pool_get(const struct pool *pool, uint64_t id)
{
    if (id >= pool->stored_size) {
        struct cursor in = cursor_at(buffer_span(&pool->added), id - pool->stored_size);
        return cursor_block(&in);
    }
    struct cursor page = cursor_over(cache_file_rest_of_page(pool->stored, PART_POOL, id));
    const struct span blob = cursor_block(&page);
    if (!page.failed)
        return blob;
    const struct span prefix = cache_file_bytes(pool->stored, PART_POOL, id, MAX_ULEB32_SIZE);
    struct cursor in = cursor_over(prefix);
    const uint64_t size = cursor_uleb(&in);
    return cache_file_bytes(pool->stored, PART_POOL, id + prefix.size - cursor_left(&in), size);
}

const char *pool_string(const struct pool *pool, uint64_t id)
{
    const struct span blob = pool_get(pool, id);
    return blob.size && !blob.data[blob.size - 1] ? (const char *)blob.data : NULL;
}
