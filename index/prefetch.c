/* Making many records at once.
 *
 * Compressed sections are inflated first, the longest work first. .debug_info is entered at each
 * group of wanted units; the other sections can only be read from their starts, a thread each.
 * Where .debug_info cannot be entered either, one thread inflates it, and the others follow it
 * through the units. */
#include "core/base/parallel.h"
#include "core/elf/inflater.h"
#include "dwarf/info/unit_ranges.h"
#include "index/index.h"
#include "index/names/hints.h"
#include "index/records/builder.h"

enum {
    WORTH_A_THREAD = 64 << 10,
    LARGE_SECTION = 2 << 20,
    /* An assembler's unit is smaller, and has no location lists. */
    SMALLEST_WITH_LOCATIONS = 1 << 10,
    /* Units this close share an entry, up to a size that leaves work for every processor. */
    GROUP_GAP = 4 << 20,
    LARGEST_GROUP = 24 << 20,
};

/* Jobs start in this order. An entry is proved with abbreviations and ranges, so those sections
 * come before it. Units that are ready go largest first, so that all threads end together; the
 * others go as they are inflated. */
enum job_kind {
    INFLATE_ALL_INFO,
    INFLATE_EARLY,
    INFLATE,
    INFLATE_LATE,
    INFLATE_LINES,
    PREPARE_UNITS,
    READY_UNIT,
    AWAITED_UNIT,
};
enum { KIND_SHIFT = 61 };

struct job {
    uint64_t order;
    struct index *index;
    struct section *section;
    struct range range;   /* the unit, or what is to be inflated */
    u64_array addresses;  /* of a unit */
    pthread_mutex_t lock; /* for a unit's builder */
};

struct plan {
    ARRAY(struct job) jobs;
    struct map job_of_unit;
    uint64_t size; /* of what must be read */
    _Atomic bool is_inflated;
};

static bool guess_unit(struct dwarf *dwarf, uint64_t address, uint64_t *out)
{
    u64_array offsets = {0};
    dwarf_hinted_offsets(dwarf, address, &offsets);
    const struct unit *unit =
        dwarf->hinted.count ? NULL : dwarf_unit_at(dwarf, address, SEARCH_UNTIL_CANCELLED);
    const bool found = offsets.count || unit;
    *out = offsets.count ? offsets.items[0] : unit ? unit->offset : 0;
    array_deinit(&offsets);
    return found;
}

static uint64_t order_of(enum job_kind kind, uint64_t rank)
{
    return (uint64_t)kind << KIND_SHIFT | (rank & ((UINT64_C(1) << KIND_SHIFT) - 1));
}

/* gcc's LTO puts all code ahead of the units that describe its functions. */
static bool refers_far_ahead(struct unit_section *info, uint64_t unit_offset)
{
    struct unit *unit = unit_offset <= LARGE_SECTION ? unit_at(info, unit_offset) : NULL;
    return unit && unit_is_made_by_lto(unit);
}

static void add_job(struct plan *plan, struct index *index, uint64_t unit_offset)
{
    struct unit_section *info = &index->dwarf->main.info;
    const struct range unit = {
        MIN(unit_offset, info->section->size),
        MIN(unit_section_next_start(info, unit_offset), info->section->size)};
    array_push(&plan->jobs, (struct job){order_of(READY_UNIT, ~(unit.end - unit.start)), index,
                                         info->section, .range = unit});
    plan->size += info->section->inflater ? unit.end : unit.end - unit.start;
    section_expect(info->section, unit);
}

static void plan_address(struct plan *plan, struct index *index, uint64_t address)
{
    uint64_t unit_offset;
    if (dwarf_is_cancelled(index->dwarf) || !guess_unit(index->dwarf, address, &unit_offset))
        return;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)index), unit_offset);
    if (!map_get(&plan->job_of_unit, key).number) {
        add_job(plan, index, unit_offset);
        map_put_number(&plan->job_of_unit, key, plan->jobs.count);
    }
    struct job *job = &plan->jobs.items[map_get(&plan->job_of_unit, key).number - 1];
    array_push(&job->addresses, address);
}

/* The time that inflating takes follows the compressed size. */
static void add_inflation(struct plan *plan, enum job_kind kind, struct section *section,
                          struct range range, uint64_t distance)
{
    const double share = (double)distance / (double)section->size;
    const uint64_t cost = (uint64_t)(MIN(share, 1) * (double)section->stored.size);
    array_push(&plan->jobs,
               (struct job){order_of(kind, ~cost), .section = section, .range = range});
}

/* Once the units are inflated, they tell which line tables to keep, and those need not be inflated
 * twice. So the lines come last, if the strings can keep another processor busy meanwhile. */
static void defer_lines(struct plan *plan, struct index *index)
{
    const struct dwarf_file *file = &index->dwarf->main;
    struct job *lines = NULL, *strings = NULL;
    array_each (job, &plan->jobs) {
        lines = job->section && job->section == file->line ? job : lines;
        strings = job->section && job->section == file->str ? job : strings;
    }
    if (!lines || !strings || file->str->stored.size < file->line->stored.size / 2)
        return;
    strings->order = order_of(INFLATE_LATE, strings->order);
    lines->order = order_of(INFLATE_LINES, lines->order);
    lines->index = index;
}

/* A CU's data lies about the same fraction of the way into each of the other sections as the CU
 * does into .debug_info. */
static void plan_share(struct plan *plan, enum job_kind kind, struct section *section, double share)
{
    const uint64_t offset = section ? (uint64_t)(MIN(share, 1) * (double)section->size) : 0;
    const uint64_t distance = section_distance(section, offset);
    if (section && distance)
        add_inflation(plan, kind, section, (struct range){offset, offset}, distance);
}

static void plan_other_sections(struct plan *plan, const struct index *index, uint64_t reach,
                                uint64_t reach_of_locations)
{
    enum { FOR_ENTRIES = 4 };
    const struct dwarf_file *file = &index->dwarf->main;
    struct section *const line = index->detail == RECORD_LOCALS ? NULL : file->line;
    struct section *const others[] = {file->abbrev, file->rnglists, file->ranges,     file->addr,
                                      line,         file->str,      file->str_offsets};
    const double size = (double)file->info.section->size;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        plan_share(plan, i < FOR_ENTRIES ? INFLATE_EARLY : INFLATE, others[i],
                   (double)reach / size);
    if (index->detail == RECORD_LINES)
        return;
    plan_share(plan, INFLATE, file->loclists, (double)reach_of_locations / size);
    plan_share(plan, INFLATE, file->loc, (double)reach_of_locations / size);
}

/* Any unit may refer to any part of a dwz file. One that is large beside the way to our units is
 * mostly other binaries', and is inflated only as far as it turns out to be needed. */
static void plan_dwz_file(struct plan *plan, const struct dwarf_file *file, uint64_t reach)
{
    struct section *const sections[] = {file->str, file->info.section};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const uint64_t size = sections[i] ? sections[i]->size : 0;
        const uint64_t distance = size ? section_distance(sections[i], size - 1) : 0;
        if (distance && size <= reach / 4)
            add_inflation(plan, INFLATE, sections[i], (struct range){size, size}, distance);
    }
}

static void plan_entries(struct plan *plan, const struct dwarf *dwarf, const range_array *units)
{
    /* dwz puts the partial units, to which the others refer, before all that the table lists. */
    struct section *info = dwarf->main.info.section;
    uint64_t first = units->items[0].start;
    array_each (listed, &dwarf->hinted)
        first = MIN(first, listed->unit_offset);
    if (first > LARGE_SECTION) {
        section_expect(info, (struct range){0, first});
        add_inflation(plan, INFLATE_EARLY, info, (struct range){first, first}, first);
    }

    struct range group = units->items[0];
    array_each (unit, units) {
        if (unit->start > group.end + GROUP_GAP || unit->start > group.start + LARGEST_GROUP) {
            add_inflation(plan, INFLATE, info, group, group.end - group.start + GROUP_GAP);
            group.start = unit->start;
        }
        group.end = unit->end;
    }
    add_inflation(plan, INFLATE, info, group, group.end - group.start + GROUP_GAP);
}

/* Those that dwz or LTO made refer to others. */
static bool units_stand_alone(struct dwarf *dwarf)
{
    struct unit *first = unit_at(&dwarf->main.info, 0);
    return !dwarf->alt.elf && first && first->type != DW_UT_partial && !unit_is_made_by_lto(first);
}

static void plan_one_pass(struct plan *plan, struct index *index, uint64_t reach)
{
    struct section *info = index->dwarf->main.info.section;
    if (index->detail == RECORD_ARGUMENTS && units_stand_alone(index->dwarf))
        inflater_expect_little_else(info->inflater);
    array_each (job, &plan->jobs)
        if (job->index == index && section_distance(info, job->range.end - 1))
            job->order = order_of(AWAITED_UNIT, job->range.start);
    add_inflation(plan, INFLATE_ALL_INFO, info, (struct range){reach, reach}, reach);
    if (index->detail == RECORD_LINES)
        array_push(&plan->jobs, (struct job){order_of(PREPARE_UNITS, 0), .index = index});
}

static void plan_inflation(struct plan *plan, struct index *index)
{
    struct unit_section *info = &index->dwarf->main.info;
    range_array units = {0}; /* that no run has inflated */
    uint64_t reach = 0, reach_of_locations = 0;
    array_each (job, &plan->jobs) {
        if (job->index != index || job->range.start >= job->range.end)
            continue;
        reach = MAX(reach, job->range.start);
        if (job->range.end - job->range.start >= SMALLEST_WITH_LOCATIONS)
            reach_of_locations = MAX(reach_of_locations, job->range.start);
        if (section_distance(info->section, job->range.end - 1))
            array_push(&units, job->range);
    }
    array_sort_by_key(&units);
    /* Lines are asked for in bulk, and so lead to nearly all of the units ahead. */
    const bool needs_all = units.count && index->detail == RECORD_LINES &&
                           refers_far_ahead(info, units.items[0].start);
    if (needs_all)
        reach = info->section->size;
    if (reach > LARGE_SECTION) {
        const bool enters =
            !needs_all && index->dwarf->hinted.count && inflater_may_enter(info->section->inflater);
        if (units.count && enters)
            plan_entries(plan, index->dwarf, &units);
        else if (units.count)
            plan_one_pass(plan, index, reach);
        plan_other_sections(plan, index, reach, reach_of_locations);
        plan_dwz_file(plan, &index->dwarf->alt, reach);
        if (units.count && enters)
            defer_lines(plan, index);
    }
    array_deinit(&units);
}

/* A page fault maps many neighbouring pages too. Dropping those of a unit that is done with keeps
 * the resident size low. */
static void drop_pages(const struct unit *unit)
{
    section_drop_pages(unit->home->section, unit->offset, unit->end - unit->offset);
}

static void build_records(const struct job *job)
{
    struct dwarf *dwarf = job->index->dwarf;
    /* Making a record cannot be cancelled, so the long way to its bytes comes first. */
    if (!section_reach(job->section, job->range.start))
        return;
    struct unit *unit = unit_at(&dwarf->main.info, job->range.start);
    if (!unit)
        return;
    /* Where the hint is wrong, the look-up itself will search. */
    array_each (address, &job->addresses)
        if (!dwarf_is_cancelled(dwarf) && sorted_ranges_find(unit_ranges(unit), *address) &&
            !index_knows(job->index, *address))
            index_build(job->index, unit, *address, &job->addresses);
    drop_pages(unit);
}

/* A unit that LTO made refers to others far ahead, so its records must wait for those. Its
 * functions and its line table need only the unit itself, and are read meanwhile. */
static void prepare_units(struct plan *plan, struct index *index)
{
    array_each (job, &plan->jobs) {
        if (plan->is_inflated || dwarf_is_cancelled(index->dwarf))
            return;
        if (job->index != index || !job->addresses.count || pthread_mutex_trylock(&job->lock))
            continue;
        struct unit *unit = unit_at(&index->dwarf->main.info, job->range.start);
        struct builder *builder = unit ? index_builder(index, unit) : NULL;
        struct range gap = ALL_ADDRESSES;
        if (builder && unit_function_at(&builder->functions, job->addresses.items[0], &gap))
            line_table_segment(builder_line_table(builder, builder->unit), 0);
        pthread_mutex_unlock(&job->lock);
    }
}

/* In steps too short for an entry, so that the units on the way are kept. */
static void inflate_range(struct section *section, struct range range)
{
    enum { STEP = 1 << 20 };
    for (uint64_t at = range.start; section_reach(section, at) && at + 1 < range.end;)
        at = MIN(at + STEP, range.end - 1);
}

/* Goes through the line tables of the units that are inflated by now, and keeps them. */
static void inflate_line_tables(const struct plan *plan, const struct index *index)
{
    struct dwarf_file *file = &index->dwarf->main;
    u64_array offsets = {0};
    array_each (job, &plan->jobs) {
        if (job->index != index || !job->addresses.count ||
            section_distance(job->section, job->range.start))
            continue;
        const struct unit *unit = unit_at(&file->info, job->range.start);
        if (unit && unit->has_lines)
            array_push(&offsets, unit->line_offset);
    }
    array_sort_by_key(&offsets);
    array_each (offset, &offsets) {
        section_expect(file->line, (struct range){*offset, saturating_add(*offset, 1)});
        if (!section_reach(file->line, *offset))
            break;
        uint8_t offset_size;
        line_table_body(file->line, *offset, &offset_size);
    }
    array_deinit(&offsets);
}

static void run_job(void *context, size_t number)
{
    struct plan *plan = context;
    struct job *job = &plan->jobs.items[number];
    const enum job_kind kind = job->order >> KIND_SHIFT;
    if (kind < PREPARE_UNITS) {
        if (kind == INFLATE_LINES)
            inflate_line_tables(plan, job->index);
        inflate_range(job->section, job->range);
        if (kind == INFLATE_ALL_INFO)
            plan->is_inflated = true;
    } else if (kind == PREPARE_UNITS) {
        prepare_units(plan, job->index);
    } else {
        pthread_mutex_lock(&job->lock);
        build_records(job);
        pthread_mutex_unlock(&job->lock);
    }
}

void index_inflate_towards(struct index *index, uint64_t address, const _Atomic bool *stop)
{
    enum { STEP = 64 << 10 };
    struct section *info = index->dwarf->main.info.section;
    u64_array offsets = {0};
    dwarf_hinted_offsets(index->dwarf, address, &offsets);
    for (uint64_t at = 0; offsets.count && at < MIN(offsets.items[0], info->size) && !*stop;
         at += STEP)
        if (!section_reach(info, at))
            break;
    array_deinit(&offsets);
}

static void plan_index(struct plan *plan, struct index *index, const u64_array *addresses)
{
    if (diag_is_cancelled(index->binary->finder->diag) || !index_dwarf(index))
        return;
    dwarf_expect_look_ups(index->dwarf, addresses);
    array_each (address, addresses)
        plan_address(plan, index, *address);
    if (index->dwarf->main.info.section->inflater)
        plan_inflation(plan, index);
}

static void plan_requests(struct plan *plan, index_request_array *requests)
{
    struct batch {
        struct index *index;
        u64_array addresses;
    };
    ARRAY(struct batch) batches = {0};
    struct map batch_of_index = {0};
    array_sort_by_key(requests);
    array_each (request, requests) {
        const uint64_t key = (uintptr_t)request->index;
        if (index_knows(request->index, request->address))
            continue;
        if (!map_get(&batch_of_index, key).number) {
            array_push(&batches, (struct batch){request->index, {0}});
            map_put_number(&batch_of_index, key, batches.count);
        }
        struct batch *batch = &batches.items[map_get(&batch_of_index, key).number - 1];
        array_push(&batch->addresses, request->address);
    }
    array_each (batch, &batches) {
        plan_index(plan, batch->index, &batch->addresses);
        array_deinit(&batch->addresses);
    }
    array_deinit(&batches);
    map_deinit(&batch_of_index);
}

bool index_prefetch(index_request_array *requests)
{
    struct plan plan = {0};
    plan_requests(&plan, requests);
    array_sort_by_key(&plan.jobs);
    if (plan.size >= WORTH_A_THREAD)
        parallel_for(plan.jobs.count, run_job, &plan);
    else
        for (size_t i = 0; i < plan.jobs.count; i++)
            run_job(&plan, i);
    array_each (job, &plan.jobs)
        array_deinit(&job->addresses);
    const bool made_any = plan.jobs.count;
    array_deinit(&plan.jobs);
    map_deinit(&plan.job_of_unit);
    return made_any;
}

void index_prefetch_addresses(struct index *index, const u64_array *addresses)
{
    index_request_array requests = {0};
    array_each (address, addresses)
        array_push(&requests, (struct index_request){*address, index});
    index_prefetch(&requests);
    array_deinit(&requests);
}
