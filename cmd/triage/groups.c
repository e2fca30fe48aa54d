#include "cmd/triage/groups.h"

#include <inttypes.h>

#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "core/base/text.h"

static const char *printable_copy(const char *text)
{
    AUTO_BUFFER printable = {0};
    append_printable(span_of_string(text ?: ""), &printable);
    return text ? string_format("%s", buffer_text(&printable)) : NULL;
}

enum { OWNED_STRINGS = 16 };

struct owned_strings {
    const char **items[OWNED_STRINGS];
};

static struct owned_strings strings_of(struct crash_record *sample)
{
    struct shown_place *shown = &sample->shown;
    return (struct owned_strings){
        {&sample->signature, &sample->kind, &sample->cause, &sample->bare_cause, &sample->place,
         &sample->core, &sample->host, &sample->script_function, &sample->failed_in,
         &shown->place.function, &shown->place.file, &shown->failed_in.function,
         &shown->failed_in.file, &shown->script.function, &shown->script.file, &shown->marks}};
}

static void drop_sample(struct crash_record *sample)
{
    const struct owned_strings strings = strings_of(sample);
    for (size_t i = 0; i < OWNED_STRINGS; i++)
        free((char *)*strings.items[i]);
}

static void keep_sample(struct bug *bug, const struct crash_record *crash)
{
    drop_sample(&bug->sample);
    bug->sample = *crash;
    const struct owned_strings strings = strings_of(&bug->sample);
    for (size_t i = 0; i < OWNED_STRINGS; i++)
        *strings.items[i] = printable_copy(*strings.items[i]);
}

static void note_program(struct groups *groups, struct bug *bug, const char *program)
{
    AUTO_BUFFER name = {0};
    append_printable(span_of_string(program), &name);
    const uint64_t key =
        hash_mix(hash_bytes(buffer_span(&name)), (uint64_t)(bug - groups->bugs.items));
    if (map_get(&groups->programs, key).number)
        return;
    map_put_number(&groups->programs, key, 1);
    array_push(&bug->programs, arena_text(&groups->arena, buffer_span(&name)));
}

/* A core says more than any log. Ties go by path, so that the order in which threads finish does
 * not show. */
static bool is_better_sample(const struct crash_record *a, const struct crash_record *b)
{
    if (a->is_from_log != b->is_from_log)
        return b->is_from_log;
    return a->time != b->time ? a->time > b->time : strcmp(a->core ?: "", b->core ?: "") > 0;
}

static void note_time(struct bug *bug, int64_t time)
{
    if (time && (!bug->first_seen || time < bug->first_seen))
        bug->first_seen = time;
    bug->last_seen = MAX(bug->last_seen, time);
}

/* Takes over the sites. */
static struct bug *bug_with(struct groups *groups, const char *signature, struct sites sites)
{
    const uint64_t key = hash_mix(hash_bytes(span_of_string(signature)), sites_hash(&sites));
    if (map_get(&groups->numbers, key).number) {
        sites_deinit(&sites);
    } else {
        array_push(&groups->bugs, (struct bug){.sites = sites});
        map_put_number(&groups->numbers, key, groups->bugs.count);
    }
    return &groups->bugs.items[map_get(&groups->numbers, key).number - 1];
}

static struct shown_site site_at(const char *function, const char *file, uint32_t line,
                                 struct arena *arena)
{
    return (struct shown_site){
        function ?: "??", line ? arena_format(arena, "%s:%" PRIu32, file, line) : file, line != 0};
}

static struct shown_site native_site(const struct source_location *location, struct arena *arena)
{
    if (!location)
        return (struct shown_site){0};
    return location->file ? site_at(location->function, location->file, location->line, arena)
                          : site_at(location->function, location->module ?: "??", 0, arena);
}

static struct shown_site script_site(const struct script_frame *frame, struct arena *arena)
{
    return frame && frame->function ? site_at(frame->function, frame->file, frame->line, arena)
                                    : (struct shown_site){0};
}

static struct shown_place shown_place_of(const struct summary *summary, struct arena *arena)
{
    if (!summary->place)
        return (struct shown_place){0};
    AUTO_BUFFER marks = {0};
    summary_append_marks(summary, &marks);
    struct shown_place shown = {.failed_in = native_site(summary_failed_in(summary), arena),
                                .marks = arena_text(arena, buffer_span(&marks))};
    if (place_in_script(summary)) {
        shown.place = script_site(place_in_script(summary), arena);
    } else {
        shown.place = native_site(summary->place, arena);
        shown.script = script_site(summary->script.own ?: summary->script.innermost, arena);
    }
    return shown;
}

static const char *sentence_without_signals(const struct summary *summary, struct arena *arena)
{
    struct cause cause = summary->cause;
    cause.first_signal.number = 0;
    cause.handling = HANDLING_NONE;
    return cause.parts.count ? cause_sentence(&cause, arena) : summary->sentence;
}

void groups_add(struct groups *groups, const struct report *report, struct crash_record crash)
{
    const char *program = report->executable ?: report->name;
    const struct sites sites = sites_of(report, crash.core_signatures);
    AUTO_FREE char *place = summary_place_text(&report->summary);
    AUTO_FREE char *failed_in = summary_location_text(report->summary.failed_in);
    crash.signature = report->summary.signature;
    crash.is_provisional = report->summary.is_provisional;
    crash.cause = report->summary.sentence;
    CLEANUP(arena_deinit) struct arena arena = {0};
    crash.bare_cause = sentence_without_signals(&report->summary, &arena);
    crash.shown = shown_place_of(&report->summary, &arena);
    crash.place = place;
    crash.failed_in = failed_in;
    crash.certainty = place_certainty(&report->summary);
    crash.mark = summary_place_mark(&report->summary);
    crash.unknown = place_gaps[report->summary.gap].name;
    crash.script_function =
        report->summary.script.is_in_signature ? report->summary.script.caller : NULL;

    pthread_mutex_lock(&groups->lock);
    struct bug *bug = bug_with(groups, crash_key(&crash), sites);
    if (!bug->count++ || is_better_sample(&crash, &bug->sample))
        keep_sample(bug, &crash);
    note_time(bug, crash.time);
    if (program)
        note_program(groups, bug, program);
    pthread_mutex_unlock(&groups->lock);
}

void groups_add_unreadable(struct groups *groups, const char *path, const char *problem)
{
    sink_say(groups->sink, "%s: %s", path, problem);
    pthread_mutex_lock(&groups->lock);
    array_push(&groups->unreadable, (struct unreadable){arena_string(&groups->arena, path),
                                                        arena_string(&groups->arena, problem)});
    pthread_mutex_unlock(&groups->lock);
}

void groups_warn(struct groups *groups, const char *warning)
{
    const uint64_t key = hash_bytes(span_of_string(warning));
    pthread_mutex_lock(&groups->lock);
    if (!map_get(&groups->warned, key).number)
        sink_say(groups->sink, "warning: %s", warning);
    map_put_number(&groups->warned, key, 1);
    pthread_mutex_unlock(&groups->lock);
}

static int compare_bugs(const void *a, const void *b)
{
    const struct bug *first = a, *second = b;
    return compare_u64(second->count, first->count)
               ?: strcmp(crash_key(&first->sample), crash_key(&second->sample));
}

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(((const struct unreadable *)a)->path, ((const struct unreadable *)b)->path);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct bug *first = a, *second = b;
    return compare_u64(second->sites.rank, first->sites.rank)
               ?: is_better_sample(&second->sample, &first->sample) -
                      is_better_sample(&first->sample, &second->sample);
}

static void bug_deinit(struct bug *bug)
{
    drop_sample(&bug->sample);
    sites_deinit(&bug->sites);
    array_deinit(&bug->programs);
}

static void absorb(struct bug *bug, struct bug *other)
{
    bug->count += other->count;
    note_time(bug, other->first_seen);
    note_time(bug, other->last_seen);
    array_each (program, &other->programs)
        array_push(&bug->programs, *program);
    bug_deinit(other);
}

static void join_same_bugs(struct groups *groups)
{
    struct bug *bugs = groups->bugs.items;
    array_sort(&groups->bugs, compare_ranks);
    AUTO_FREE size_t *same = find_same_bugs(bugs, groups->bugs.count);
    for (size_t i = 0; i < groups->bugs.count; i++)
        if (same[i] != i)
            absorb(&bugs[same[i]], &bugs[i]);
    size_t kept = 0;
    for (size_t i = 0; i < groups->bugs.count; i++)
        if (same[i] == i)
            bugs[kept++] = bugs[i];
    groups->bugs.count = kept;
}

static void sort_programs(string_array *programs)
{
    size_t kept = 0;
    array_sort(programs, compare_strings);
    array_each (program, programs)
        if (!kept || strcmp(*program, programs->items[kept - 1]) != 0)
            programs->items[kept++] = *program;
    programs->count = kept;
}

void groups_sort(struct groups *groups)
{
    join_same_bugs(groups);
    array_sort(&groups->bugs, compare_bugs);
    array_sort(&groups->unreadable, compare_paths);
    array_each (bug, &groups->bugs)
        sort_programs(&bug->programs);
}

void groups_deinit(struct groups *groups)
{
    array_each (bug, &groups->bugs)
        bug_deinit(bug);
    array_deinit(&groups->bugs);
    array_deinit(&groups->unreadable);
    map_deinit(&groups->numbers);
    map_deinit(&groups->programs);
    map_deinit(&groups->warned);
    arena_deinit(&groups->arena);
}
