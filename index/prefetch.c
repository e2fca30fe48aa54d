/* Making many records at once.
 *
 * Inflating a large .debug_info is serial and takes longest, so one thread does nothing else. The
 * others inflate the remaining sections, take the units that can be read at once, and then follow
 * it through the rest. */
#include "core/base/parallel.h"
#include "dwarf/info/unit_ranges.h"
#include "index/index.h"
#include "index/records/builder.h"

enum { LARGE_SECTION = 2 << 20, WORTH_A_THREAD = 64 << 10 };

/* Jobs start in this order. Units that are ready go largest first, so that all threads end
 * together; the others go as they are inflated. */
enum job_kind { INFLATE_INFO, INFLATE_OTHERS, READY_UNIT, AWAITED_UNIT };
enum { KIND_SHIFT = 62 };

struct job {
    uint64_t order;
    uint64_t unit_offset;
    struct index *index;
    u64_array addresses;  /* none for the jobs that inflate as far as `unit_offset` */
    pthread_mutex_t lock; /* for the unit's builder */
};

struct plan {
    ARRAY(struct job) jobs;
    struct map job_of_unit;
    struct job inflation;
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

/* gcc's LTO puts all code in units of this name, ahead of the units that describe its functions. */
static bool refers_far_ahead(struct unit_section *info, uint64_t unit_offset)
{
    struct unit *unit = unit_offset <= LARGE_SECTION ? unit_at(info, unit_offset) : NULL;
    struct die root;
    return unit && die_read_root(unit, &root) &&
           strcmp(die_string(&root, AT_NAME) ?: "", "<artificial>") == 0;
}

static void add_job(struct plan *plan, struct index *index, uint64_t unit_offset)
{
    struct unit_section *info = &index->dwarf->main.info;
    const uint64_t end = unit_section_next_start(info, unit_offset);
    const bool is_ready = !info->section->inflater || end <= section_inflated_size(info->section);
    const uint64_t order =
        is_ready ? order_of(READY_UNIT, ~(end - unit_offset)) : order_of(AWAITED_UNIT, unit_offset);
    array_push(&plan->jobs, (struct job){order, unit_offset, index, .addresses = {0}});
    plan->size += info->section->inflater ? end : end - unit_offset;
    section_expect(info->section, (struct range){unit_offset, end});
    /* Lines are asked for in bulk, and so lead to nearly all of those. */
    const bool needs_all = !is_ready && index->detail == RECORD_LINES && !plan->inflation.index &&
                           refers_far_ahead(info, unit_offset);
    const uint64_t reach = needs_all ? info->section->size : unit_offset;
    if (!is_ready && reach > MAX(plan->inflation.unit_offset, LARGE_SECTION))
        plan->inflation = (struct job){order_of(INFLATE_INFO, 0), reach, .index = index};
}

static void plan_request(struct plan *plan, struct index_request request, size_t request_count)
{
    uint64_t unit_offset;
    if (diag_is_cancelled(request.index->binary->finder->diag) ||
        index_knows(request.index, request.address) || !index_dwarf(request.index))
        return;
    dwarf_expect_look_ups(request.index->dwarf, request_count);
    if (!guess_unit(request.index->dwarf, request.address, &unit_offset))
        return;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)request.index), unit_offset);
    if (!map_get(&plan->job_of_unit, key).number) {
        add_job(plan, request.index, unit_offset);
        map_put_number(&plan->job_of_unit, key, plan->jobs.count);
    }
    struct job *job = &plan->jobs.items[map_get(&plan->job_of_unit, key).number - 1];
    array_push(&job->addresses, request.address);
}

/* Inflates the other sections ahead of need. A CU's data lies about the same fraction of the way
 * into each of them as the CU does into .debug_info. */
static void inflate_alongside(const struct index *index, uint64_t unit_offset,
                              bool only_while_waiting)
{
    const struct dwarf_file *file = &index->dwarf->main;
    struct section *const others[] = {
        file->abbrev, file->rnglists,
        file->ranges, index->detail == RECORD_LOCALS ? NULL : file->line,
        file->str,    file->loclists,
        file->loc};
    const double share = (double)unit_offset / (double)file->info.section->size;
    /* The last two hold location lists, which records of lines do not use. */
    const size_t count = COUNT_OF(others) - (index->detail == RECORD_LINES ? 2 : 0);
    for (size_t i = 0; i < count; i++)
        if (others[i] &&
            (!only_while_waiting || section_inflated_size(file->info.section) < unit_offset))
            section_reach(others[i], (uint64_t)(share * (double)others[i]->size));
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
    if (job->order >> KIND_SHIFT == AWAITED_UNIT && job->unit_offset > LARGE_SECTION)
        inflate_alongside(job->index, job->unit_offset, false);
    if (!section_reach(dwarf->main.info.section, job->unit_offset))
        return;
    struct unit *unit = unit_at(&dwarf->main.info, job->unit_offset);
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
static void prepare_units(struct plan *plan)
{
    struct index *index = plan->inflation.index;
    array_each (job, &plan->jobs) {
        if (plan->is_inflated || dwarf_is_cancelled(index->dwarf))
            return;
        if (job->index != index || !job->addresses.count || pthread_mutex_trylock(&job->lock))
            continue;
        struct unit *unit = unit_at(&index->dwarf->main.info, job->unit_offset);
        struct builder *builder = unit ? index_builder(index, unit) : NULL;
        struct range gap = ALL_ADDRESSES;
        if (builder && unit_function_at(&builder->functions, job->addresses.items[0], &gap))
            line_table_segment(builder_line_table(builder, builder->unit), 0);
        pthread_mutex_unlock(&job->lock);
    }
}

static void run_job(void *context, size_t number)
{
    struct plan *plan = context;
    struct job *job = &plan->jobs.items[number];
    if (job->order >> KIND_SHIFT == INFLATE_INFO) {
        section_reach(job->index->dwarf->main.info.section, job->unit_offset);
        plan->is_inflated = true;
    } else if (job->order >> KIND_SHIFT == INFLATE_OTHERS) {
        inflate_alongside(job->index, job->unit_offset, true);
        if (job->index->detail == RECORD_LINES)
            prepare_units(plan);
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

bool index_prefetch(index_request_array *requests)
{
    struct plan plan = {0};
    array_sort_by_key(requests);
    array_each (request, requests)
        plan_request(&plan, *request, requests->count);
    if (plan.inflation.index) {
        array_push(&plan.jobs, plan.inflation);
        plan.inflation.order = order_of(INFLATE_OTHERS, 0);
        array_push(&plan.jobs, plan.inflation);
    }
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
