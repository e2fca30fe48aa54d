/* Random access to a compressed section, at the cost of inflating it forward once.
 *
 * The contents get address space for their full size, filled a chunk at a time. Of a large zlib
 * section only the chunks that were asked for or expected are kept. Restart points along the way
 * let a later request go back, and a later run skip ahead. A point's piece is the chunks from there
 * to the next point; it is compared with the running checksum at the end of what is inflated. If a
 * point from the cache fails that test, the section is inflated from its start instead.
 *
 * libzstd cannot start inside a frame, so everything up to the furthest request is kept.
 *
 * The checksum is compared when the stream ends. A small section is inflated whole at once, and is
 * empty if it fails. */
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
/* `cancel` may be NULL. It stops between chunks, from where a later call goes on. */
void inflater_advance(struct inflater *inflater, uint64_t offset, const struct cancel *cancel);
uint64_t inflater_progress(struct inflater *inflater);
uint64_t inflater_work(const struct inflater *inflater);

typedef ARRAY(struct restart_point) restart_point_array;

/* Whether the section is of a kind and size to have restart points. */
bool inflater_has_points(const struct inflater *inflater);
/* Takes an earlier run's points, unless they are impossible or inflating has begun. Their windows
 * must outlast the inflater. */
void inflater_adopt_points(struct inflater *inflater, const restart_point_array *points);
/* These two are for when no thread is inflating. Lists the points, and says whether this run read
 * the whole stream and found its checksum right. */
bool inflater_points(const struct inflater *inflater, restart_point_array *out);
/* Whether an adopted point has proved wrong since the last call. */
bool inflater_take_bad_point(struct inflater *inflater);
