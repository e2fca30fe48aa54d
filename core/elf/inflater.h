/* Random access to a compressed section.
 *
 * The contents get address space for their full size, filled a chunk at a time. Of a large zlib
 * section only the chunks that were asked for or expected are kept. A chunk is inflated from the
 * nearest restart point before it. Points are noted along the way, taken from the cache, or made by
 * entering the stream in the middle, at a landmark.
 *
 * Each chunk's Adler-32 is noted, and compared whenever the chunk is made again. Once all are
 * known, they must add up to the stream's checksum. If a check fails after a point from the cache
 * or an entry was used, the section is inflated from its start instead.
 *
 * libzstd cannot start inside a frame, so everything up to the furthest request is kept. A small
 * section is inflated whole at once, and is empty if it fails its checksum. */
#pragma once

#include "core/base/cancel.h"
#include "core/elf/section.h"
#include "core/elf/zlib_reader.h"

/* Why a stream cannot be inflated, or NULL. */
const char *inflater_refusal(uint32_t compression, struct span stream, uint64_t size);

struct inflater *inflater_create(struct section *section, struct span stream);
void inflater_destroy(struct inflater *inflater);

/* The range must lie inside the section. The answer is shorter if the stream is damaged. */
struct span inflater_bytes(struct inflater *inflater, uint64_t offset, uint64_t size);
void inflater_expect(struct inflater *inflater, struct range range);
/* A small section is usually kept whole. After this, a chunk that is not expected is kept only when
 * it is passed again: fresh memory costs a third as much as inflating does. */
void inflater_expect_little_else(struct inflater *inflater);
/* `cancel` may be NULL. These stop between chunks, from where a later call goes on. */
/* Inflates all before `offset` that no run has, on all processors if that is much. */
void inflater_advance(struct inflater *inflater, uint64_t offset, const struct cancel *cancel);
/* Gets to `offset` by the shortest way. */
void inflater_reach(struct inflater *inflater, uint64_t offset, const struct cancel *cancel);
/* Enough for a unit's header and nearly every root DIE, so that the rest need not be inflated. */
enum { UNIT_START_SIZE = 512 };
/* Prepares for a walk over the headers of all units, if several processors can do that faster. */
void inflater_expect_unit_walk(struct inflater *inflater, const struct cancel *cancel);
/* How much that no run has inflated lies on the way to `offset`, without an entry. */
uint64_t inflater_distance(struct inflater *inflater, uint64_t offset);
/* How many bytes it has inflated. */
uint64_t inflater_work(const struct inflater *inflater);

/* A place in the contents whose offset is known, and which can be told by its bytes. */
struct landmark {
    uint64_t offset;
    uint64_t mark; /* the guide's own */
};
typedef ARRAY(struct landmark) landmark_array;

/* So many bytes from a landmark on are enough to tell it. */
enum { LANDMARK_SIZE = 4 << 10 };

/* Knows a section's landmarks. Any thread may call it, and it may read sections. */
struct guide {
    void *context;
    /* In order of their offsets. */
    void (*list)(void *context, landmark_array *out);
    /* Tells at which offset `bytes` start, by a landmark in them. */
    bool (*locate)(void *context, const landmark_array *landmarks, struct span bytes,
                   uint64_t *out);
};

/* These two are for when no thread is inflating. */
void inflater_set_guide(struct inflater *inflater, struct guide guide);
void inflater_dismiss_guide(struct inflater *inflater, const void *context);
/* Whether the stream may yet be entered in the middle. */
bool inflater_may_enter(struct inflater *inflater);

/* Whether the section is of a kind and size to have restart points. */
bool inflater_has_points(const struct inflater *inflater);
/* Takes earlier runs' points, in any order, unless inflating has begun. Their windows must outlast
 * the inflater. */
void inflater_adopt_points(struct inflater *inflater, const restart_point_array *points);
/* These are for when no thread is inflating. Lists the points that a later run can check, and
 * says whether this run read the whole stream and found its checksum right. */
bool inflater_points(const struct inflater *inflater, restart_point_array *out);
/* The parts of the stream that this run has read, on which its own points rest. */
void inflater_parts_read(const struct inflater *inflater, range_array *out);
struct span inflater_stream(const struct inflater *inflater);
/* Sets `is_stored` in those points. */
void inflater_mark_points_stored(struct inflater *inflater);
/* Whether an adopted point has proved wrong since the last call. */
bool inflater_take_bad_point(struct inflater *inflater);
