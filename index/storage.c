/* An index's records, to and from its cache file. */
#include <fcntl.h>
#include <stdio.h>

#include "core/base/parallel.h"
#include "index/cache/shared.h"
#include "index/index.h"

char *index_path(const struct index *index, const struct cache_folder *folder)
{
    return index->detail == RECORD_LOCALS ? cache_types_path(folder, index->binary)
                                          : cache_path(folder, index->binary);
}

static bool is_sound(void *cache, struct span bytes)
{
    return cache_file_check(cache, bytes);
}

static void lend_sought_names(struct cache_file *cache, struct symbols *symbols)
{
    struct cursor in = cursor_over(cache_file_bytes(cache, PART_SOUGHT_NAMES, 0, UINT64_MAX));
    while (cursor_left(&in) && symbols->sought_count < MOST_SOUGHT_NAMES) {
        struct sought_name sought = {.hash = cursor_u64(&in)};
        sought.number = cursor_u32(&in);
        symbols->sought[symbols->sought_count++] = sought;
    }
}

/* The arrays are large, and a run reads a few entries. So each is checked when it is read. */
void index_lend_symbols(struct index *index)
{
    struct symbols *symbols = binary_symbols(index->binary);
    if (symbols->cache_file || !sources_match_symbols(&index->sources, &index->cache))
        return;
    symbols->is_sound = is_sound;
    symbols->cache_file = &index->cache;
    const struct span *parts = index->cache.parts;
    if (!symbols->by_address.data && parts[PART_SYMBOLS_BY_ADDRESS].size)
        symbols->by_address = parts[PART_SYMBOLS_BY_ADDRESS];
    if (!symbols->by_name.data && parts[PART_SYMBOLS_BY_NAME].size)
        symbols->by_name = parts[PART_SYMBOLS_BY_NAME];
    lend_sought_names(&index->cache, symbols);
}

void index_take_back_symbols(struct index *index)
{
    struct symbols *symbols = &index->binary->symbols;
    if (symbols->cache_file != &index->cache)
        return;
    symbols->by_address = buffer_span(&symbols->made_by_address);
    symbols->by_name = buffer_span(&symbols->made_by_name);
    symbols->sought_count = 0;
    symbols->cache_file = NULL;
}

static bool open_own(struct index *index, const char *path, struct error *error)
{
    if (!path)
        return error_set(error, ERROR_NOT_FOUND, "there is no cache");
    if (!cache_file_open(path, &index->cache, error))
        return false;
    if (sources_match(&index->sources, &index->cache))
        return true;
    cache_file_close(&index->cache);
    return error_set(error, ERROR_STALE, "it was made from other files");
}

static bool take_shared(void *context, struct mapped_file *mapping, struct error *error)
{
    struct index *index = context;
    struct cache_file file = {0};
    struct sources sources = {.binary = index->binary, .folder = index->sources.folder};
    if (!cache_file_adopt(mapping, &file, error))
        return false;
    if (!file.is_complete || !sources_match(&sources, &file)) {
        free(file.checked);
        return error_set(error, ERROR_STALE,
                         file.is_complete ? "it was made from other files" : "it is partial");
    }
    cache_file_close(&index->cache);
    sources_deinit(&index->sources);
    index->sources = sources;
    index->cache = file;
    index->cache.is_shared = true;
    return true;
}

/* A run stores nothing of so little DWARF, and `fastbt index` stores no details alone. */
static bool is_too_small_for_cache(const struct index *plain)
{
    return plain && plain->dwarf && !plain->cache.mapping.bytes.size &&
           !index_has_costly_dwarf(plain);
}

void index_load(struct index *index, const struct cache_folder *folder)
{
    struct binary *binary = index->binary;
    if (!(folder->path || folder->reads_shared) || !binary_dwarf_file(binary) ||
        !binary->elf->mapping.bytes.size)
        return;
    index->sources.folder = folder;
    if (is_too_small_for_cache(index->dwarf_owner))
        return;
    AUTO_FREE char *path = folder->path ? index_path(index, folder) : NULL;
    AUTO_ERROR error = {0};
    bool is_loaded = open_own(index, path, &error);
    if (folder->reads_shared && !index->cache.is_complete &&
        shared_find(binary, binary_dwarf_file(binary),
                    index->detail == RECORD_LOCALS ? CACHE_TYPES : CACHE_INDEX, take_shared, index))
        is_loaded = true;
    diag_trace(binary->finder->diag, "index of %s: %s%s", binary->elf->path,
               is_loaded ? "loaded" : "none usable: ", is_loaded ? "" : error.message);
    if (!is_loaded)
        return;
    if (path && !index->cache.is_shared)
        utimensat(AT_FDCWD, path, NULL, 0);
    pool_extend(&index->pool, &index->cache);
    if (index->detail == RECORD_ARGUMENTS)
        index_lend_symbols(index);
}

static struct index_entry stored_entry(struct cache_file *cache, size_t number, bool with_record)
{
    struct cursor in = cursor_over(
        cache_file_bytes(cache, PART_ENTRIES, number * CACHE_ENTRY_SIZE, CACHE_ENTRY_SIZE));
    struct index_entry entry = {.range.start = cursor_u64(&in)};
    entry.range.end = cursor_u64(&in);
    const uint32_t offset = cursor_u32(&in), size = cursor_u32(&in);
    if (with_record)
        entry.record = cache_file_bytes(cache, PART_RECORDS, offset, size);
    return entry;
}

/* Not checked against the page's checksum, so it may only steer a search. */
static uint64_t unchecked_start(const struct cache_file *cache, size_t number)
{
    return span_element(cache->parts[PART_ENTRIES], number * (CACHE_ENTRY_SIZE / 8), 8);
}

bool index_find_stored(struct index *index, uint64_t address, struct span *record)
{
    struct cache_file *cache = &index->cache;
    size_t low = 0, high = cache->parts[PART_ENTRIES].size / CACHE_ENTRY_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (unchecked_start(cache, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* The search ended between two entries. If both are sound, no other could have misled it. */
    cache_file_bytes(cache, PART_ENTRIES, low * CACHE_ENTRY_SIZE, CACHE_ENTRY_SIZE);
    const bool found = low && address < stored_entry(cache, low - 1, false).range.end;
    *record = found ? stored_entry(cache, low - 1, true).record : (struct span){0};
    return found || cache->is_complete;
}

/* Lists the old entries and the new, and each record once. */
static void lay_out_records(struct index *index, struct buffer *table, span_array *records)
{
    index_entry_array entries = {0};
    for (size_t i = 0; i < index->cache.parts[PART_ENTRIES].size / CACHE_ENTRY_SIZE; i++)
        array_push(&entries, stored_entry(&index->cache, i, true));
    array_each (entry, &index->entries)
        array_push(&entries, *entry);
    array_sort_by_key(&entries);
    struct map offsets = {0};
    uint64_t size = 0;
    array_each (entry, &entries) {
        const uintptr_t key = (uintptr_t)entry->record.data;
        if (entry->record.size && !map_get(&offsets, key).number) {
            map_put_number(&offsets, key, size + 1);
            array_push(records, entry->record);
            size += entry->record.size;
        }
        buffer_uint(table, entry->range.start, 8);
        buffer_uint(table, entry->range.end, 8);
        buffer_uint(table, map_get(&offsets, key).number - 1, 4);
        buffer_uint(table, entry->record.size, 4);
    }
    map_deinit(&offsets);
    array_deinit(&entries);
}

static void lay_out_symbols(struct symbols *symbols, struct buffer *sought_names,
                            span_array parts[PART_COUNT])
{
    /* Damage must not get a new checksum. */
    struct cache_file *cache_file = symbols->cache_file;
    if (cache_file && !(cache_file_check(cache_file, cache_file->parts[PART_SYMBOLS_BY_ADDRESS]) &&
                        cache_file_check(cache_file, cache_file->parts[PART_SYMBOLS_BY_NAME])))
        return;
    if (symbols->address_scans)
        symbols_address_order(symbols);
    array_push(&parts[PART_SYMBOLS_BY_ADDRESS], symbols->by_address);
    array_push(&parts[PART_SYMBOLS_BY_NAME], symbols->by_name);
    for (size_t i = 0; !symbols->by_name.data && i < symbols->sought_count; i++) {
        buffer_uint(sought_names, symbols->sought[i].hash, 8);
        buffer_uint(sought_names, symbols->sought[i].number, 4);
    }
    array_push(&parts[PART_SOUGHT_NAMES], buffer_span(sought_names));
}

bool index_refuse_size(struct error *error)
{
    return error_set(error, ERROR_LIMIT,
                     "it passes the limit of 2 GB of names and types, or 4 GB in all");
}

/* A cache file that is ready to be written. Most of its pieces lie in the index. */
struct image {
    struct cache_stamps stamps;
    span_array parts[PART_COUNT];
    struct buffer table, definitions, sought_names;
};

static void image_deinit(struct image *image)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        array_deinit(&image->parts[i]);
    buffer_deinit(&image->table);
    buffer_deinit(&image->definitions);
    buffer_deinit(&image->sought_names);
}

/* False if it must not be written. A damaged file at `path` is then removed. */
static bool lay_out_image(struct index *index, const char *path, struct elf_file *source,
                          uint64_t size_limit, struct image *out, struct error *error)
{
    if (!sources_stamp(&index->sources, index->dwarf, index->is_complete, &out->stamps))
        return error_set(error, ERROR_STALE, "its files may have changed while they were read");
    span_array *parts = out->parts;
    lay_out_records(index, &out->table, &parts[PART_RECORDS]);
    array_push(&parts[PART_PATH], span_of_string(elf_real_path(source)));
    array_push(&parts[PART_ENTRIES], buffer_span(&out->table));
    array_push(&parts[PART_POOL], cache_file_bytes(&index->cache, PART_POOL, 0, UINT64_MAX));
    array_push(&parts[PART_POOL], buffer_span(&index->pool.added));
    index_write_definitions(index, &out->definitions);
    array_push(&parts[PART_DEFINITIONS], buffer_span(&out->definitions));
    array_push(&parts[PART_NAMES],
               index->names.size ? buffer_span(&index->names)
                                 : cache_file_bytes(&index->cache, PART_NAMES, 0, UINT64_MAX));
    array_push(&parts[PART_LISTING], buffer_span(&index->listing));
    if (index->detail == RECORD_ARGUMENTS)
        lay_out_symbols(binary_symbols(index->binary), &out->sought_names, parts);

    array_push(&parts[PART_DWO_SEARCHES], buffer_span(&index->sources.dwo_searches));

    uint64_t size = 0;
    for (size_t i = 0; i < PART_COUNT; i++)
        array_each (piece, &parts[i])
            size += piece->size;
    if (index->cache.is_damaged) {
        remove(path);
        return error_set(error, ERROR_DAMAGED, "the stored part was damaged");
    }
    if (size > UINT32_MAX || index->pool.stored_size + index->pool.added.size > LARGEST_STORED_POOL)
        return index_refuse_size(error);
    return size <= size_limit ||
           error_set(error, ERROR_LIMIT, "it is larger than the cache's limit");
}

/* An index made from damaged or missing files is not stored: later runs would not warn of them. */
static bool lacks_something(const struct index *index)
{
    const struct binary *binary = index->binary;
    return binary->elf->is_damaged || (binary->debug && binary->debug->is_damaged) ||
           (binary->alt && binary->alt->is_damaged) || dwarf_lacks_split_units(index->dwarf);
}

/* They are small, so their checksums cost little to reach. */
static void verify_dwo_files(const struct dwarf *dwarf)
{
    array_each (file, &dwarf->split_files)
        if (*file != dwarf->package)
            elf_verify((*file)->elf);
}

/* What an earlier run stored may come from the same damage, which it did not read far enough to
 * meet. */
static void remove_partial_index(const struct index *index, const struct cache_folder *folder)
{
    AUTO_FREE char *path = index_path(index, folder);
    struct cache_file file = {0};
    if (cache_file_open(path, &file, NULL) && !file.is_complete)
        remove(path);
    cache_file_close(&file);
}

static bool refuse_faulty_source(struct error *error)
{
    return error_set(error, ERROR_DAMAGED, "its debug information is damaged or incomplete");
}

bool index_share(struct index *index, struct cache_target target, struct error *error)
{
    if (!index->dwarf || lacks_something(index))
        return refuse_faulty_source(error);
    CLEANUP(image_deinit) struct image image = {0};
    return lay_out_image(index, target.path, binary_dwarf_file(index->binary), UINT64_MAX, &image,
                         error) &&
           cache_file_write(target, image.stamps, index->is_complete, image.parts, error);
}

bool index_has_costly_dwarf(const struct index *index)
{
    return index->dwarf && (index->dwarf->split_files.count ||
                            index->dwarf->main.info.section->size >= SMALLEST_WORTH_STORING);
}

/* One index on its way into the user's own cache. */
struct storing {
    struct index *index;
    char *path; /* NULL if there is nothing worth storing */
    struct image image;
    bool has_failed;
    struct error why;
};

static void begin_storing(struct storing *storing, const struct cache_folder *folder)
{
    struct index *index = storing->index;
    index_settle(index);
    const size_t count = index->entries.count + index->definitions.count + index->names.size;
    /* What a complete file leaves out is too rarely wanted to be worth writing it again. */
    const bool has_news =
        index->is_complete || (count > index->stored_count && !index->cache.is_complete);
    if (!folder->path || !index->dwarf || !has_news || !index->binary->elf->mapping.bytes.size ||
        (!index->is_complete && !index_has_costly_dwarf(index)))
        return;
    index->stored_count = count;
    storing->path = index_path(index, folder);
    verify_dwo_files(index->dwarf);
    if (lacks_something(index)) {
        if (index->binary->finder->diag->has_doubt)
            remove_partial_index(index, folder);
        storing->has_failed = !refuse_faulty_source(&storing->why);
        return;
    }
    cache_folder_create(folder);
    storing->has_failed = !lay_out_image(index, storing->path, index->binary->elf,
                                         folder->size_limit, &storing->image, &storing->why);
}

static void write_storing(void *context, size_t number)
{
    struct storing *storing = (struct storing *)context + number;
    if (storing->path && !storing->has_failed)
        storing->has_failed =
            !cache_file_write((struct cache_target){.path = storing->path}, storing->image.stamps,
                              storing->index->is_complete, storing->image.parts, &storing->why);
}

static bool end_storing(struct storing *storing, const struct cache_folder *folder,
                        struct error *error)
{
    if (!storing->path)
        return true;
    const struct binary *binary = storing->index->binary;
    const bool is_stored = !storing->has_failed;
    if (is_stored) {
        cache_folder_count(folder, storing->path);
        cache_folder_trim(folder);
    } else {
        error_copy(error, &storing->why);
    }
    diag_trace(binary->finder->diag, "index of %s: %s%s", binary->elf->path,
               is_stored ? "stored" : "not stored: ", storing->why.message ?: "");
    free(storing->path);
    image_deinit(&storing->image);
    error_clear(&storing->why);
    return is_stored;
}

bool index_store(struct index *index, const struct cache_folder *folder, struct error *error)
{
    struct storing storing = {.index = index};
    begin_storing(&storing, folder);
    write_storing(&storing, 0);
    return end_storing(&storing, folder, error);
}

bool index_store_both(struct index *index, struct index *detailed,
                      const struct cache_folder *folder, struct error *error)
{
    struct storing both[] = {{.index = detailed}, {.index = index}};
    begin_storing(&both[0], folder);
    begin_storing(&both[1], folder);
    /* The kernel lets only one thread at a time write to a file. */
    parallel_for(COUNT_OF(both), write_storing, both);
    /* If the cache cannot hold both, the newer one stays, and backtraces need that one. */
    if (both[1].path && !both[1].has_failed)
        utimensat(AT_FDCWD, both[1].path, NULL, 0);
    const bool has_details = end_storing(&both[0], folder, error);
    return end_storing(&both[1], folder, error) && has_details;
}
