/* Entering a section shortly before a landmark, instead of inflating all that lies before it.
 *
 * The place in the stream is guessed from the points on either side. Once the window is known, the
 * bytes are shown to the guide until two landmarks agree on their offset. Only then do they give
 * points. Landmarks that are all wrong by one amount would agree too, so none counts until the last
 * ones have been found at the right distance from the stream's end. */
#include "core/elf/elf.h"
#include "core/elf/inflater_state.h"
#include "core/elf/zlib_entry.h"

enum {
    /* An entry inflates about this much, so a shorter way is not worth one. */
    USUAL_COST = 4 << 20,
    /* The first entry needs another at the end, and few runs want only one place. */
    SMALLEST_SECTION = 3 * USUAL_COST,
    /* In gcc's .debug_info, the window is known this soon in five entries of six. */
    USUAL_RUN_UP = 1536 << 10,
    LONGEST_RUN_UP = 6 << 20,
    SCAN_STEP = 64 << 10,
    SCAN_POINT_INTERVAL = 256 << 10,
    MOST_ATTEMPTS = 3,
    /* Entries stop once those that failed have cost this fraction of inflating everything. */
    WASTE_DIVISOR = 4,
    /* No entry pays for a way from the last landmark to the end that is longer than this part. */
    TAIL_DIVISOR = 4,
};

void inflater_set_guide(struct inflater *inflater, struct guide guide)
{
    inflater->guide = guide;
}

void inflater_dismiss_guide(struct inflater *inflater, const void *context)
{
    if (inflater->guide.context == context)
        inflater->guide = (struct guide){0};
}

static bool is_allowed(const struct inflater *inflater)
{
    return inflater->guide.list && inflater->point_interval && !inflater->has_started_over &&
           inflater->section->size >= SMALLEST_SECTION &&
           inflater->intact_size == inflater->section->size &&
           inflater->landmark_state != LANDMARKS_USELESS &&
           inflater->wasted_work <= inflater->section->size / WASTE_DIVISOR;
}

bool inflater_may_enter(struct inflater *inflater)
{
    pthread_mutex_lock(&inflater->lock);
    const bool may = is_allowed(inflater);
    pthread_mutex_unlock(&inflater->lock);
    return may;
}

static void list_landmarks(struct inflater *inflater)
{
    landmark_array landmarks = {0};
    inflater->landmark_state = LANDMARKS_BEING_LISTED;
    pthread_cond_broadcast(&inflater->changed);
    pthread_mutex_unlock(&inflater->lock);
    inflater->guide.list(inflater->guide.context, &landmarks);
    pthread_mutex_lock(&inflater->lock);
    inflater->landmarks = landmarks;
    const uint64_t size = inflater->section->size;
    const bool is_near_end =
        landmarks.count && size - array_last(&landmarks)->offset <= size / TAIL_DIVISOR;
    inflater->landmark_state = is_near_end ? LANDMARKS_UNCHECKED : LANDMARKS_USELESS;
}

bool entry_is_possible(struct inflater *inflater)
{
    if (is_allowed(inflater) && inflater->landmark_state == LANDMARKS_UNLISTED)
        list_landmarks(inflater);
    return is_allowed(inflater) && inflater->landmarks.count;
}

struct guess {
    size_t byte;    /* of the stream */
    uint64_t error; /* that is likely, in bytes of contents */
};

/* The ratio of compression wanders, so the error grows as the root of the distance to a point. */
static struct guess guess_place(const struct inflater *inflater, uint64_t offset)
{
    enum { ERROR_AT_A_MEGABYTE = 128 << 10 };
    const struct restart_point end = {inflater->section->size, .bit = inflater->stream.size * 8};
    const struct restart_point *before = points_before(inflater, chunk_at(inflater, offset));
    const struct restart_point *after = before < array_last(&inflater->points) ? before + 1 : &end;
    const double span = (double)(after->offset - before->offset);
    const double part = MIN((double)(offset - before->offset) / span, 1);
    const double bit = (double)before->bit * (1 - part) + (double)after->bit * part;
    uint64_t root = 1;
    while ((double)(root * root * MEGABYTE) < span * part * (1 - part))
        root++;
    return (struct guess){(size_t)MIN(bit / 8, (double)inflater->stream.size),
                          root * ERROR_AT_A_MEGABYTE};
}

struct attempt {
    size_t from;                /* in the stream */
    uint64_t limit;             /* of the search for landmarks, in bytes of contents */
    bool goes_to_end;           /* of the stream, however many landmarks agree */
    restart_point_array points; /* with offsets from the first */
    uint64_t offset;            /* of the first */
    size_t agreeing;            /* how many landmarks give that offset; the end counts as one */
    bool is_contradicted;
    uint64_t work;
};

/* Notes that the contents have `offset` at `distance` from the attempt's first point. */
static void add_evidence(struct attempt *attempt, uint64_t offset, uint64_t distance)
{
    if (offset <= distance || (attempt->agreeing && offset - distance != attempt->offset))
        attempt->is_contradicted = true;
    attempt->offset = offset - distance;
    attempt->agreeing++;
}

/* Runs without the lock. */
static bool enter_and_locate(const struct inflater *inflater, struct attempt *attempt)
{
    struct restart_point first;
    if (!zlib_enter(inflater->stream, attempt->from, LONGEST_RUN_UP, &first, &attempt->work))
        return false;
    array_push(&attempt->points, first);
    CLEANUP(zlib_reader_close) struct zlib_reader reader;
    if (!zlib_reader_open(&reader, inflater->stream, &first, 0))
        return false;
    zlib_reader_seek_points(&reader, SCAN_POINT_INTERVAL);

    AUTO_FREE uint8_t *bytes = reallocate(NULL, LANDMARK_SIZE + SCAN_STEP, 1);
    size_t kept = 0, made = SCAN_STEP;
    while (made == SCAN_STEP && reader.offset < attempt->limit && !attempt->is_contradicted &&
           (attempt->goes_to_end || attempt->agreeing < 2)) {
        const uint64_t distance = reader.offset - kept;
        made = zlib_read(&reader, bytes + kept, SCAN_STEP);
        zlib_reader_take_point(&reader, &attempt->points);
        const struct span seen = {bytes, kept + made};
        uint64_t offset;
        const bool is_located =
            inflater->guide.locate(inflater->guide.context, &inflater->landmarks, seen, &offset);
        if (is_located)
            add_evidence(attempt, offset, distance);
        /* A landmark that is cut in two is shown again, but none may count twice. */
        kept = is_located ? 0 : MIN(seen.size, LANDMARK_SIZE);
        memmove(bytes, bytes + seen.size - kept, kept);
    }
    if (reader.has_ended)
        add_evidence(attempt, inflater->section->size, reader.offset);
    attempt->work += reader.offset;
    inflater_drop_input(inflater, attempt->from, zlib_reader_consumed(&reader));
    return attempt->agreeing >= 2 && !attempt->is_contradicted &&
           (reader.has_ended || !attempt->goes_to_end);
}

/* Later contents must come from later bits. */
static bool fits_among_points(const struct inflater *inflater, const struct attempt *attempt)
{
    const restart_point_array *points = &inflater->points;
    array_each (point, &attempt->points) {
        const uint64_t offset = attempt->offset + point->offset;
        const size_t place = array_count_up_to(points, offset);
        const struct restart_point *before = &points->items[place - 1];
        if (offset >= inflater->section->size ||
            compare_u64(before->bit, point->bit) != compare_u64(before->offset, offset) ||
            (place < points->count && points->items[place].bit <= point->bit))
            return false;
    }
    return true;
}

static uint64_t landmark_offset(const struct inflater *inflater, size_t number)
{
    return number < inflater->landmarks.count ? inflater->landmarks.items[number].offset
                                              : inflater->section->size;
}

/* Adds the attempt's points if their offset is proved. Gives up the lock meanwhile. */
static bool make_attempt(struct inflater *inflater, struct attempt *attempt)
{
    pthread_mutex_unlock(&inflater->lock);
    const bool is_located = enter_and_locate(inflater, attempt);
    pthread_mutex_lock(&inflater->lock);
    inflater->work += attempt->work;
    while (!attempt->goes_to_end && inflater->landmark_state == LANDMARKS_BEING_CHECKED)
        pthread_cond_wait(&inflater->changed, &inflater->lock);
    const bool is_proved =
        is_located && is_allowed(inflater) && fits_among_points(inflater, attempt);
    if (is_proved) {
        points_add(inflater, &attempt->points, attempt->offset, 0);
        inflater->has_shortcuts = true;
        diag_trace(inflater->section->elf->diag, "entered %s at %ju in %s", inflater->section->name,
                   attempt->offset, inflater->section->elf->path);
    }
    restart_points_deinit(&attempt->points);
    return is_proved;
}

/* The section's size is the one offset that does not come from the guide. */
static void check_landmarks_at_end(struct inflater *inflater)
{
    inflater->landmark_state = LANDMARKS_BEING_CHECKED;
    const uint64_t last = array_last(&inflater->landmarks)->offset;
    bool is_proved = false, is_contradicted = false;
    uint64_t margin = USUAL_RUN_UP;
    for (size_t i = 0; i < MOST_ATTEMPTS && !is_proved && !is_contradicted; i++, margin *= 3) {
        const uint64_t start = last - MIN(margin, last);
        struct attempt attempt = {guess_place(inflater, start).byte,
                                  .limit = 2 * (inflater->section->size - start),
                                  .goes_to_end = true};
        is_proved = make_attempt(inflater, &attempt);
        is_contradicted = attempt.is_contradicted;
    }
    inflater->landmark_state = is_proved ? LANDMARKS_CHECKED : LANDMARKS_USELESS;
    pthread_cond_broadcast(&inflater->changed);
}

/* An attempt that comes too late for the landmark still gives points, and so a better guess. */
static void enter_before(struct inflater *inflater, size_t number)
{
    if (inflater->landmark_state == LANDMARKS_UNCHECKED)
        check_landmarks_at_end(inflater);
    const uint64_t target = landmark_offset(inflater, number);
    const size_t chunk = chunk_at(inflater, target);
    /* To come too late costs the way to the next landmark, so allow more where that is long. */
    uint64_t margin = USUAL_RUN_UP + guess_place(inflater, target).error +
                      MIN((landmark_offset(inflater, number + 1) - target) / 8, USUAL_RUN_UP);
    for (size_t i = 0; i < MOST_ATTEMPTS && is_allowed(inflater); i++, margin *= 2) {
        const uint64_t nearest = points_before(inflater, chunk)->offset;
        if (target - nearest < margin + USUAL_RUN_UP)
            return;
        struct attempt attempt = {guess_place(inflater, target - margin).byte,
                                  .limit =
                                      landmark_offset(inflater, number + 3) - target + 2 * margin};
        if (make_attempt(inflater, &attempt) && attempt.offset <= chunk_start(inflater, chunk))
            return;
        inflater->wasted_work += MAX(attempt.work, MEGABYTE);
    }
}

static bool is_far(const struct inflater *inflater, size_t from, uint64_t offset)
{
    return offset >= chunk_start(inflater, from) + USUAL_COST;
}

bool entry_try(struct inflater *inflater, size_t chunk)
{
    if (!is_allowed(inflater))
        return false;
    const size_t nearest = passes_nearest_start(inflater, chunk);
    if (!is_far(inflater, nearest, chunk_start(inflater, chunk)))
        return false;
    if (inflater->landmark_state == LANDMARKS_UNLISTED) {
        list_landmarks(inflater);
        return true;
    }
    const size_t count =
        array_count_up_to(&inflater->landmarks, chunk_start(inflater, chunk + 1) - 1);
    if (!count || !is_far(inflater, nearest, landmark_offset(inflater, count - 1)))
        return false;
    array_each (tried, &inflater->tried_landmarks)
        if (*tried == count - 1)
            return false;
    array_push(&inflater->tried_landmarks, count - 1);
    struct pass *reserved =
        passes_reserve(inflater, chunk_at(inflater, landmark_offset(inflater, count - 1)));
    pthread_cond_broadcast(&inflater->changed);
    enter_before(inflater, count - 1);
    passes_remove(inflater, reserved);
    return true;
}
