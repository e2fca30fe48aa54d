/* A section's restart points, and how they go to the cache and come back. */
#include "core/base/map.h"
#include "core/elf/inflater_state.h"

const struct restart_point *points_before(const struct inflater *inflater, size_t chunk)
{
    return &inflater->points
                .items[array_count_up_to(&inflater->points, chunk_start(inflater, chunk)) - 1];
}

static bool insert_point(struct inflater *inflater, struct restart_point point, uint64_t spacing)
{
    restart_point_array *points = &inflater->points;
    const size_t place = array_count_up_to(points, point.offset);
    if (point.offset >= inflater->intact_size ||
        point.offset - points->items[place - 1].offset <= spacing ||
        (place < points->count && points->items[place].offset - point.offset <= spacing))
        return false;
    array_push(points, point);
    memmove(&points->items[place + 1], &points->items[place],
            (points->count - 1 - place) * sizeof point);
    points->items[place] = point;
    return true;
}

void points_add(struct inflater *inflater, restart_point_array *points, uint64_t shift,
                uint64_t spacing)
{
    array_each (point, points) {
        point->offset += shift;
        if (insert_point(inflater, *point, spacing)) {
            array_push(&inflater->owned, *point);
            point->window = NULL;
        }
    }
    restart_points_deinit(points);
}

void points_start_over(struct inflater *inflater)
{
    for (size_t i = inflater->passes.count; i--;) {
        struct pass *pass = inflater->passes.items[i];
        pass->is_void = true;
        if (!pass->is_busy)
            passes_remove(inflater, pass);
    }
    for (size_t chunk = 0; chunk < chunk_count(inflater); chunk++)
        inflater->chunks[chunk].is_summed = false;
    inflater->points.count = 1;
    inflater->summed_count = 0;
    inflater->has_trailer = inflater->has_shortcuts = inflater->has_adopted_points = false;
    inflater->has_started_over = true;
}

/* A stored sum also tells its chunk's place, so that a point whose offset is wrong fails. */
static uint32_t tied_to(size_t chunk, uint32_t sum)
{
    return sum ^ (uint32_t)hash_mix(chunk, 1);
}

/* The last chunk's sum is never stored: a run that wants all sums must get to the checksum. */
static struct range chunks_with_stored_sums(const struct inflater *inflater,
                                            const struct restart_point *point)
{
    const size_t first = chunks_before(inflater, point->offset);
    return (struct range){first, MIN(first + POINT_SUMS, chunk_count(inflater) - 1)};
}

static void adopt_sums(struct inflater *inflater, const struct restart_point *point)
{
    const struct range chunks = chunks_with_stored_sums(inflater, point);
    for (size_t chunk = chunks.start; chunk < chunks.end; chunk++) {
        struct chunk *known = &inflater->chunks[chunk];
        const uint32_t sum = point->sums[chunk - chunks.start];
        if (!sum)
            continue;
        inflater->summed_count += !known->is_summed;
        known->sum = tied_to(chunk, sum);
        known->is_summed = true;
    }
}

void inflater_adopt_points(struct inflater *inflater, const restart_point_array *points)
{
    pthread_mutex_lock(&inflater->lock);
    restart_point_array sorted = {0};
    if (inflater->point_interval && !inflater->has_begun)
        array_each (point, points)
            array_push(&sorted, *point);
    array_sort_by_key(&sorted);
    array_each (point, &sorted) {
        const struct range chunks = chunks_with_stored_sums(inflater, point);
        point->is_stored = true;
        if (chunks.start >= chunks.end || !point->sums[0])
            continue;
        insert_point(inflater, *point, 0);
        adopt_sums(inflater, point);
        inflater->has_shortcuts = inflater->has_adopted_points = true;
    }
    array_deinit(&sorted);
    pthread_mutex_unlock(&inflater->lock);
}

bool inflater_has_points(const struct inflater *inflater)
{
    return inflater->point_interval;
}

/* False if the point's first chunk has no sum, by which a later run would check it. */
static bool fill_in_sums(const struct inflater *inflater, struct restart_point *point)
{
    const struct range chunks = chunks_with_stored_sums(inflater, point);
    memset(point->sums, 0, sizeof point->sums);
    for (size_t chunk = chunks.start; chunk < chunks.end; chunk++)
        if (inflater->chunks[chunk].is_summed)
            point->sums[chunk - chunks.start] = tied_to(chunk, inflater->chunks[chunk].sum);
    return point->sums[0];
}

bool inflater_points(const struct inflater *inflater, restart_point_array *out)
{
    for (size_t i = 1; i < inflater->points.count; i++) {
        struct restart_point point = inflater->points.items[i];
        if (fill_in_sums(inflater, &point))
            array_push(out, point);
    }
    return inflater->is_checked && !inflater->has_adopted_points;
}

void inflater_parts_read(const struct inflater *inflater, range_array *out)
{
    array_each (pass, &inflater->passes)
        inflater_drop_input(inflater, (*pass)->dropped, (*pass)->consumed);
    for (uint64_t at = 0; at < inflater->stream.size; at += STRETCH)
        if (inflater->was_read[at / STRETCH])
            array_push(out, (struct range){at, at + STRETCH});
    ranges_normalize(out);
}

struct span inflater_stream(const struct inflater *inflater)
{
    return inflater->stream;
}

void inflater_mark_points_stored(struct inflater *inflater)
{
    array_each (point, &inflater->points)
        point->is_stored |= fill_in_sums(inflater, point);
}

bool inflater_take_bad_point(struct inflater *inflater)
{
    const bool had_one = inflater->has_bad_point;
    inflater->has_bad_point = false;
    return had_one;
}
