#include "cmd/triage/pile.h"

#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "core/base/text.h"

static const char *printable_copy(const char *text)
{
    AUTO_BUFFER printable = {0};
    append_printable(span_of_string(text ?: ""), &printable);
    return text ? string_format("%s", buffer_text(&printable)) : NULL;
}

static void drop_sample(struct sighting *sample)
{
    const char *const strings[] = {sample->signature, sample->kind, sample->cause, sample->place,
                                   sample->core,      sample->host, sample->script};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free((char *)strings[i]);
}

static void keep_sample(struct bug *bug, const struct sighting *sighting)
{
    drop_sample(&bug->sample);
    bug->sample = (struct sighting){printable_copy(sighting->signature),
                                    printable_copy(sighting->kind),
                                    printable_copy(sighting->cause),
                                    printable_copy(sighting->place),
                                    printable_copy(sighting->core),
                                    printable_copy(sighting->host),
                                    printable_copy(sighting->script),
                                    sighting->time,
                                    sighting->is_provisional,
                                    sighting->is_before_rules};
}

static void note_program(struct pile *pile, struct bug *bug, const char *program)
{
    AUTO_BUFFER name = {0};
    append_printable(span_of_string(program), &name);
    const uint64_t key =
        hash_mix(hash_bytes(buffer_span(&name)), (uint64_t)(bug - pile->bugs.items));
    if (map_get(&pile->programs, key).number)
        return;
    map_put_number(&pile->programs, key, 1);
    array_push(&bug->programs, arena_text(&pile->arena, buffer_span(&name)));
}

/* Ties go by path, so that the order in which threads finish does not show. */
static bool is_later(const struct sighting *a, const struct sighting *b)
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
static struct bug *bug_with(struct pile *pile, const char *signature, struct sites sites)
{
    const uint64_t key = hash_mix(hash_bytes(span_of_string(signature)), sites_hash(&sites));
    if (map_get(&pile->numbers, key).number) {
        sites_deinit(&sites);
    } else {
        array_push(&pile->bugs, (struct bug){.sites = sites});
        map_put_number(&pile->numbers, key, pile->bugs.count);
    }
    return &pile->bugs.items[map_get(&pile->numbers, key).number - 1];
}

void pile_add(struct pile *pile, const struct report *report, struct sighting sighting)
{
    const char *program = report->executable ?: report->name;
    const struct sites sites = sites_of(report, sighting.kind, sighting.is_before_rules);
    AUTO_FREE char *place = summary_place_text(&report->summary);
    sighting.signature = report->summary.signature;
    sighting.is_provisional = report->summary.is_provisional;
    sighting.cause = report->summary.cause;
    sighting.place = place;
    sighting.script = report->summary.script.is_in_signature ? report->summary.script.caller : NULL;

    pthread_mutex_lock(&pile->lock);
    struct bug *bug = bug_with(pile, sighting.signature, sites);
    if (!bug->count++ || is_later(&sighting, &bug->sample))
        keep_sample(bug, &sighting);
    note_time(bug, sighting.time);
    if (program)
        note_program(pile, bug, program);
    pthread_mutex_unlock(&pile->lock);
}

void pile_add_unreadable(struct pile *pile, const char *path, const char *problem)
{
    sink_say(pile->sink, "%s: %s", path, problem);
    pthread_mutex_lock(&pile->lock);
    array_push(&pile->unreadable, (struct unreadable){arena_string(&pile->arena, path),
                                                      arena_string(&pile->arena, problem)});
    pthread_mutex_unlock(&pile->lock);
}

static int compare_bugs(const void *a, const void *b)
{
    const struct bug *first = a, *second = b;
    return compare_u64(second->count, first->count)
               ?: strcmp(first->sample.signature, second->sample.signature);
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

static void join_same_bugs(struct pile *pile)
{
    struct bug *bugs = pile->bugs.items;
    array_sort(&pile->bugs, compare_ranks);
    AUTO_FREE size_t *same = find_same_bugs(bugs, pile->bugs.count);
    for (size_t i = 0; i < pile->bugs.count; i++)
        if (same[i] != i)
            absorb(&bugs[same[i]], &bugs[i]);
    size_t kept = 0;
    for (size_t i = 0; i < pile->bugs.count; i++)
        if (same[i] == i)
            bugs[kept++] = bugs[i];
    pile->bugs.count = kept;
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

void pile_sort(struct pile *pile)
{
    join_same_bugs(pile);
    array_sort(&pile->bugs, compare_bugs);
    array_sort(&pile->unreadable, compare_paths);
    array_each (bug, &pile->bugs)
        sort_programs(&bug->programs);
}

void pile_deinit(struct pile *pile)
{
    array_each (bug, &pile->bugs)
        bug_deinit(bug);
    array_deinit(&pile->bugs);
    array_deinit(&pile->unreadable);
    map_deinit(&pile->numbers);
    map_deinit(&pile->programs);
    arena_deinit(&pile->arena);
}
