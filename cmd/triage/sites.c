#include "cmd/triage/sites.h"

#include "cmd/engine/cause/rules.h"

/* How many physical frames a reporter may take up, beyond the place that a report gives. */
enum { FARTHEST_PLACE = 8 };
enum { NO_NAMES, SYMBOLS, LINES };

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

/* Adds the frames from `first` on, until well past `place`. */
static void add_candidates(const struct report *report, const struct report_thread *thread,
                           size_t first, size_t place, u64_array *out)
{
    for (size_t level = first, beyond = 0; level < thread->frames.count && beyond <= FARTHEST_PLACE;
         level++) {
        const struct report_frame *frame = &thread->frames.items[level];
        if (frame->found_by == FOUND_BY_SCAN && level > place)
            return;
        if (frame->kind != FRAME_TAIL_CALL)
            add_sites(report, thread, level, out);
        beyond += level >= place && frame->kind == FRAME_NORMAL;
    }
}

/* The first release did not look beneath the handlers of other threads. */
static void add_interrupted(const struct report *report, u64_array *out)
{
    array_each (thread, &report->threads)
        for (size_t level = 1; level < MIN(thread->frames.count, SUMMARY_DEPTH); level++)
            if (thread->frames.items[level - 1].kind == FRAME_SIGNAL)
                add_candidates(report, thread, level, level, out);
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
static uint64_t request_of(const struct summary *summary, const char *kind, uint64_t site)
{
    const char *text = strstr(summary->cause, ": "), *end = text ? strstr(text, " (SIG") : NULL;
    if (!end || strcmp(kind, cause_kind_names[CAUSE_ABORT]) != 0 ||
        name_suggests_failure(summary->place->function ?: ""))
        return 0;
    return hash_mix(site, hash_bytes((struct span){(const uint8_t *)text, (size_t)(end - text)}));
}

static bool is_at_reporter(const struct summary *summary)
{
    const char *function = summary->place ? summary->place->function : NULL;
    const struct frame_names names = {.function = function, .plain_function = function};
    return rules_apply(NULL, &names) & ROLE_REPORTER;
}

static uint8_t rank_of(const struct summary *summary, bool is_before_rules)
{
    /* The first release's `errfinish` says less than the nameless caller that is the place now. */
    if (is_before_rules && is_at_reporter(summary))
        return 0;
    const uint8_t names = summary->is_provisional || !summary->place ? NO_NAMES
                          : summary->place->file                     ? LINES
                                                                     : SYMBOLS;
    return 2 * names + !is_before_rules;
}

/* One instruction of an interpreter is a different site for each script's function. */
static void add_script(const struct script_origin *script, u64_array *sites)
{
    array_each (site, sites)
        *site = script->is_in_signature ? hash_mix(*site, hash_text(script->caller)) : *site;
}

/* The first release did not read scripts, so its crash may be that of any of them. */
static void add_for_any_script(const u64_array *sites, u64_array *out)
{
    for (size_t i = 0, count = sites->count; i < count; i++) {
        const uint64_t site = hash_mix(sites->items[i], hash_text(""));
        array_push(out, site);
    }
}

static void add_place(const struct report *report, const struct report_thread *thread,
                      u64_array *out)
{
    const struct summary *summary = &report->summary;
    add_sites(report, thread, summary->level, out);
    if (!summary->script.is_in_signature)
        return;
    add_script(&summary->script, out);
    u64_array plain = {0};
    add_sites(report, thread, summary->level, &plain);
    add_for_any_script(&plain, out);
    array_deinit(&plain);
}

struct sites sites_of(const struct report *report, const char *kind, bool is_before_rules)
{
    const struct summary *summary = &report->summary;
    const struct report_thread *thread = thread_of_place(report);
    struct sites sites = {rank_of(summary, is_before_rules), .is_before_rules = is_before_rules};
    if (!thread)
        return sites;
    const uint64_t recursion = strcmp(kind, cause_kind_names[CAUSE_STACK_OVERFLOW]) == 0
                                   ? recursion_site(report, thread)
                                   : 0;
    if (recursion) {
        array_push(&sites.place, recursion);
        array_push(&sites.candidates, recursion);
        return sites;
    }
    if (summary->place)
        add_place(report, thread, &sites.place);
    if (summary->place && sites.place.count && !is_before_rules)
        sites.request = request_of(summary, kind, sites.place.items[0]);
    if (is_before_rules)
        add_interrupted(report, &sites.candidates);
    if (sites.rank <= 2 * LINES)
        add_candidates(report, thread, is_before_rules ? 0 : summary->level, summary->level,
                       &sites.candidates);
    add_script(&summary->script, &sites.candidates);
    if (is_before_rules)
        add_for_any_script(&sites.candidates, &sites.candidates);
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
}
