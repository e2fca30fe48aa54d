/* Inflating a whole section on all processors, without landmarks.
 *
 * The stream is entered at even distances. A share runs from one entry to the next, and is inflated
 * into a buffer, since its offset is not yet known. The share before it proves it: that one must
 * end with a block at the very bit, and with the very window. So its bytes are those that one pass
 * from the start would make. */
#include <sys/mman.h>

#include "core/base/parallel.h"
#include "core/elf/adler.h"
#include "core/elf/elf.h"
#include "core/elf/inflater_state.h"
#include "core/elf/zlib_entry.h"

enum {
    SMALLEST_SECTION = 8 << 20,
    /* An entry costs about 2 MB of inflating, and each processor holds a share. */
    SHARE_SIZE = 12 << 20,
    SMALLEST_SHARE = 4 << 20,
    /* Where an entry fails, two shares are one. Beyond this, a pass takes over. */
    BUFFER_SIZE = 64 << 20,
    /* A stream whose entries fail this much more often than not is left to a pass. */
    SPARE_MISSES = 2,
};

struct sharing {
    struct inflater *inflater;
    const struct cancel *cancel;
    restart_point_array entries; /* where each share starts */
    atomic_size_t found_count, missed_count, next_share;
    _Atomic bool has_failed;

    /* Under the inflater's lock. */
    size_t placed_count; /* the shares whose ends are known */
    uint64_t placed_size;
    uint64_t next_unit; /* UINT64_MAX if units' starts are not to be kept */
};

struct share {
    uint8_t *bytes;
    size_t size;
    size_t overlap; /* the bytes after those, which complete its last chunk */
    uint64_t offset;
    restart_point_array points;
};

static bool is_stopped(const struct sharing *sharing)
{
    return sharing->has_failed || is_cancelled(sharing->cancel);
}

static void find_entry(void *context, size_t job)
{
    struct sharing *sharing = context;
    struct inflater *inflater = sharing->inflater;
    const size_t number = job + 1, distance = inflater->stream.size / sharing->entries.count;
    const uint64_t limit = inflater->section->size / sharing->entries.count / 2;
    uint64_t work = 0;
    if (is_stopped(sharing))
        return;
    if (zlib_enter(inflater->stream, number * distance, limit, &sharing->entries.items[number],
                   &work))
        sharing->found_count++;
    else if (++sharing->missed_count > sharing->found_count + SPARE_MISSES)
        sharing->has_failed = true;
    inflater_drop_input(inflater, number * distance, (number + 1) * distance);
    inflater->work += work;
}

static bool inflate_share(struct sharing *sharing, size_t number, struct share *share)
{
    struct inflater *inflater = sharing->inflater;
    const struct restart_point *entry = &sharing->entries.items[number];
    const struct restart_point *next = number + 1 < sharing->entries.count ? entry + 1 : NULL;
    CLEANUP(zlib_reader_close) struct zlib_reader reader, beyond = {0};
    if (!zlib_reader_open(&reader, inflater->stream, entry, 0))
        return false;
    zlib_reader_seek_points(&reader, inflater->point_interval);
    while (!reader.has_ended) {
        uint8_t *into = share->bytes + share->size;
        if (share->size + 3 * (size_t)CHUNK > BUFFER_SIZE || is_stopped(sharing))
            return false;
        const size_t made =
            next ? zlib_read_up_to(&reader, next->bit, into, CHUNK + ZLIB_STALLED_SIZE)
                 : zlib_read(&reader, into, CHUNK);
        if (!made && !reader.has_ended)
            return false;
        share->size += made;
        inflater->work += made;
        zlib_reader_take_point(&reader, &share->points);
    }
    inflater_drop_input(inflater, entry->bit / 8, zlib_reader_consumed(&reader));
    if (!next)
        return true;
    uint8_t *end = share->bytes + share->size;
    if (share->size < ZLIB_WINDOW_SIZE ||
        memcmp(end - ZLIB_WINDOW_SIZE, next->window, ZLIB_WINDOW_SIZE) != 0 ||
        !zlib_reader_open(&beyond, inflater->stream, next, 0))
        return false;
    share->overlap = zlib_read(&beyond, end, CHUNK);
    return true;
}

/* Follows the units' lengths (DWARF 5, section 7.5.1.1) through a share. */
static void expect_unit_starts(struct sharing *sharing, const struct share *share)
{
    const struct span bytes = {share->bytes, share->size + share->overlap};
    while (sharing->next_unit < share->offset + share->size) {
        const uint64_t start = sharing->next_unit;
        inflater_expect(sharing->inflater, (struct range){start, start + UNIT_START_SIZE});
        struct cursor in = cursor_at(bytes, start - share->offset);
        uint8_t offset_size;
        const uint64_t length = cursor_initial_length(&in, &offset_size);
        const uint64_t body = share->offset + bytes.size - cursor_left(&in);
        sharing->next_unit = in.failed || !length ? UINT64_MAX : saturating_add(body, length);
    }
}

/* Waits for the shares before this one. Called with the lock. */
static bool place_share(struct sharing *sharing, size_t number, struct share *share)
{
    struct inflater *inflater = sharing->inflater;
    while (sharing->placed_count < number && !sharing->has_failed)
        pthread_cond_wait(&inflater->changed, &inflater->lock);
    share->offset = sharing->placed_size;
    if (sharing->has_failed || share->size > inflater->section->size - share->offset)
        return false;
    expect_unit_starts(sharing, share);
    points_add(inflater, &share->points, share->offset, inflater->point_interval / 4);
    sharing->placed_size += share->size;
    sharing->placed_count++;
    pthread_cond_broadcast(&inflater->changed);
    return true;
}

/* Called with the lock. The section's last chunk is left to a pass, which compares the checksum. */
static void publish_chunks(struct inflater *inflater, const struct share *share)
{
    const size_t end = MIN(MIN(chunks_before(inflater, share->offset + share->size),
                               chunk_at(inflater, share->offset + share->size + share->overlap)),
                           chunk_count(inflater) - 1);
    for (size_t chunk = chunks_before(inflater, share->offset); chunk < end; chunk++) {
        struct chunk *known = &inflater->chunks[chunk];
        if (known->is_summed)
            continue;
        const uint8_t *bytes = share->bytes + (chunk_start(inflater, chunk) - share->offset);
        const bool is_kept = inflater_keeps(inflater, chunk);
        pthread_mutex_unlock(&inflater->lock);
        const uint32_t sum = adler_of((struct span){bytes, CHUNK});
        if (is_kept)
            memcpy(inflater_chunk_home(inflater, chunk, CHUNK), bytes, CHUNK);
        pthread_mutex_lock(&inflater->lock);
        known->sum = sum;
        known->is_summed = true;
        inflater->summed_count++;
        if (is_kept)
            known->state = CHUNK_PRESENT;
    }
}

static void take_shares(void *context, size_t worker)
{
    struct sharing *sharing = context;
    struct inflater *inflater = sharing->inflater;
    const struct elf_file *elf = inflater->section->elf;
    uint8_t *buffer = reserve_pages(BUFFER_SIZE);
    for (size_t number; buffer && !sharing->has_failed &&
                        (number = sharing->next_share++) < sharing->entries.count;) {
        struct share share = {.bytes = buffer};
        const bool is_inflated = inflate_share(sharing, number, &share);
        pthread_mutex_lock(&inflater->lock);
        if (is_inflated && place_share(sharing, number, &share))
            publish_chunks(inflater, &share);
        else
            sharing->has_failed = true;
        if (!worker)
            diag_progress(elf->diag, elf->path, sharing->placed_size, inflater->section->size);
        pthread_cond_broadcast(&inflater->changed);
        pthread_mutex_unlock(&inflater->lock);
        restart_points_deinit(&share.points);
    }
    if (buffer)
        munmap(buffer, BUFFER_SIZE);
    if (!worker)
        diag_progress(elf->diag, NULL, 0, 0);
}

static void share_out(struct sharing *sharing, size_t processors)
{
    const uint64_t size = sharing->inflater->section->size;
    const size_t count = MIN(roundup(howmany(size, SHARE_SIZE), processors), size / SMALLEST_SHARE);
    restart_point_array *entries = &sharing->entries;
    array_push(entries, STREAM_START);
    while (entries->count < count)
        array_push(entries, (struct restart_point){0});
    parallel_for(count - 1, find_entry, sharing);

    entries->count = 1;
    for (size_t i = 1; i < count; i++) {
        const struct restart_point entry = entries->items[i];
        if (entry.bit > array_last(entries)->bit)
            entries->items[entries->count++] = entry;
        else
            free((void *)entry.window);
    }
    if (entries->count > 1)
        parallel_for(MIN(processors, entries->count), take_shares, sharing);
    restart_points_deinit(entries);
}

static bool has_busy_pass(const struct inflater *inflater)
{
    array_each (pass, &inflater->passes)
        if ((*pass)->is_busy)
            return true;
    return false;
}

void shares_inflate(struct inflater *inflater, bool keeps_unit_starts, const struct cancel *cancel)
{
    if (!inflater->holds_units || !inflater->point_interval || inflater->has_tried_shares ||
        inflater->intact_size < SMALLEST_SECTION ||
        inflater->summed_count > chunk_count(inflater) / 3 || processor_count() == 1)
        return;
    inflater->has_tried_shares = inflater->is_shared_out = true;
    while (has_busy_pass(inflater)) {
        array_each (pass, &inflater->passes)
            (*pass)->wake_at = 0;
        pthread_cond_wait(&inflater->changed, &inflater->lock);
    }
    /* Only passes compare the checksum, and compare bytes that were handed out before. */
    const bool is_safe = !inflater->has_trailer && !inflater->has_started_over &&
                         inflater->intact_size == inflater->section->size;
    struct sharing sharing = {inflater, cancel, .next_unit = keeps_unit_starts ? 0 : UINT64_MAX};
    pthread_mutex_unlock(&inflater->lock);
    if (is_safe)
        share_out(&sharing, processor_count());
    pthread_mutex_lock(&inflater->lock);
    inflater->is_shared_out = false;
    pthread_cond_broadcast(&inflater->changed);
}
