#include "cmd/triage/pile.h"

#include "cmd/print/output.h"
#include "core/base/text.h"

static void keep_sample(struct bug *bug, const struct sighting *sighting)
{
    struct arena *arena = &bug->sample_memory;
    arena_deinit(arena);
    bug->sample = (struct sighting){arena_printable_string(arena, sighting->signature),
                                    arena_printable_string(arena, sighting->kind),
                                    arena_printable_string(arena, sighting->cause),
                                    arena_printable_string(arena, sighting->place),
                                    NULL,
                                    arena_printable_string(arena, sighting->core),
                                    arena_printable_string(arena, sighting->host),
                                    sighting->time};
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

void pile_add(struct pile *pile, const struct sighting *sighting)
{
    const uint64_t key = hash_bytes(span_of_string(sighting->signature));
    pthread_mutex_lock(&pile->lock);
    if (!map_get(&pile->numbers, key).number) {
        array_push(&pile->bugs, (struct bug){0});
        map_put_number(&pile->numbers, key, pile->bugs.count);
    }
    struct bug *bug = &pile->bugs.items[map_get(&pile->numbers, key).number - 1];
    if (!bug->count++ || is_later(sighting, &bug->sample))
        keep_sample(bug, sighting);
    if (sighting->time && (!bug->first_seen || sighting->time < bug->first_seen))
        bug->first_seen = sighting->time;
    if (sighting->program)
        note_program(pile, bug, sighting->program);
    pthread_mutex_unlock(&pile->lock);
}

void pile_add_unreadable(struct pile *pile, const char *path, const char *problem)
{
    say("%s: %s", path, problem);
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

void pile_sort(struct pile *pile)
{
    array_sort(&pile->bugs, compare_bugs);
    array_sort(&pile->unreadable, compare_paths);
    array_each (bug, &pile->bugs)
        array_sort(&bug->programs, compare_strings);
}

void pile_deinit(struct pile *pile)
{
    array_each (bug, &pile->bugs) {
        arena_deinit(&bug->sample_memory);
        array_deinit(&bug->programs);
    }
    array_deinit(&pile->bugs);
    array_deinit(&pile->unreadable);
    map_deinit(&pile->numbers);
    map_deinit(&pile->programs);
    arena_deinit(&pile->arena);
}
