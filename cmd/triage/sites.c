#include "cmd/triage/sites.h"

/* How many physical frames a reporter may take up, beyond the place that a report gives. */
enum { FARTHEST_PLACE = 8 };

static uint64_t hash_text(const char *text)
{
    return hash_bytes(span_of_string(text));
}

/* 0 if the pc is in no module. */
static uint64_t instruction_site(const struct report *report, uint64_t pc)
{
    array_each (module, &report->modules)
        if (range_holds(module->range, pc))
            return hash_mix(hash_text(module->build_id ?: path_basename(module->path)),
                            pc - module->range.start);
    return 0;
}

/* A return address may be that of an instruction that faults in another bug. */
static bool was_running(const struct report_thread *thread, size_t level)
{
    while (level && thread->frames.items[level - 1].kind == FRAME_INLINE)
        level--;
    return !level || thread->frames.items[level - 1].kind == FRAME_SIGNAL;
}

static void add_sites(const struct report *report, const struct report_thread *thread, size_t level,
                      u64_array *out)
{
    const struct report_frame *frame = &thread->frames.items[level];
    const struct source_location *location = frame->location;
    const uint64_t instruction = instruction_site(report, frame->pc);
    const bool is_running = was_running(thread, level);
    /* Only DWARF shows a tail call, so its caller's instruction stands for it. */
    if (frame->kind == FRAME_TAIL_CALL && level + 1 < thread->frames.count)
        add_sites(report, thread, level + 1, out);
    else if (instruction)
        array_push(out, hash_mix(instruction, is_running));
    if (location->function && location->file)
        array_push(out, hash_mix(hash_mix(hash_text(location->function), hash_text(location->file)),
                                 (uint64_t)location->line << 1 | is_running));
}

/* Adds the frames from `place` on, until well past it. */
static void add_candidates(const struct report *report, const struct report_thread *thread,
                           size_t place, u64_array *out)
{
    for (size_t level = place, beyond = 0; level < thread->frames.count && beyond <= FARTHEST_PLACE;
         level++) {
        const struct report_frame *frame = &thread->frames.items[level];
        if (frame->found_by == FOUND_BY_SCAN && level > place)
            return;
        if (frame->kind != FRAME_TAIL_CALL)
            add_sites(report, thread, level, out);
        beyond += frame->kind == FRAME_NORMAL;
    }
}

/* A stack runs out anywhere in a recursion, so the site is the set of calls that recur. */
static uint64_t recursion_site(const struct report *report, const struct report_thread *thread)
{
    enum { RECURS = 3, DEPTH = SUMMARY_DEPTH / 4 };
    struct map counts = {0};
    uint64_t site = 0;
    size_t depth = 0;
    array_each (frame, &thread->frames) {
        if (frame->kind != FRAME_NORMAL || depth++ >= DEPTH)
            continue;
        const uint64_t count = map_get(&counts, frame->pc).number + 1;
        map_put_number(&counts, frame->pc, count);
        site += count == RECURS ? instruction_site(report, frame->pc) : 0;
    }
    map_deinit(&counts);
    return site;
}

static const struct report_thread *thread_of_place(const struct report *report)
{
    array_each (thread, &report->threads)
        if (thread->number == (report->summary.thread ?: 1) &&
            report->summary.level < thread->frames.count)
            return thread;
    return NULL;
}

/* The helpers between the place and the end are in a signature, and may differ from run to run. */
static uint64_t request_of(const struct summary *summary, uint64_t site)
{
    if (summary->cause.kind != CAUSE_ABORT || summary->failed_in ||
        (summary->reasons & 1U << UNSURE_MAY_BE_HELPER) ||
        name_suggests_failure(summary->place->function ?: ""))
        return 0;
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *message = cause_message(&summary->cause, &arena);
    return *message ? hash_mix(site, hash_text(message)) : 0;
}

static enum place_rank rank_of(const struct summary *summary)
{
    if (summary_is_vague(summary))
        return RANK_VAGUE_TRACE;
    if (summary_lacks_names(summary) || !summary->place)
        return RANK_NO_NAMES;
    return summary_is_final(summary) ? RANK_LINES : RANK_SYMBOLS;
}

/* One instruction of an interpreter is a different site for each script's function. */
static void add_script(const struct script_origin *script, u64_array *sites)
{
    uint64_t key = hash_text(script->caller ?: "");
    /* Older reports have only the caller, which mostly is the script's own function. */
    if (script->own &&
        !span_starts_with(span_of_string(script->caller ?: ""), script->own->function))
        key = hash_mix(key, hash_text(script->own->function));
    array_each (site, sites)
        *site = script->is_in_signature ? hash_mix(*site, key) : *site;
}

struct sites sites_of(const struct report *report, const struct core_signatures *of_core)
{
    const struct summary *summary = &report->summary;
    const struct report_thread *thread = thread_of_place(report);
    struct sites sites = {.rank = rank_of(summary)};
    if (!thread || !summary->signature || summary->goroutine)
        return sites;
    const uint64_t recursion =
        summary->cause.kind == CAUSE_STACK_OVERFLOW ? recursion_site(report, thread) : 0;
    if (recursion) {
        array_push(&sites.place, recursion);
        array_push(&sites.candidates, recursion);
        return sites;
    }
    if (summary->place)
        add_sites(report, thread, summary->level, &sites.place);
    for (size_t i = 0; of_core && i < of_core->count; i++)
        array_push(&sites.signatures, hash_text(of_core->items[i]));
    if (sites.rank == RANK_VAGUE_TRACE) {
        const uint64_t recurring = recursion_site(report, thread);
        if (recurring)
            array_push(&sites.place, recurring);
        return sites;
    }
    /* If only a dependency's names are missing, the place stays where it is. */
    if (sites.rank != RANK_LINES && summary->failed_in && summary->place->file)
        add_sites(report, thread, summary->level, &sites.candidates);
    else if (sites.rank != RANK_LINES)
        add_candidates(report, thread, summary->level, &sites.candidates);
    add_script(&summary->script, &sites.place);
    add_script(&summary->script, &sites.candidates);
    if (summary->place && sites.place.count)
        sites.request = request_of(summary, sites.place.items[0]);
    return sites;
}

uint64_t sites_hash(const struct sites *sites)
{
    uint64_t hash = sites->rank;
    array_each (site, &sites->place)
        hash = hash_mix(hash, *site);
    array_each (site, &sites->candidates)
        hash = hash_mix(hash, *site);
    return hash;
}

void sites_deinit(struct sites *sites)
{
    array_deinit(&sites->place);
    array_deinit(&sites->candidates);
    array_deinit(&sites->signatures);
}
