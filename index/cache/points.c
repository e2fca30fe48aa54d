#include "index/cache/points.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <unistd.h>

#include "core/base/replacement.h"
#include "core/elf/inflater.h"
#include "index/cache/shared.h"
#include "index/cache/stream_sum.h"

/* The last character is the version. */
#define MAGIC "FASTBTP4"

enum { ENTRY_SIZE = 8 + 8 + 4 * POINT_SUMS + 4 };

static uint32_t checksum(struct span bytes)
{
    return crc32_gzip_refl(0, bytes.data, bytes.size);
}

/* Tells most other sections apart without reading them: a stream ends with its checksum. */
static uint64_t outline_of(const struct section *section)
{
    const struct span stored = section->stored;
    return hash_mix(hash_mix(hash_bytes(span_slice(stored, stored.size - MIN(stored.size, 64), 64)),
                             stored.size),
                    section->size);
}

static struct span read_header(struct cursor *in)
{
    if (!span_equal(cursor_bytes(in, strlen(MAGIC)), span_of_string(MAGIC)))
        cursor_fail(in);
    return cursor_block(in);
}

struct span points_source(struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    return read_header(&in);
}

/* Two runs may have appended the same points. */
static bool read_batch(const struct points_owner *owner, struct cursor *in,
                       restart_point_array *by_section, struct error *error)
{
    const struct elf_file *elf = owner->elf;
    const struct span table = cursor_block(in);
    if (cursor_u32(in) != checksum(table) || in->failed)
        return error_set(error, ERROR_DAMAGED, "it is damaged");
    struct cursor entries = cursor_over(table);
    const uint32_t number = cursor_u32(&entries);
    const uint64_t outline = cursor_u64(&entries);
    const struct digest identity = cursor_digest(&entries);
    CLEANUP(stream_sum_deinit) struct stream_sum sum = cursor_stream_sum(&entries);
    if (entries.failed)
        return error_set(error, ERROR_DAMAGED, "it is damaged");
    struct section *section = number < elf->sections.count ? &elf->sections.items[number] : NULL;
    if (!section || !section->inflater || outline != outline_of(section) ||
        !(digest_equal(identity, elf_identity(elf)) || stream_sum_holds(&sum, owner, section)))
        return error_set(error, ERROR_STALE, "it was made from another file");
    restart_point_array *points = &by_section[number];
    while (cursor_left(&entries) >= ENTRY_SIZE) {
        struct restart_point point = {.offset = cursor_u64(&entries)};
        point.bit = cursor_u64(&entries);
        for (size_t i = 0; i < POINT_SUMS; i++)
            point.sums[i] = cursor_u32(&entries);
        point.window_crc = cursor_u32(&entries);
        point.window = cursor_bytes(in, ZLIB_WINDOW_SIZE).data;
        array_push(points, point);
    }
    return !in->failed || error_set(error, ERROR_DAMAGED, "it is damaged");
}

bool points_read(const struct points_owner *owner, struct span bytes, struct error *error)
{
    struct elf_file *elf = owner->elf;
    struct cursor in = cursor_over(bytes);
    read_header(&in);
    if (in.failed)
        return error_set(error, ERROR_FORMAT, "it is of another format");
    bool is_sound = true;
    AUTO_FREE restart_point_array *by_section =
        allocate_zeroed(elf->sections.count, sizeof *by_section);
    while (is_sound && cursor_left(&in))
        is_sound = read_batch(owner, &in, by_section, error);
    for (size_t i = 0; i < elf->sections.count; i++) {
        struct section *section = &elf->sections.items[i];
        if (is_sound && by_section[i].count)
            inflater_adopt_points(section->inflater, &by_section[i]);
        array_deinit(&by_section[i]);
    }
    return is_sound;
}

static bool can_have_points(const struct elf_file *elf)
{
    if (!elf || !elf->mapping.bytes.size)
        return false;
    array_each (section, &elf->sections)
        if (section->inflater && inflater_has_points(section->inflater))
            return true;
    return false;
}

static bool take_shared(void *context, struct mapped_file *file, struct error *error)
{
    const struct points_owner *owner = context;
    if (!points_read(owner, file->bytes, error))
        return false;
    owner->elf->points_mapping = *file;
    return true;
}

static void load_file(struct binary *binary, struct elf_file *elf,
                      const struct cache_folder *folder)
{
    if (!can_have_points(elf) || elf->points_mapping.bytes.size)
        return;
    struct points_owner owner = {binary, elf, folder};
    elf->has_shared_points =
        folder->reads_shared && shared_find(binary, elf, CACHE_POINTS, take_shared, &owner);
    if (elf->has_shared_points || !folder->path)
        return;
    AUTO_FREE char *path = cache_points_path(folder, elf);
    struct mapped_file file = {0};
    AUTO_ERROR error = {0};
    const bool is_loaded =
        cache_map(path, &file, &error) && points_read(&owner, file.bytes, &error);
    diag_trace(elf->diag, "restart points of %s: %s%s", elf->path,
               is_loaded ? "loaded" : "none usable: ", error.message ?: "");
    if (!is_loaded) {
        file_unmap(&file);
        return;
    }
    utimensat(AT_FDCWD, path, NULL, 0);
    elf->points_mapping = file;
    elf->has_points_file = true;
}

void points_load(struct binary *binary, const struct cache_folder *folder)
{
    load_file(binary, binary_dwarf_file(binary), folder);
    load_file(binary, binary->alt, folder);
}

/* The points of one section that are to be written. */
struct batch {
    struct section *section;
    restart_point_array points;
    struct stream_sum sum;
};
typedef ARRAY(struct batch) batch_array;

static void batches_deinit(batch_array *batches)
{
    array_each (batch, batches) {
        array_deinit(&batch->points);
        stream_sum_deinit(&batch->sum);
    }
    array_deinit(batches);
}

static void write_batch(FILE *stream, const struct batch *batch)
{
    const struct section *section = batch->section;
    AUTO_BUFFER table = {0}, framed = {0};
    buffer_uint(&table, (size_t)(section - section->elf->sections.items), 4);
    buffer_uint(&table, outline_of(section), 8);
    const struct digest identity = elf_identity(section->elf);
    buffer_append(&table, digest_span(&identity));
    buffer_stream_sum(&table, &batch->sum);
    array_each (point, &batch->points) {
        buffer_uint(&table, point->offset, 8);
        buffer_uint(&table, point->bit, 8);
        for (size_t i = 0; i < POINT_SUMS; i++)
            buffer_uint(&table, point->sums[i], 4);
        buffer_uint(&table, point->window_crc, 4);
    }
    buffer_block(&framed, buffer_span(&table));
    buffer_uint(&framed, checksum(buffer_span(&table)), 4);
    fwrite(framed.data, framed.size, 1, stream);
    array_each (point, &batch->points)
        fwrite(point->window, ZLIB_WINDOW_SIZE, 1, stream);
}

static bool write_file(struct cache_target target, struct elf_file *elf, const batch_array *batches,
                       struct error *error)
{
    struct replacement file;
    if (!replacement_begin(&file, target.path, error))
        return false;
    if (target.access)
        replacement_share(&file, target.access);
    AUTO_BUFFER header = {0};
    buffer_string(&header, MAGIC);
    buffer_block(&header, span_of_string(elf_real_path(elf)));
    fwrite(header.data, header.size, 1, file.stream);
    array_each (batch, batches)
        write_batch(file.stream, batch);
    return replacement_finish(&file, false, error);
}

/* In one write, so that what two runs append is not mixed. */
static bool append_to_file(const char *path, const batch_array *batches, struct error *error)
{
    AUTO_FREE char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        memory_failed();
    array_each (batch, batches)
        write_batch(stream, batch);
    if (fclose(stream))
        memory_failed();
    const int descriptor = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno(error, errno);
    const bool is_written = write(descriptor, bytes, size) == (ssize_t)size;
    close(descriptor);
    return is_written || error_set(error, ERROR_SYSTEM, "it could not be extended");
}

/* Lists the points that the file lacks, or all of them. Returns the size of the file with them. */
static uint64_t list_batches(struct elf_file *elf, bool only_new, batch_array *out)
{
    uint64_t size = 0;
    array_each (section, &elf->sections) {
        if (!section->inflater)
            continue;
        restart_point_array all = {0};
        struct batch batch = {.section = section};
        inflater_points(section->inflater, &all);
        array_each (point, &all)
            if (!only_new || !point->is_stored)
                array_push(&batch.points, *point);
        if (batch.points.count)
            array_push(out, batch);
        size += all.count * (ENTRY_SIZE + ZLIB_WINDOW_SIZE);
        array_deinit(&all);
    }
    return size;
}

/* False if the file changed meanwhile. */
static bool sum_batches(const struct binary *binary, const struct elf_file *elf,
                        batch_array *batches)
{
    array_each (batch, batches)
        if (!stream_sum_make(batch->section, &batch->sum))
            return false;
    return !elf_may_have_changed(binary, elf);
}

/* Removes a file that has proved wrong, or that may come from the damage that this run met. */
static void discard_doubtful(struct elf_file *elf, const char *path)
{
    bool is_doubtful = elf->is_damaged;
    array_each (section, &elf->sections)
        is_doubtful |= section->inflater && inflater_take_bad_point(section->inflater);
    if (is_doubtful && elf->has_points_file) {
        diag_trace(elf->diag, "restart points of %s: in doubt, and removed", elf->path);
        remove(path);
        elf->has_points_file = false;
    }
}

static void store_file(const struct points_owner *owner)
{
    struct elf_file *elf = owner->elf;
    const struct cache_folder *folder = owner->folder;
    if (!can_have_points(elf) || elf->has_shared_points)
        return;
    AUTO_FREE char *path = cache_points_path(folder, elf);
    discard_doubtful(elf, path);
    batch_array batches = {0};
    const uint64_t size = list_batches(elf, elf->has_points_file, &batches);
    if (batches.count && !elf->is_damaged && sum_batches(owner->binary, elf, &batches)) {
        cache_folder_create(folder);
        /* The index gains more from the room, and is not to be pushed out by its own points. */
        AUTO_ERROR error = {0};
        bool is_stored = false;
        if (size > folder->size_limit / 2)
            error_set(&error, ERROR_LIMIT, "they would fill half of the cache");
        else if (elf->has_points_file)
            is_stored = append_to_file(path, &batches, &error);
        else
            is_stored = write_file((struct cache_target){.path = path}, elf, &batches, &error);
        diag_trace(elf->diag, "restart points of %s: %s%s", elf->path,
                   is_stored ? "stored" : "not stored: ", error.message ?: "");
        elf->has_points_file = is_stored;
        array_each (batch, &batches)
            inflater_mark_points_stored(batch->section->inflater);
        if (is_stored) {
            cache_folder_count(folder, path);
            cache_folder_trim(folder);
        }
    }
    batches_deinit(&batches);
}

bool points_write(struct binary *binary, struct elf_file *elf, struct cache_target target,
                  struct error *error)
{
    batch_array batches = {0};
    if (can_have_points(elf))
        list_batches(elf, false, &batches);
    const bool is_written = !batches.count || !sum_batches(binary, elf, &batches) ||
                            write_file(target, elf, &batches, error);
    batches_deinit(&batches);
    return is_written;
}

void points_store(struct binary *binary, const struct cache_folder *folder)
{
    struct elf_file *const files[] = {binary->elf, binary->debug, binary->alt};
    for (size_t i = 0; folder->path && i < COUNT_OF(files); i++)
        store_file(&(struct points_owner){binary, files[i], folder});
}
