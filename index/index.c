#include "index/index.h"

#include "core/elf/inflater.h"
#include "dwarf/info/unit_ranges.h"
#include "index/cache/points.h"
#include "index/kept_scan.h"
#include "index/names/names.h"
#include "index/records/builder.h"

struct index *index_create(struct binary *binary, enum record_detail detail)
{
    struct index *index = allocate_zeroed(1, sizeof *index);
    *index =
        (struct index){binary, detail, .sources.binary = binary, .lock = PTHREAD_MUTEX_INITIALIZER};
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
    array_deinit(&index->recent);
    arena_deinit(&index->records);
    folding_deinit(&index->folding);
    map_deinit(&index->definitions);
    map_deinit(&index->go_types);
    buffer_deinit(&index->names);
    buffer_deinit(&index->listing);
    names_forget_units(index);
    if (!index->dwarf_owner)
        dwarf_destroy(index->dwarf);
    pool_deinit(&index->pool);
    index_take_back_symbols(index);
    cache_file_close(&index->cache);
    sources_deinit(&index->sources);
    free(index);
}

struct dwarf *index_dwarf(struct index *index)
{
    if (!index->dwarf_sought) {
        index->dwarf_sought = true;
        if (index->points_folder && !index->dwarf_owner)
            points_load(index->binary, index->points_folder);
        index->dwarf =
            index->dwarf_owner ? index_dwarf(index->dwarf_owner) : dwarf_create(index->binary);
        index_lend_scan(index, index->dwarf);
        folding_init(&index->folding, index->dwarf);
    }
    return index->dwarf;
}

static const struct index_entry *nearest(const index_entry_array *entries, uint64_t address)
{
    const size_t below = array_count_up_to(entries, address);
    return below ? &entries->items[below - 1] : NULL;
}

static bool look_up_unlocked(struct index *index, uint64_t address, struct span *record)
{
    const struct index_entry *entry = nearest(&index->entries, address);
    const struct index_entry *recent = nearest(&index->recent, address);
    if (!entry || (recent && recent->range.start >= entry->range.start))
        entry = recent;
    bool found = entry && address < entry->range.end;
    if (found)
        *record = entry->record;
    else
        found = index_find_stored(index, address, record) || index->is_complete;
    return found;
}

static bool look_up(struct index *index, uint64_t address, struct span *record)
{
    pthread_mutex_lock(&index->lock);
    const bool found = look_up_unlocked(index, address, record);
    pthread_mutex_unlock(&index->lock);
    return found;
}

bool index_find_known(struct index *index, uint64_t address, struct record *out)
{
    struct span record = {0};
    look_up_unlocked(index, address, &record);
    return record_open(record, &index->pool, out);
}

bool index_knows(struct index *index, uint64_t address)
{
    struct span record;
    return look_up(index, address, &record);
}

/* Both are sorted. Of entries that start together, the added one goes last. */
static void merge(index_entry_array *into, const index_entry_array *added)
{
    size_t kept = into->count;
    array_each (entry, added)
        array_push(into, *entry);
    for (size_t left = added->count; left--;) {
        const struct index_entry *entry = &added->items[left];
        const size_t place = count_up_to(into->items, kept, sizeof *entry, entry->range.start);
        memmove(&into->items[place + left + 1], &into->items[place],
                (kept - place) * sizeof *entry);
        into->items[place + left] = *entry;
        kept = place;
    }
}

void index_settle(struct index *index)
{
    merge(&index->entries, &index->recent);
    index->recent.count = 0;
}

/* A narrow record's entry would hide the rest of a range that is added around it. */
static void widen(index_entry_array *entries, struct range range, struct span record)
{
    for (size_t i = array_count_up_to(entries, range.start);
         i < entries->count && entries->items[i].range.start < range.end; i++) {
        struct index_entry *entry = &entries->items[i];
        if (entry->record.size && entry->range.end == entry->range.start + 1)
            *entry = (struct index_entry){{entry->range.start, range.end}, record};
    }
}

static void add_entries(struct index *index, const range_array *ranges, struct span record)
{
    index_entry_array added = {0};
    pthread_mutex_lock(&index->lock);
    record.data = arena_copy(&index->records, record.data, record.size);
    array_each (range, ranges) {
        if (index->may_be_narrow && record.size) {
            widen(&index->entries, *range, record);
            widen(&index->recent, *range, record);
        }
        array_push(&added, (struct index_entry){*range, record});
    }
    merge(&index->recent, &added);
    if (index->recent.count * index->recent.count > index->entries.count)
        index_settle(index);
    pthread_mutex_unlock(&index->lock);
    array_deinit(&added);
}

static struct builder *existing_builder(struct index *index, const struct unit *unit)
{
    pthread_mutex_lock(&index->lock);
    struct builder *builder = map_get(&index->builders, unit->offset).pointer;
    pthread_mutex_unlock(&index->lock);
    return builder;
}

struct builder *index_builder(struct index *index, struct unit *unit)
{
    struct builder *builder = existing_builder(index, unit);
    if (builder)
        return builder;
    builder = builder_create(unit, &index->pool, &index->folding, index->detail);
    builder->in_llvm_terms = index->in_llvm_terms;
    struct builder *owners_builder =
        index->dwarf_owner ? existing_builder(index->dwarf_owner, unit) : NULL;
    if (owners_builder)
        unit_functions_copy(&owners_builder->functions, &builder->functions);
    builders_swap_parents(owners_builder, builder);
    pthread_mutex_lock(&index->lock);
    map_put_pointer(&index->builders, unit->offset, builder);
    pthread_mutex_unlock(&index->lock);
    return builder;
}

/* Without restart points, a later run that wants the rest of a function would have to inflate all
 * that lies before its unit again. */
static bool prefers_narrow(const struct index *index)
{
    const struct section *info = index->dwarf->main.info.section;
    return index->may_be_narrow && (index->detail == RECORD_LINES || !info->inflater ||
                                    inflater_has_points(info->inflater));
}

void index_build(struct index *index, struct unit *unit, uint64_t address, const u64_array *wanted)
{
    AUTO_BUFFER record = {0};
    range_array ranges = {0};
    if (unit)
        build_record_at(index_builder(index, unit), address, prefers_narrow(index) ? wanted : NULL,
                        &record, &ranges);
    else
        array_push(&ranges, (struct range){address, address + 1});
    add_entries(index, &ranges, buffer_span(&record));
    array_deinit(&ranges);
}

/* Even one record lies in several sections, which other processors can inflate meanwhile. */
static bool prefetch_one(struct index *index, uint64_t address, struct span *record)
{
    struct index_request request = {address, index};
    return index->dwarf->main.info.section->inflater &&
           index_prefetch(&(index_request_array){&request, 1, 1}) &&
           look_up(index, address, record);
}

bool index_find(struct index *index, uint64_t address, struct record *out)
{
    struct span record = {0};
    if (!look_up(index, address, &record) && !binary_plt_at(index->binary, address) &&
        !diag_is_cancelled(index->binary->finder->diag) && index_dwarf(index) &&
        !prefetch_one(index, address, &record)) {
        struct unit *unit = dwarf_unit_at(index->dwarf, address, SEARCH_UNTIL_CANCELLED);
        if (dwarf_is_cancelled(index->dwarf))
            return false;
        index_build(index, unit, address, &(u64_array){&address, 1, 1});
        look_up(index, address, &record);
    }
    return record_open(record, &index->pool, out);
}
