#include "index/records/pool.h"

#include <stdatomic.h>

enum {
    MAX_ULEB32_SIZE = 5,
    SHARDS_FOR_STORING = 64,
    POOL_SIZE_PER_NOTE = 256,
    MOST_NOTES = 1 << 20,
};

struct pool_shard {
    pthread_mutex_t lock;
    uint64_t *slots; /* each is 0, or the low half of a blob's hash above its id */
    size_t count, capacity;
    struct map by_identity;
};

static void make_shards(struct pool *pool, size_t count)
{
    pool->shard_count = count;
    pool->shards = reallocate(pool->shards, count, sizeof *pool->shards);
    for (size_t i = 0; i < count; i++)
        pool->shards[i] = (struct pool_shard){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

static struct pool_shard *lock_shard(const struct pool *pool, uint64_t hash)
{
    struct pool_shard *shard = &pool->shards[hash >> 48 & (pool->shard_count - 1)];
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
        free(pool->shards[i].slots);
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
    make_shards(pool, SHARDS_FOR_STORING);
    pool->note_count = 1;
    while (pool->note_count < MIN(size / POOL_SIZE_PER_NOTE, MOST_NOTES))
        pool->note_count *= 2;
    pool->notes = allocate_zeroed(pool->note_count, sizeof *pool->notes);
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

/* A blob is whole before its id is in a shard, so this needs only that shard's lock. */
static bool is_added_at(const struct pool *pool, pool_id id, struct span blob)
{
    const uint8_t *start = pool->base + (id - pool->stored_size);
    struct cursor in = cursor_over((struct span){start, MAX_ULEB32_SIZE});
    return cursor_uleb(&in) == blob.size && memcmp(in.at, blob.data, blob.size) == 0;
}

static void grow_shard(struct pool_shard *shard)
{
    const size_t capacity = MAX(2 * shard->capacity, 64);
    uint64_t *slots = allocate_zeroed(capacity, sizeof *slots);
    for (size_t i = 0; i < shard->capacity; i++) {
        size_t at = shard->slots[i] >> 32;
        while (shard->slots[i] && slots[at & (capacity - 1)])
            at++;
        slots[at & (capacity - 1)] |= shard->slots[i];
    }
    free(shard->slots);
    shard->slots = slots;
    shard->capacity = capacity;
}

/* The blob's slot, or the empty one where it belongs. */
static uint64_t *slot_for(const struct pool *pool, const struct pool_shard *shard, uint32_t hash,
                          struct span blob)
{
    for (size_t at = hash;; at++) {
        uint64_t *slot = &shard->slots[at & (shard->capacity - 1)];
        if (!*slot || (*slot >> 32 == hash && is_added_at(pool, (pool_id)*slot, blob)))
            return slot;
    }
}

pool_id pool_add(struct pool *pool, struct span blob)
{
    if (pool->is_full || !blob.size)
        return 0;
    const uint64_t hash = hash_bytes(blob);
    struct pool_shard *shard = lock_shard(pool, hash);
    if (shard->count >= shard->capacity / 4 * 3)
        grow_shard(shard);
    uint64_t *slot = slot_for(pool, shard, (uint32_t)hash, blob);
    const pool_id id = *slot ? (pool_id)*slot : append_blob(pool, blob);
    if (id && !*slot) {
        *slot = hash << 32 | id;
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

/* A note is one word, with its key above its value, so threads need no lock. */
static _Atomic uint64_t *note_for(const struct pool *pool, uint64_t key)
{
    return pool->notes && key && key <= UINT32_MAX
               ? &pool->notes[hash_mix(0, key) & (pool->note_count - 1)]
               : NULL;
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
