#include "index/records/pool.h"

enum { MAX_ULEB32_SIZE = 5 };

void pool_init(struct pool *pool)
{
    *pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER};
    buffer_byte(&pool->added, 0);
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
    map_deinit(&pool->by_hash);
    map_deinit(&pool->by_identity);
}

/* The old block is not freed, because callers may still point into it. */
static void move_to_block(struct pool *pool, size_t capacity)
{
    struct buffer *added = &pool->added;
    array_push(&pool->outgrown, added->data);
    added->capacity = capacity;
    added->data = memcpy(reallocate(NULL, capacity, 1), added->data, added->size);
}

void pool_expect(struct pool *pool, size_t size)
{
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

pool_id pool_add(struct pool *pool, struct span blob)
{
    if (pool->is_full)
        return 0;
    const uint64_t hash = hash_bytes(blob);
    pthread_mutex_lock(&pool->lock);
    uint64_t id = map_get(&pool->by_hash, hash).number;
    if (blob.size && (!id || !span_equal(pool_get(pool, id), blob))) {
        id = make_room(pool, blob.size + 32) ? pool->stored_size + pool->added.size : 0;
        if (id) {
            buffer_block(&pool->added, blob);
            map_put_number(&pool->by_hash, hash, id);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return (pool_id)id;
}

pool_id pool_find_identity(struct pool *pool, uint64_t identity)
{
    pthread_mutex_lock(&pool->lock);
    const uint64_t id = map_get(&pool->by_identity, identity).number;
    pthread_mutex_unlock(&pool->lock);
    return (pool_id)id;
}

bool pool_claim_identity(struct pool *pool, uint64_t identity, pool_id *id)
{
    pthread_mutex_lock(&pool->lock);
    const uint64_t rival = map_get(&pool->by_identity, identity).number;
    if (rival)
        *id = (pool_id)rival;
    else
        map_put_number(&pool->by_identity, identity, *id);
    pthread_mutex_unlock(&pool->lock);
    return !rival;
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
