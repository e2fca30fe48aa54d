/* The records and names of a whole binary. */
#include "core/base/parallel.h"
#include "core/elf/eviction.h"
#include "dwarf/info/unit_ranges.h"
#include "index/cache/proof.h"
#include "index/file_units.h"
#include "index/names/names.h"
#include "index/records/builder.h"
#include "index/sweep.h"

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
    file_use_array file_uses;    /* for the plain index */
    const struct cancel *cancel;
    bool may_evict, is_whole;
    struct map *hashes; /* of names, for each worker */
};

static bool is_stopped(const void *context)
{
    const struct pass *pass = context;
    return is_cancelled(pass->cancel) || index_is_too_large(pass->plain.index) ||
           index_is_too_large(pass->detailed.index);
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

/* The making of one unit's records. Each function gets both of its own at once, while its DWARF is
 * in the processor's cache. */
struct unit_work {
    struct pass *pass;
    struct builder *plain, *detailed; /* one may be NULL */
    struct map done;                  /* by the offsets of functions */
    struct packed_lists packed_lists;
    struct buffer record;
    range_array ranges;
};

static bool make_record(struct unit_work *job, struct work *work, struct builder *builder,
                        uint64_t address)
{
    job->record.size = 0;
    build_record_at(builder, address, NULL, &job->record, &job->ranges);
    if (job->record.size)
        add_record(work, builder->unit->skeleton, &job->ranges, buffer_span(&job->record));
    return job->record.size;
}

/* Returns where the function or gap at the address ends. */
static uint64_t index_piece(struct unit_work *job, struct range rest)
{
    struct builder *builder = job->plain ?: job->detailed;
    struct unit *unit = builder->unit->skeleton;
    const struct function_range *function =
        unit_function_at(&builder->functions, rest.start, &rest);
    const uint64_t end = function ? function->range.end : rest.end;
    const uint64_t address = function ? MAX(function->range.start, rest.start) : rest.start;
    if (function && map_get(&job->done, function->die_offset).number)
        return end;
    const struct unit *owner = dwarf_unit_at(unit->file->dwarf, address, SEARCH_HINTED_UNITS);
    if (owner && owner != unit)
        return end;
    if (function)
        map_put_number(&job->done, function->die_offset, 1);
    job->packed_lists.bytes.size = job->packed_lists.items.count = job->packed_lists.next = 0;
    if (job->plain) {
        builders_swap_parents(job->plain, job->detailed);
        make_record(job, &job->pass->plain, job->plain, address);
        builders_swap_parents(job->plain, job->detailed);
    }
    if (job->detailed && make_record(job, &job->pass->detailed, job->detailed, address) && function)
        add_type_for_name(job->pass->detailed.index, job->detailed, function);
    return end;
}

static void index_functions(struct pass *pass, struct builder *plain, struct builder *detailed)
{
    struct unit_work job = {pass, plain, .detailed = detailed};
    struct builder *first = plain ?: detailed;
    const range_array *ranges = unit_ranges(first->unit->skeleton);
    if (ranges->count)
        unit_functions_list_all(&first->functions);
    if (plain && detailed) {
        unit_functions_copy(&plain->functions, &detailed->functions);
        plain->packed_lists = detailed->packed_lists = &job.packed_lists;
    }
    array_each (range, ranges)
        for (uint64_t at = range->start; at < range->end && !is_stopped(pass);)
            at = index_piece(&job, (struct range){at, range->end});
    if (plain && detailed)
        plain->packed_lists = detailed->packed_lists = NULL;
    map_deinit(&job.done);
    buffer_deinit(&job.packed_lists.bytes);
    array_deinit(&job.packed_lists.items);
    buffer_deinit(&job.record);
    array_deinit(&job.ranges);
}

static struct builder *builder_for(struct index *index, struct unit *unit)
{
    return index ? builder_create(unit, &index->pool, &index->folding, index->detail) : NULL;
}

static void index_unit(void *context, struct unit *unit, size_t worker)
{
    struct pass *pass = context;
    if (pass->plain.index)
        file_units_collect(pass->plain.index, unit, &pass->file_uses);
    const bool has_names = pass->names.index && unit_has_own_names(unit);
    if (!has_names && !unit_ranges(unit)->count)
        return;
    struct builder *plain = builder_for(pass->plain.index, unit);
    struct builder *detailed = builder_for(pass->detailed.index, unit);
    if (plain)
        plain->is_for_complete_index = true;
    if (plain && pass->plain.index->has_printer) {
        plain->for_whole_types = builder_create(unit, plain->pool, NULL, RECORD_LOCALS);
        plain->for_whole_types->has_printer = pass->plain.index->has_printer;
    }
    if (plain || detailed)
        index_functions(pass, plain, detailed);
    if (plain && plain->for_whole_types)
        index_define_new(pass->plain.index, plain->for_whole_types);
    if (plain)
        builder_destroy(plain);
    if (has_names && !is_stopped(pass))
        names_collect(&pass->names, unit, &pass->hashes[worker], detailed);
    if (detailed) {
        index_define_new(pass->detailed.index, detailed);
        builder_destroy(detailed);
    }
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

static void finish_part(void *context, size_t number)
{
    struct pass *pass = context;
    if (number) {
        file_units_finish(pass->plain.index, &pass->file_uses, pass->is_whole);
        finish_work(&pass->plain, pass->is_whole);
        finish_work(&pass->detailed, pass->is_whole);
    } else if (pass->names.index) {
        names_finish(&pass->names, pass->is_whole);
    }
}

/* The binary remembers the digest, which storing needs. */
static void digest_dwarf(void *context)
{
    const struct pass *pass = context;
    struct binary *binary = pass->dwarf->binary;
    const struct index *index = pass->detailed.index ?: pass->plain.index;
    proof_of_dwarf(binary, index->sources.folder, binary_dwarf_file(binary), AS_STORED);
}

static void run_pass(struct pass *pass)
{
    const size_t workers = processor_count();
    pass->names.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pass->hashes = allocate_zeroed(workers, sizeof *pass->hashes);
    sweep_units(&(struct sweep){pass->dwarf, index_unit, is_stopped, pass, workers,
                                .reads_code = pass->plain.index || pass->detailed.index,
                                .may_evict = pass->may_evict,
                                .meanwhile = pass->may_evict ? digest_dwarf : NULL});
    for (size_t i = 0; i < workers; i++)
        map_deinit(&pass->hashes[i]);
    free(pass->hashes);
    pass->is_whole = !is_stopped(pass);
    parallel_for(2, finish_part, pass);
}

static void complete(struct index *index, struct index *detailed, bool may_evict)
{
    struct dwarf *dwarf = index_dwarf(detailed ?: index);
    if (!dwarf)
        return;
    array_each (section, &dwarf->main.elf->sections)
        section_expect(section, (struct range){0, UINT64_MAX});
    /* Names are most of a pool. */
    const uint64_t pool_size = MIN(2 * (dwarf->main.str ? dwarf->main.str->size : 0), 1 << 30);
    if (index)
        pool_prepare_for_storing(&index->pool, pool_size);
    if (detailed)
        pool_prepare_for_storing(&detailed->pool, pool_size);
    struct pass pass = {dwarf,
                        {.index = index},
                        {.index = detailed},
                        .names.index = detailed,
                        .may_evict = may_evict};
    run_pass(&pass);
    if (is_stopped(&pass))
        return;
    binary_verify(dwarf->binary);
    array_each (file, &dwarf->split_files)
        elf_verify((*file)->elf);
    /* The strings' pages can then hold the files that are written. */
    if (may_evict && !dwarf->dwo_searches.count)
        section_evict(dwarf->main.str, ALL_ADDRESSES);
    symbols_address_order(binary_symbols(dwarf->binary));
    symbols_name_table(binary_symbols(dwarf->binary));
}

void index_complete_both(struct index *index, struct index *detailed)
{
    complete(index, detailed, true);
}

void index_complete(struct index *index)
{
    const bool is_detailed = index->detail == RECORD_LOCALS;
    complete(is_detailed ? NULL : index, is_detailed ? index : NULL, false);
}

void names_search_all(struct index *index, const struct cancel *cancel)
{
    if (names_have_table(index) || is_cancelled(cancel) || !index_dwarf(index))
        return;
    run_pass(&(struct pass){index->dwarf, .names.index = index, .cancel = cancel});
}
