/* The records and names of a whole binary. One thread inflates, and all take units in turn. */
#include "core/base/parallel.h"
#include "dwarf/info/unit_ranges.h"
#include "index/names/names.h"
#include "index/records/builder.h"

/* One index that is being completed. */
struct work {
    struct index *index;
    struct map owners; /* under the index's lock: from a range's start to its entry and unit */
    u64_array entry_units;
};

/* One pass over the units. */
struct pass {
    struct dwarf *dwarf;
    struct work plain, detailed; /* each may have no index */
    struct name_collector names; /* likewise */
    const struct cancel *cancel;
    pthread_mutex_t lock; /* for `next_offset` */
    uint64_t next_offset;
};

static bool is_stopped(const struct pass *pass)
{
    return is_cancelled(pass->cancel) || index_is_too_large(pass->plain.index) ||
           index_is_too_large(pass->detailed.index);
}

static struct unit *take_unit(struct pass *pass)
{
    struct unit_section *info = &pass->dwarf->main.info;
    const struct binary *binary = pass->dwarf->binary;
    pthread_mutex_lock(&pass->lock);
    struct unit *unit = is_stopped(pass) ? NULL : unit_from(info, pass->next_offset);
    pass->next_offset = unit ? unit->end : info->section->size;
    diag_progress(binary->finder->diag, binary->elf->path, pass->next_offset, info->section->size);
    pthread_mutex_unlock(&pass->lock);
    return unit;
}

/* If several CUs cover the same code and no address table chooses, the first wins, as it does in
 * a look-up. */
static void add_record(struct work *work, const struct unit *unit, const range_array *ranges,
                       struct span record)
{
    struct index *index = work->index;
    pthread_mutex_lock(&index->lock);
    index->completed_size += record.size;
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

/* A pointer to a C++ function without a linkage name, such as a lambda's, is shown with the types
 * of its parameters. */
static void add_type_for_name(struct index *index, struct builder *builder,
                              const struct function_range *function)
{
    struct die die, storage;
    if (language_is_cxx(builder->unit->language) &&
        die_read(builder->unit, function->die_offset, &die) &&
        !die_inherit(&die, AT_LINKAGE_NAME, &storage))
        index_add_function_type(index, builder, builder->entry);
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
    build_record_at(builder, address, NULL, &record, &ranges);
    if (record.size)
        add_record(work, unit, &ranges, buffer_span(&record));
    if (record.size && function && work->index->detail == RECORD_LOCALS)
        add_type_for_name(work->index, builder, function);
    array_deinit(&ranges);
    return end;
}

static void index_functions(struct work *work, struct builder *builder)
{
    const range_array *ranges = unit_ranges(builder->unit->skeleton);
    struct map done = {0};
    if (ranges->count)
        unit_functions_list_all(&builder->functions);
    array_each (range, ranges)
        for (uint64_t at = range->start; at < range->end && !index_is_too_large(work->index);)
            at = index_piece(work, builder, (struct range){at, range->end}, &done);
    map_deinit(&done);
}

static struct builder *builder_for(struct index *index, struct unit *unit)
{
    return index ? builder_create(unit, &index->pool, &index->folding, index->detail) : NULL;
}

/* A partial unit's names are those of the CUs that import it. */
static bool has_own_names(struct unit *unit)
{
    struct die root;
    return die_read_root(unit, &root) && root.tag != DW_TAG_partial_unit;
}

static void index_unit(struct pass *pass, struct unit *unit, struct map *hashes)
{
    const bool has_names = pass->names.index && has_own_names(unit);
    if (!has_names && !unit_ranges(unit)->count)
        return;
    struct builder *plain = builder_for(pass->plain.index, unit);
    struct builder *detailed = builder_for(pass->detailed.index, unit);
    if (plain)
        index_functions(&pass->plain, plain);
    if (plain && detailed) {
        detailed->functions = plain->functions;
        detailed->parents = plain->parents;
        plain->functions = (struct unit_functions){0};
        plain->parents = (struct parents){0};
    }
    if (plain)
        builder_destroy(plain);
    if (detailed)
        index_functions(&pass->detailed, detailed);
    if (has_names && !is_stopped(pass))
        names_collect(&pass->names, unit, hashes, detailed);
    if (detailed) {
        index_define_new(pass->detailed.index, detailed);
        builder_destroy(detailed);
    }
}

static void run_job(void *context, size_t number)
{
    enum { INFLATION_STEP = 8 << 20 };
    struct pass *pass = context;
    struct section *info = pass->dwarf->main.info.section;
    struct map hashes = {0};
    for (uint64_t at = 0; !number && at < info->size && !is_stopped(pass); at += INFLATION_STEP)
        section_advance(info, at + INFLATION_STEP);
    for (struct unit *unit; (unit = take_unit(pass));)
        index_unit(pass, unit, &hashes);
    map_deinit(&hashes);
}

static void finish_work(struct work *work, bool is_whole)
{
    map_deinit(&work->owners);
    array_deinit(&work->entry_units);
    if (!work->index)
        return;
    array_sort_by_key(&work->index->entries);
    work->index->is_complete = is_whole;
}

static void run_pass(struct pass *pass)
{
    pass->lock = pass->names.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    parallel_for(processor_count(), run_job, pass);
    diag_progress(pass->dwarf->binary->finder->diag, NULL, 0, 0);
    finish_work(&pass->plain, !is_stopped(pass));
    finish_work(&pass->detailed, !is_stopped(pass));
    if (pass->names.index)
        names_finish(&pass->names, !is_stopped(pass));
}

void index_complete_both(struct index *index, struct index *detailed)
{
    struct dwarf *dwarf = index_dwarf(detailed ?: index);
    if (!dwarf)
        return;
    array_each (section, &dwarf->main.elf->sections)
        section_expect(section, (struct range){0, UINT64_MAX});
    /* Names are most of a pool. Pages that stay empty cost no memory. */
    if (detailed && dwarf->main.str)
        pool_expect(&detailed->pool, MIN(2 * dwarf->main.str->size, 1 << 30));
    if (index)
        index->pool.is_for_storing = true;
    if (detailed)
        detailed->pool.is_for_storing = true;
    struct pass pass = {dwarf, {.index = index}, {.index = detailed}, .names.index = detailed};
    run_pass(&pass);
    if (is_stopped(&pass))
        return;
    binary_verify(dwarf->binary);
    array_each (file, &dwarf->split_files)
        elf_verify((*file)->elf);
    symbols_address_order(binary_symbols(dwarf->binary));
    symbols_name_table(binary_symbols(dwarf->binary));
}

void index_complete(struct index *index)
{
    const bool is_detailed = index->detail == RECORD_LOCALS;
    index_complete_both(is_detailed ? NULL : index, is_detailed ? index : NULL);
}

void names_search_all(struct index *index, const struct cancel *cancel)
{
    if (names_have_table(index) || is_cancelled(cancel) || !index_dwarf(index))
        return;
    section_expect(index->dwarf->main.info.section, (struct range){0, UINT64_MAX});
    section_expect(index->dwarf->main.str, (struct range){0, UINT64_MAX});
    run_pass(&(struct pass){index->dwarf, .names.index = index, .cancel = cancel});
}
