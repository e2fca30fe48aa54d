/* What the parts of the inflater share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <zstd.h>

#include "core/elf/inflater.h"

enum { STRETCH = 64 << 10 }; /* of the stream */
enum { CHUNK_BITS = 17, CHUNK = 1 << CHUNK_BITS, MEGABYTE = 1 << 20 };

enum chunk_state { CHUNK_UNWANTED, CHUNK_EXPECTED, CHUNK_PRESENT };

struct chunk {
    _Atomic uint8_t state;
    bool is_summed; /* this run has inflated it, or one that left points */
    bool was_repeated;
    uint32_t sum; /* its Adler-32 */
};

/* A decoder on its way through the stream. It belongs to a thread while it is busy, and then waits
 * for any that needs a later chunk. No two are busy with one chunk. */
struct pass {
    size_t chunk;   /* the next that it makes */
    size_t wake_at; /* the first chunk that another thread waits for */
    bool is_busy;
    bool is_void; /* the inflater started over while it was busy */
    struct restart_point origin;
    struct zlib_reader zlib;
    ZSTD_DStream *zstd;
    size_t consumed, dropped; /* bytes of the stream */
    uint8_t *scratch;
};

enum landmark_state {
    LANDMARKS_UNLISTED,
    LANDMARKS_BEING_LISTED,
    LANDMARKS_UNCHECKED,
    LANDMARKS_BEING_CHECKED, /* against the stream's end */
    LANDMARKS_CHECKED,
    LANDMARKS_USELESS,
};

struct inflater {
    struct section *section;
    struct span stream;
    _Atomic bool *was_read; /* for each stretch */
    uint8_t *contents;
    struct chunk *chunks;
    unsigned chunk_bits;          /* CHUNK_BITS, but a small section is one chunk */
    _Atomic uint64_t intact_size; /* lowered when the stream turns out to be damaged */
    _Atomic uint64_t work;
    uint64_t point_interval; /* 0 if no points are noted */
    bool holds_units, holds_strings, keeps_everything;
    _Atomic bool has_sparse_readers; /* who want little besides what is expected */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool has_begun, has_tried_shares;
    bool is_shared_out; /* inflater_shares.c is at work, and no pass may be */
    ARRAY(struct pass *) passes;
    size_t summed_count;
    bool has_trailer, is_checked;
    uint32_t trailer;

    restart_point_array points; /* in order; the first is the stream's start */
    restart_point_array owned;  /* those whose windows are ours, also if they are no longer used */
    bool has_adopted_points, has_bad_point;
    bool has_shortcuts; /* some point does not come from reading the stream from its start */
    bool has_started_over;

    struct guide guide;
    enum landmark_state landmark_state;
    landmark_array landmarks;
    u64_array tried_landmarks;
    uint64_t wasted_work; /* on entries that failed */
};

static inline size_t chunk_at(const struct inflater *inflater, uint64_t offset)
{
    return offset >> inflater->chunk_bits;
}

static inline uint64_t chunk_start(const struct inflater *inflater, size_t chunk)
{
    return (uint64_t)chunk << inflater->chunk_bits;
}

/* How many chunks start before an offset. It is also the first that a point there can make. */
static inline size_t chunks_before(const struct inflater *inflater, uint64_t offset)
{
    return offset ? chunk_at(inflater, offset - 1) + 1 : 0;
}

static inline size_t chunk_count(const struct inflater *inflater)
{
    return chunks_before(inflater, inflater->section->size);
}

/* Whether a chunk that is about to be made is kept. Called with the lock. */
bool inflater_keeps(struct inflater *inflater, size_t chunk);
/* Where a chunk that is kept goes. */
uint8_t *inflater_chunk_home(const struct inflater *inflater, size_t chunk, size_t size);
/* Notes that these bytes of the stream were read, and unmaps them. */
void inflater_drop_input(const struct inflater *inflater, size_t from, size_t to);

/* All that follows is called with the lock. What inflates gives it up meanwhile. */

/* inflater_passes.c */
enum need { NEED_SUMS, NEED_BYTES };
static inline bool chunk_has(const struct inflater *inflater, size_t chunk, enum need need)
{
    const struct chunk *known = &inflater->chunks[chunk];
    return need == NEED_BYTES ? known->state == CHUNK_PRESENT : known->is_summed;
}
void passes_make(struct inflater *inflater, struct range chunks, enum need need,
                 const struct cancel *cancel);
/* The chunk from which the way to this one is shortest. */
size_t passes_nearest_start(const struct inflater *inflater, size_t chunk);
/* Adds a pass that is busy and makes nothing, for which other threads will wait. */
struct pass *passes_reserve(struct inflater *inflater, size_t chunk);
void passes_remove(struct inflater *inflater, struct pass *pass);

/* inflater_points.c */
/* The last point from which that chunk can be made. */
const struct restart_point *points_before(const struct inflater *inflater, size_t chunk);
/* Takes the points, which lie `shift` further on than they say, and leaves the array empty. Drops
 * those that are within `spacing` of another. */
void points_add(struct inflater *inflater, restart_point_array *points, uint64_t shift,
                uint64_t spacing);
/* Forgets all points, sums and passes, and takes no more shortcuts. */
void points_start_over(struct inflater *inflater);

/* inflater_entry.c */
/* Lists the landmarks if need be, and says whether they may be used. */
bool entry_is_possible(struct inflater *inflater);
/* Enters the stream before a chunk, if that is worth trying. True if it gave up the lock. */
bool entry_try(struct inflater *inflater, size_t chunk);

/* inflater_shares.c */
/* Makes nearly all chunks on all processors, if that is worth it. What it leaves, passes make. */
void shares_inflate(struct inflater *inflater, bool keeps_unit_starts, const struct cancel *cancel);
