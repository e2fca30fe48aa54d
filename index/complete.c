/* The records of every function of a binary. One thread inflates, and all take units in turn. */
#include "core/base/parallel.h"
#include "dwarf/info/unit_ranges.h"
#include "index/index.h"
#include "index/records/builder.h"

struct work {
    struct index *index;
    pthread_mutex_t lock; /* for `next_offset` */
    uint64_t next_offset;
    struct map owners; /* under the index's lock: from a range's start to its entry and unit */
    u64_array entry_units;
};

static struct unit *take_unit(struct work *work)
{
    struct unit_section *info = &work->index->dwarf->main.info;
    pthread_mutex_lock(&work->lock);
    struct unit *unit = unit_from(info, work->next_offset);
    work->next_offset = unit ? unit->end : info->section->size;
    diag_progress(work->index->binary->finder->diag, work->index->binary->elf->path,
                  work->next_offset, info->section->size);
    pthread_mutex_unlock(&work->lock);
    return unit;
}

/* If several CUs cover the same code and no address table chooses, the first wins, as it does in
 * a look-up. */
static void add_record(struct work *work, const struct unit *unit, const range_array *ranges,
                       struct span record)
{
    struct index *index = work->index;
    pthread_mutex_lock(&index->lock);
    record.data = arena_copy(&index->records, record.data, record.size);
    array_each (range, ranges) {
        const uint64_t rival = map_get(&work->owners, range->start).number;
        if (!rival) {
            array_push(&index->entries, (struct index_entry){*range, record});
            array_push(&work->entry_units, unit->offset);
            map_put_number(&work->owners, range->start, index->entries.count);
        } else if (unit->offset < work->entry_units.items[rival - 1]) {
            index->entries.items[rival - 1] = (struct index_entry){*range, record};
            work->entry_units.items[rival - 1] = unit->offset;
        }
    }
    pthread_mutex_unlock(&index->lock);
}

/* Returns where the function or gap at the address ends. */
static uint64_t index_piece(struct work *work, struct builder *builder, struct range rest,
                            struct map *done)
{
    struct unit *unit = builder->unit->skeleton;
    const struct function_range *function =
        unit_function_at(&builder->functions, rest.start, &rest);
    const uint64_t end = function ? function->range.end : rest.end;
    const uint64_t address = function ? MAX(function->range.start, rest.start) : rest.start;
    const struct unit *owner = dwarf_unit_at(unit->file->dwarf, address, SEARCH_HINTED_UNITS);
    if ((owner && owner != unit) || (function && map_get(done, function->die_offset).number))
        return end;
    if (function)
        map_put_number(done, function->die_offset, 1);
    AUTO_BUFFER record = {0};
    range_array ranges = {0};
    build_record_at(builder, address, &record, &ranges);
    if (record.size)
        add_record(work, unit, &ranges, buffer_span(&record));
    array_deinit(&ranges);
    return end;
}

static void index_unit(struct work *work, struct unit *unit)
{
    const range_array *ranges = unit_ranges(unit);
    if (!ranges->count)
        return;
    struct index *index = work->index;
    struct builder *builder = builder_create(unit, &index->pool, &index->folding, index->detail);
    struct map done = {0};
    unit_functions_list_all(&builder->functions);
    array_each (range, ranges)
        for (uint64_t at = range->start; at < range->end;)
            at = index_piece(work, builder, (struct range){at, range->end}, &done);
    index_define_new(index, builder);
    map_deinit(&done);
    builder_destroy(builder);
}

static void run_job(void *context, size_t number)
{
    struct work *work = context;
    if (!number)
        section_advance(work->index->dwarf->main.info.section, UINT64_MAX);
    for (struct unit *unit; (unit = take_unit(work));)
        index_unit(work, unit);
}

void index_complete(struct index *index)
{
    struct dwarf *dwarf = index_dwarf(index);
    if (!dwarf)
        return;
    array_each (section, &dwarf->main.elf->sections)
        section_expect(section, (struct range){0, UINT64_MAX});
    struct work work = {index, .lock = PTHREAD_MUTEX_INITIALIZER};
    parallel_for(processor_count(), run_job, &work);
    binary_verify(index->binary);
    array_each (file, &dwarf->split_files)
        elf_verify((*file)->elf);
    diag_progress(index->binary->finder->diag, NULL, 0, 0);
    map_deinit(&work.owners);
    array_deinit(&work.entry_units);
    array_sort_by_key(&index->entries);
    symbols_address_order(binary_symbols(index->binary));
    symbols_name_table(binary_symbols(index->binary));
    index->is_complete = true;
}
