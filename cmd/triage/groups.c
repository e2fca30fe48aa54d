#include "cmd/triage/groups.h"

#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "core/base/text.h"

static const char *printable_copy(const char *text)
{
    AUTO_BUFFER printable = {0};
    append_printable(span_of_string(text ?: ""), &printable);
    return text ? string_format("%s", buffer_text(&printable)) : NULL;
}

static void drop_sample(struct crash_record *sample)
{
    const char *const strings[] = {sample->signature,       sample->kind,     sample->cause,
                                   sample->place,           sample->core,     sample->host,
                                   sample->script_function, sample->failed_in};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free((char *)strings[i]);
}

static void keep_sample(struct bug *bug, const struct crash_record *crash)
{
    drop_sample(&bug->sample);
    bug->sample = *crash;
    const char **strings[] = {
        &bug->sample.signature,       &bug->sample.kind,     &bug->sample.cause,
        &bug->sample.place,           &bug->sample.core,     &bug->sample.host,
        &bug->sample.script_function, &bug->sample.failed_in};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = printable_copy(*strings[i]);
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

/* Ties go by path, so that the order in which threads finish does not show. */
static bool is_later(const struct crash_record *a, const struct crash_record *b)
{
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

void groups_add(struct groups *groups, const struct report *report, struct crash_record crash)
{
    const char *program = report->executable ?: report->name;
    const struct sites sites = sites_of(report);
    AUTO_FREE char *place = summary_place_text(&report->summary);
    AUTO_FREE char *failed_in = summary_location_text(report->summary.failed_in);
    crash.signature = report->summary.signature;
    crash.is_provisional = report->summary.is_provisional;
    crash.cause = report->summary.sentence;
    crash.place = place;
    crash.failed_in = failed_in;
    crash.certainty = place_certainty(&report->summary);
    crash.mark = summary_place_mark(&report->summary);
    crash.unknown = place_gaps[report->summary.gap].name;
    crash.script_function =
        report->summary.script.is_in_signature ? report->summary.script.caller : NULL;

    pthread_mutex_lock(&groups->lock);
    struct bug *bug = bug_with(groups, crash_key(&crash), sites);
    if (!bug->count++ || is_later(&crash, &bug->sample))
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
               ?: is_later(&second->sample, &first->sample) -
                      is_later(&first->sample, &second->sample);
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
    arena_deinit(&groups->arena);
}
