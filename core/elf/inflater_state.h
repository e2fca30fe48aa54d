/* What the forward pass (inflater.c) and the inflating of single pieces (pieces.c) share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <zstd.h>

#include "core/elf/inflater.h"

enum { CHUNK = 128 << 10 };

enum chunk_state { CHUNK_UNWANTED, CHUNK_EXPECTED, CHUNK_PRESENT };

struct piece {
    uint64_t start; /* the first chunk boundary at or after the point */
    struct restart_point point;
    bool is_busy, was_visited;
};

struct inflater {
    struct section *section;
    struct span stream;
    uint8_t *contents;
    _Atomic uint8_t *chunks;
    _Atomic uint64_t intact_size;   /* lowered when the stream turns out to be damaged */
    _Atomic uint64_t inflated_size; /* by the forward pass, and from stored points */
    uint64_t point_interval;        /* 0 if no points are recorded */
    bool has_tried_restarting;
    bool keeps_everything;   /* that the forward pass makes */
    bool keeps_whole_pieces; /* even on the first visit */

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    bool busy; /* a thread is inflating the next chunk, without the lock */
    size_t next_chunk;
    uint32_t adler; /* of the contents before the next chunk */
    uint32_t earlier_adlers[EARLIER_SUMS];
    uint64_t wake_at; /* the least offset that a thread waits for; 0 if none does */

    ARRAY(struct piece) pieces;
    size_t stored_count; /* the pieces after the first whose points came from the cache */
    size_t busy_pieces;
    pthread_cond_t piece_done;
    bool has_bad_point;

    /* The busy thread's. */
    struct zlib_reader zlib;
    ZSTD_DStream *zstd;
    size_t consumed, dropped;
    uint8_t *scratch;
    bool has_ended, has_wrong_checksum;
};

static inline size_t chunk_size(const struct inflater *inflater, size_t chunk)
{
    return MIN(inflater->section->size - chunk * CHUNK, CHUNK);
}

/* Where a chunk that is kept goes. */
uint8_t *inflater_chunk_home(const struct inflater *inflater, size_t chunk);
void inflater_drop_input(const struct inflater *inflater, size_t from, size_t to);
/* The first chunk of the range that is not there, or SIZE_MAX. */
size_t inflater_first_missing(const struct inflater *inflater, uint64_t offset, uint64_t end);

/* Inflates the pieces that have missing chunks of a range that the forward pass has left behind. */
void pieces_inflate(struct inflater *inflater, struct range range);
/* These are called with the lock. */
void pieces_add(struct inflater *inflater, struct restart_point point);
/* Forgets all points, and sends the forward pass back to the start. No thread may be inflating. */
void pieces_start_over(struct inflater *inflater);
/* Waits until none is, and starts over if the points came from the cache. */
void pieces_distrust_stored(struct inflater *inflater);
