#include "core/dump/dump.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/dump/notes.h"
#include "core/dump/origin.h"
#include "core/dump/wanted.h"

static enum read_status read_memory(struct target *target, uint64_t address, void *into,
                                    size_t size)
{
    struct core_file *core = (struct core_file *)target;
    for (size_t done = 0; done < size;) {
        const struct region *region = target_region_at(target, address + done);
        const uint64_t inside = region ? address + done - region->address : 0;
        if (!region || inside >= region->held_size)
            return READ_ABSENT;
        const size_t step = MIN(size - done, region->held_size - inside);
        const enum read_status status =
            store_read(&core->store, region->offset + inside, (uint8_t *)into + done, step);
        target->has_missed |= status == READ_NOT_KEPT && stream_has_deferred(core->store.stream);
        if (status != READ_OK)
            return status;
        done += step;
    }
    return READ_OK;
}

static bool read_shared(const struct target *target, uint64_t address, void *into, size_t size,
                        size_t *done)
{
    const struct store *store = &((const struct core_file *)target)->store;
    if (store->stream)
        return false;
    for (*done = 0; *done < size;) {
        const size_t below = array_count_up_to(&target->regions, address + *done);
        const struct region *region = below ? &target->regions.items[below - 1] : NULL;
        const uint64_t inside = region ? address + *done - region->address : 0;
        if (!region || inside >= region->held_size)
            break;
        const size_t step = MIN(size - *done, region->held_size - inside);
        const size_t got =
            file_read_at(store->descriptor, (uint8_t *)into + *done, step, region->offset + inside);
        *done += got;
        if (got < step)
            break;
    }
    return true;
}

static void defer_misses(struct target *target)
{
    struct stream *stream = ((struct core_file *)target)->store.stream;
    if (stream)
        stream_defer_misses(stream);
}

static bool fetch_missed(struct target *target)
{
    struct stream *stream = ((struct core_file *)target)->store.stream;
    target->has_missed = false;
    return stream && stream_fetch_missed(stream);
}

static bool is_truncated(const struct core_file *core)
{
    return store_size(&core->store) < core->promised_size;
}

static void warn_of_truncation(const struct target *target)
{
    const struct core_file *core = (const struct core_file *)target;
    if (is_truncated(core))
        diag_warn(target->diag,
                  "%s is truncated: it has %" PRIu64 " of %" PRIu64 " bytes. The usual causes are "
                  "ulimit -c, a full disk, and systemd's ProcessSizeMax and ExternalSizeMax",
                  target->name, store_size(&core->store), core->promised_size);
}

static void append_notes(const struct target *target, struct buffer *out)
{
    buffer_append(out, buffer_span(&((const struct core_file *)target)->notes));
}

static void close_core(struct target *target)
{
    struct core_file *core = (struct core_file *)target;
    store_close(&core->store);
    array_deinit(&core->note_segments);
    buffer_deinit(&core->notes);
    array_deinit(&core->upper_vectors);
    free(core);
}

static bool read_core(struct core_file *core, struct error *error)
{
    if (!core_file_read_headers(core, error))
        return false;
    if (core->store.stream)
        want_before_notes(core);
    core_file_copy_notes(core);
    /* Notes that were cut short would be taken for damage. */
    if (diag_is_cancelled(core->target.diag))
        return false;
    if (!notes_check_system(core, error))
        return false;
    notes_read(core);
    if (core->store.stream) {
        want_stacks(core);
        stream_finish(core->store.stream, core->promised_size);
        core->target.is_corrupt = stream_is_corrupt(core->store.stream);
    }
    if (core->target.threads.count)
        return true;
    return error_set(error, ERROR_DAMAGED,
                     is_truncated(core) ? "the core is truncated before its first thread"
                                        : "the core holds no threads");
}

struct target *dump_open(const struct file_resolver *resolver, const char *path, struct diag *diag,
                         struct error *error)
{
    static const struct target_operations operations = {
        read_memory,  defer_misses, fetch_missed, warn_of_truncation,
        append_notes, close_core,   read_shared};
    struct core_file *core = allocate_zeroed(1, sizeof *core);
    core->target = (struct target){&operations, .diag = diag, .name = path};
    bool is_open = store_open(&core->store, resolver, path, diag, error) && read_core(core, error);
    if (diag_is_cancelled(diag))
        is_open = error_cancelled(error);
    if (!is_open) {
        target_close(&core->target);
        return NULL;
    }
    core->target.is_file = !core->store.is_pipe;
    read_origin(core->store.descriptor, &core->target);
    core->target.time = core->store.written_at;
    /* It has been read to its end, and the kernel may be waiting for its readers to leave. */
    if (core->store.is_pipe) {
        close(core->store.descriptor);
        core->store.descriptor = -1;
    }
    return &core->target;
}
