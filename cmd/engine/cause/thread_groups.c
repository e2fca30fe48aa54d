#include "cmd/engine/cause/thread_groups.h"

#include <inttypes.h>

#include "core/base/file.h"
#include "core/base/text.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_mix(hash, hash_bytes(span_of_string(text ?: "")));
}

/* Running threads move from line to line. */
static uint64_t group_key(const struct activity *activity)
{
    const bool is_blocked = activity_is_blocked(activity);
    const uint64_t key = is_blocked ? hash_mix(activity->kind, activity->line) : 0;
    return hash_text(hash_text(hash_text(key, activity->call), activity->function), activity->file);
}

static int compare_groups(const void *a, const void *b)
{
    const struct thread_group *first = a, *second = b;
    return compare_u64(second->thread_count, first->thread_count)
               ?: compare_u64(second->kind, first->kind)
               ?: compare_u64(first->threads[0], second->threads[0]);
}

struct thread_groups group_threads(const struct crash_facts *facts, size_t left_out,
                                   struct arena *arena)
{
    const size_t count = facts->program->target->threads.count;
    ARRAY(u64_array) members = {0};
    struct map numbers = {0};
    for (size_t thread = 1; thread <= count; thread++) {
        if (thread == left_out)
            continue;
        const uint64_t key = group_key(&facts->activities[thread]);
        if (!map_get(&numbers, key).number) {
            array_push(&members, (u64_array){0});
            map_put_number(&numbers, key, members.count);
        }
        array_push(&members.items[map_get(&numbers, key).number - 1], thread);
    }
    struct thread_group *groups = arena_allocate(arena, members.count * sizeof *groups);
    const struct thread_groups result = {groups, members.count};
    array_each (list, &members) {
        const struct activity *first = &facts->activities[list->items[0]];
        uint32_t *threads = arena_allocate(arena, list->count * sizeof *threads);
        for (size_t i = 0; i < list->count; i++)
            threads[i] = (uint32_t)list->items[i];
        groups[list - members.items] = (struct thread_group){first->kind,
                                                             arena_string(arena, first->call),
                                                             arena_string(arena, first->function),
                                                             arena_string(arena, first->file),
                                                             first->line,
                                                             threads,
                                                             list->count};
        array_deinit(list);
    }
    if (result.count)
        qsort(groups, result.count, sizeof *groups, compare_groups);
    array_deinit(&members);
    map_deinit(&numbers);
    return result;
}

static void append_group(const struct thread_group *group, bool is_first, struct buffer *out)
{
    const bool is_one = group->thread_count == 1;
    const bool runs = group->kind == ACTIVITY_RUN || group->kind == ACTIVITY_YIELD;
    const char *noun = is_one ? " thread" : " threads";
    buffer_format(out, "%s%zu%s %s%s", is_first ? "" : "; ", group->thread_count,
                  is_first ? noun : "", runs ? "run" : "wait", is_one ? "s" : "");
    const char *inside = group->call ?: group->function;
    if (inside)
        buffer_format(out, " in %s", inside);
    if (group->file)
        buffer_format(out, " at %s:%" PRIu32, path_basename(group->file), group->line);
    else if (group->call && group->function)
        buffer_format(out, " from %s", group->function);
}

const char *thread_groups_sentence(struct thread_groups groups, size_t most, struct arena *arena)
{
    AUTO_BUFFER text = {0};
    size_t others = 0;
    for (size_t i = 0; i < groups.count; i++) {
        if (i < most)
            append_group(&groups.items[i], !i, &text);
        else
            others += groups.items[i].thread_count;
    }
    if (others)
        buffer_format(&text, "%s%zu more %s elsewhere", text.size ? "; " : "", others,
                      others == 1 ? "is" : "are");
    return arena_text(arena, buffer_span(&text));
}
