/* The pool holds what a module's records share: names, files, declarations and types.
 *
 * Each blob is stored once, and its id is its offset. Id 0 is the empty blob. Any thread may add,
 * but not while another reads. Blobs never move. */
#pragma once

#include <pthread.h>

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/map.h"
#include "index/cache/cache.h"

typedef uint32_t pool_id;

/* Half of what ids can reach. The rest is for what a run adds to a stored pool. */
enum { LARGEST_STORED_POOL = INT32_MAX };

struct pool {
    struct cache_file *stored; /* has the blobs below `stored_size` */
    uint64_t stored_size;
    _Atomic(const uint8_t *) base; /* `added.data`, for threads without the lock */
    struct pool_shard *shards;     /* the tables that find a blob, each with its own lock */
    size_t shard_count;
    _Atomic uint64_t *notes;
    size_t note_count;
    bool is_for_storing;  /* only: it may fill up, and its owner then discards it */
    _Atomic bool is_full; /* and every blob that is added gets id 0 */

    char apart[64];       /* a cache line between what all threads read and what they write */
    pthread_mutex_t lock; /* for `base` and what follows */
    struct buffer added;
    ARRAY(uint8_t *) outgrown;
};

void pool_init(struct pool *pool);
/* Makes an empty pool go on from a cache file's. */
void pool_extend(struct pool *pool, struct cache_file *stored);
void pool_deinit(struct pool *pool);
/* Prepares a new pool to take a whole binary from many threads. `size` is a guess. */
void pool_prepare_for_storing(struct pool *pool, size_t size);
pool_id pool_add(struct pool *pool, struct span blob);
/* For blobs that differ but stand for the same thing: the first with an identity serves for all. */
pool_id pool_find_identity(struct pool *pool, uint64_t identity);
/* False if another blob has the identity; `id` is then that one's. */
bool pool_claim_identity(struct pool *pool, uint64_t identity, pool_id *id);
/* Notes spare callers work that they have done before. Any may be forgotten, and is then 0. */
uint32_t pool_recall(const struct pool *pool, uint64_t key);
void pool_note(struct pool *pool, uint64_t key, uint32_t value);
/* NULL gives 0. */
pool_id pool_add_string(struct pool *pool, const char *text);
struct span pool_get(const struct pool *pool, uint64_t id);
/* NULL for 0. */
const char *pool_string(const struct pool *pool, uint64_t id);
