#include "index/index.h"

#include "dwarf/info/unit_ranges.h"
#include "index/records/builder.h"

struct index *index_create(struct binary *binary, enum record_detail detail)
{
    struct index *index = allocate_zeroed(1, sizeof *index);
    *index = (struct index){binary, detail, .lock = PTHREAD_MUTEX_INITIALIZER};
    pool_init(&index->pool);
    return index;
}

static void destroy_builder(void *builder)
{
    builder_destroy(builder);
}

void index_destroy(struct index *index)
{
    map_destroy_values(&index->builders, destroy_builder);
    array_deinit(&index->entries);
    arena_deinit(&index->records);
    folding_deinit(&index->folding);
    dwarf_destroy(index->dwarf);
    pool_deinit(&index->pool);
    cache_file_close(&index->cache);
    free(index);
}

struct dwarf *index_dwarf(struct index *index)
{
    if (!index->dwarf_sought) {
        index->dwarf_sought = true;
        index->dwarf = dwarf_create(index->binary);
        folding_init(&index->folding, index->dwarf);
    }
    return index->dwarf;
}

static bool look_up(struct index *index, uint64_t address, struct span *record)
{
    pthread_mutex_lock(&index->lock);
    const size_t below = array_count_up_to(&index->entries, address);
    bool found = below && address < index->entries.items[below - 1].range.end;
    if (found)
        *record = index->entries.items[below - 1].record;
    else
        found = index_find_stored(index, address, record) || index->is_complete;
    pthread_mutex_unlock(&index->lock);
    return found;
}

bool index_knows(struct index *index, uint64_t address)
{
    struct span record;
    return look_up(index, address, &record);
}

static void add_entries(struct index *index, const range_array *ranges, struct span record)
{
    pthread_mutex_lock(&index->lock);
    record.data = arena_copy(&index->records, record.data, record.size);
    array_each (range, ranges) {
        const size_t place = array_count_up_to(&index->entries, range->start);
        array_push(&index->entries, (struct index_entry){0});
        struct index_entry *entry = &index->entries.items[place];
        memmove(entry + 1, entry, (index->entries.count - 1 - place) * sizeof *entry);
        *entry = (struct index_entry){*range, record};
    }
    pthread_mutex_unlock(&index->lock);
}

static struct builder *builder_for(struct index *index, struct unit *unit)
{
    pthread_mutex_lock(&index->lock);
    struct builder *builder = map_get(&index->builders, unit->offset).pointer;
    pthread_mutex_unlock(&index->lock);
    if (builder)
        return builder;
    builder = builder_create(unit, &index->pool, &index->folding, index->detail);
    pthread_mutex_lock(&index->lock);
    map_put_pointer(&index->builders, unit->offset, builder);
    pthread_mutex_unlock(&index->lock);
    return builder;
}

void index_build(struct index *index, struct unit *unit, uint64_t address)
{
    AUTO_BUFFER record = {0};
    range_array ranges = {0};
    if (unit)
        build_record_at(builder_for(index, unit), address, &record, &ranges);
    else
        array_push(&ranges, (struct range){address, address + 1});
    add_entries(index, &ranges, buffer_span(&record));
    array_deinit(&ranges);
}

bool index_find(struct index *index, uint64_t address, struct record *out)
{
    struct span record = {0};
    if (!look_up(index, address, &record) && !binary_plt_at(index->binary, address) &&
        index_dwarf(index)) {
        index_build(index, dwarf_unit_at(index->dwarf, address, SEARCH_ALL_UNITS), address);
        look_up(index, address, &record);
    }
    return record_open(record, &index->pool, out);
}
