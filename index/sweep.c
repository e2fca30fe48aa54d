#include "index/sweep.h"

#include <stdatomic.h>

#include "core/base/parallel.h"
#include "core/elf/eviction.h"
#include "dwarf/info/unit_ranges.h"

enum {
    LEAST_ROUND_SIZE = 1 << 20,
    ROUND_SIZE_PER_WORKER = 12 << 20,
    LEAST_ROUNDS = 4,
    LEAST_UNITS_PER_WORKER = 4,
    MOST_COMPANIONS = 6,
    /* Inflating is about a tenth of the work, so one thread keeps up with this many. */
    MOST_WORKERS_FOR_ONE_STREAM = 6,
    INFLATION_STEP = 1 << 20, /* between looks at whether to stop */
};

/* A section that the units refer to. */
struct companion {
    struct section *section;
    bool is_in_order; /* linkers lay its parts out as they do the units */
    uint64_t inflated_end, evicted_end;
};

struct round {
    unit_array units;
    uint64_t end;
};

struct state {
    const struct sweep *sweep;
    struct unit_section *info;
    uint64_t round_size, inflated_end, evicted_end;
    struct companion companions[MOST_COMPANIONS];
    size_t companion_count;
    struct round current, next;
    _Atomic size_t next_job, finished_jobs;
    _Atomic bool may_inflate_ahead; /* the next round is prepared, and no worker does so */
    pthread_mutex_t progress_lock;
    uint64_t visited_size;
};

static bool is_stopped(const struct state *state)
{
    return state->sweep->is_stopped(state->sweep->context);
}

static void inflate_up_to(const struct state *state, struct section *section, uint64_t *reached,
                          uint64_t end)
{
    for (; *reached < MIN(end, section->size) && !is_stopped(state); *reached += INFLATION_STEP)
        section_bytes(section, *reached, INFLATION_STEP);
}

/* About where a companion has what the units before an offset refer to. */
static uint64_t matching_offset(const struct state *state, const struct companion *companion,
                                uint64_t offset)
{
    const uint64_t size = state->info->section->size;
    return offset >= size
               ? companion->section->size
               : (uint64_t)((double)offset / (double)size * (double)companion->section->size);
}

/* Large units go first, so that all workers end a round together. */
static void order_units(const struct state *state, unit_array *units)
{
    struct ranked {
        uint64_t rank;
        struct unit *unit;
    };
    ARRAY(struct ranked) all = {0};
    array_each (unit, units) {
        const uint64_t size = (*unit)->end - (*unit)->offset;
        const bool is_large = size > state->round_size / state->sweep->worker_count / 32;
        array_push(&all, (struct ranked){is_large ? ~size : UINT64_MAX, *unit});
    }
    array_sort_by_key(&all);
    units->count = 0;
    array_each (ranked, &all)
        array_push(units, ranked->unit);
    array_deinit(&all);
}

/* The other workers need enough to do while one has the largest unit. Nor is a small rest left
 * for a round of its own. */
static uint64_t wanted_size(const struct state *state, uint64_t start, uint64_t largest)
{
    const uint64_t usual = state->round_size, rest = state->info->section->size - start;
    const uint64_t balanced = MIN(MAX(usual, 2 * largest * state->sweep->worker_count), 2 * usual);
    return rest < balanced + usual / 2 ? rest : balanced;
}

static void prepare_next_round(struct state *state)
{
    struct round *next = &state->next;
    const uint64_t start = state->current.end, size = state->info->section->size;
    const size_t least_count = LEAST_UNITS_PER_WORKER * state->sweep->worker_count;
    next->units.count = 0;
    next->end = start;
    inflate_up_to(state, state->info->section, &state->inflated_end, start + state->round_size);
    for (uint64_t largest = 0; next->end < size && !is_stopped(state) &&
                               (next->end - start < wanted_size(state, start, largest) ||
                                next->units.count < least_count);) {
        struct unit *unit = unit_from(state->info, next->end);
        largest = MAX(largest, unit ? unit->end - unit->offset : 0);
        next->end = unit ? unit->end : size;
        if (unit)
            array_push(&next->units, unit);
    }
    inflate_up_to(state, state->info->section, &state->inflated_end, next->end);
    order_units(state, &next->units);
    state->may_inflate_ahead = true;
}

static void prepare_companion(const struct state *state, struct companion *companion)
{
    inflate_up_to(state, companion->section, &companion->inflated_end,
                  companion->is_in_order
                      ? matching_offset(state, companion, state->current.end + state->round_size)
                      : UINT64_MAX);
}

static void visit(struct state *state, struct unit *unit, size_t worker)
{
    const struct binary *binary = state->sweep->dwarf->binary;
    pthread_mutex_lock(&state->progress_lock);
    state->visited_size += unit->end - unit->offset;
    diag_progress(binary->finder->diag, binary->elf->path, state->visited_size,
                  state->info->section->size);
    pthread_mutex_unlock(&state->progress_lock);
    state->sweep->visit(state->sweep->context, unit, worker);
}

/* A worker that would wait for the round's last units does some of the next round's inflating. */
static void inflate_ahead(struct state *state, size_t job_count)
{
    struct section *info = state->info->section;
    if (!atomic_exchange(&state->may_inflate_ahead, false))
        return;
    const uint64_t end = MIN(state->next.end + state->round_size, info->size);
    while (state->finished_jobs < job_count && state->inflated_end < end && !is_stopped(state))
        inflate_up_to(state, info, &state->inflated_end, state->inflated_end + 1);
}

/* The jobs that prepare the next round go first, since each is serial. The first round has no
 * units. */
static void work(void *context, size_t worker)
{
    struct state *state = context;
    const size_t first_unit = 1 + state->companion_count;
    const size_t job_count = first_unit + MAX(state->current.units.count, 1);
    for (size_t job; (job = state->next_job++) < job_count; state->finished_jobs++) {
        if (!job)
            prepare_next_round(state);
        else if (job < first_unit)
            prepare_companion(state, &state->companions[job - 1]);
        else if (state->current.units.count && !is_stopped(state))
            visit(state, state->current.units.items[job - first_unit], worker);
        else if (!state->current.units.count && state->sweep->meanwhile)
            state->sweep->meanwhile(state->sweep->context);
    }
    inflate_ahead(state, job_count);
}

/* Each range goes only once. What is asked for again then stays, so the work remains linear. */
static void evict_behind(struct state *state)
{
    struct dwarf *dwarf = state->sweep->dwarf;
    /* The names of .dwo files point into their skeleton units, which are small. */
    if (!state->sweep->may_evict || dwarf->dwo_searches.count)
        return;
    const struct range behind = {state->evicted_end, state->current.end};
    state->evicted_end = section_evict(state->info->section, behind);
    array_each (unit, &dwarf->units)
        if ((*unit)->home == state->info &&
            ranges_overlap(behind, (struct range){(*unit)->offset, (*unit)->end}))
            (*unit)->loaded_size = 0;
    for (size_t i = 0; i < state->companion_count; i++) {
        struct companion *companion = &state->companions[i];
        /* The match is rough, so it is the round before whose part goes. */
        const struct range part = {companion->evicted_end,
                                   matching_offset(state, companion, behind.start)};
        if (companion->is_in_order)
            companion->evicted_end = section_evict(companion->section, part);
    }
}

static void add_companion(struct state *state, struct section *section, bool is_in_order)
{
    if (section)
        state->companions[state->companion_count++] =
            (struct companion){section, .is_in_order = is_in_order};
    section_expect(section, ALL_ADDRESSES);
}

void sweep_units(const struct sweep *sweep)
{
    struct dwarf_file *file = &sweep->dwarf->main;
    const uint64_t size = file->info.section->size;
    struct state state = {sweep, &file->info,
                          .round_size = MIN(ROUND_SIZE_PER_WORKER * sweep->worker_count,
                                            MAX(size / LEAST_ROUNDS, LEAST_ROUND_SIZE)),
                          .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    section_expect(file->info.section, ALL_ADDRESSES);
    add_companion(&state, file->str, false);
    struct section *const of_code[] = {file->line, file->loclists, file->loc, file->rnglists,
                                       file->ranges};
    for (size_t i = 0; sweep->reads_code && i < COUNT_OF(of_code); i++)
        add_companion(&state, of_code[i], true);
    if (sweep->may_evict) {
        section_use_huge_pages(file->info.section);
        for (size_t i = 0; i < state.companion_count; i++)
            section_use_huge_pages(state.companions[i].section);
    }
    if (sweep->worker_count > MOST_WORKERS_FOR_ONE_STREAM)
        section_advance(file->info.section, size);
    do {
        const struct round done = state.current;
        state.current = state.next;
        state.next = done;
        state.next_job = state.finished_jobs = 0;
        state.may_inflate_ahead = false;
        parallel_for(sweep->worker_count, work, &state);
        evict_behind(&state);
    } while (state.next.units.count && !is_stopped(&state));
    diag_progress(sweep->dwarf->binary->finder->diag, NULL, 0, 0);
    array_deinit(&state.current.units);
    array_deinit(&state.next.units);
}
