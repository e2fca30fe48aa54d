#include "cmd/print/brief.h"

#include <inttypes.h>

#include "cmd/print/awaiters.h"
#include "cmd/print/stack_rows.h"

/* Each thread of a longer cycle of waits would fill the screen. */
enum { LONGEST_DEADLOCK_APART = 6 };

/* Groups are printed in this order. */
enum rank { RANK_OTHER, RANK_FAILED, RANK_DEADLOCKED, RANK_PLACE };

struct group {
    ARRAY(const struct report_thread *) threads;
    enum rank rank;
};
typedef ARRAY(struct group) group_array;

static uint64_t stack_key(const struct report_thread *thread)
{
    uint64_t key = hash_mix(thread->holds_gil, thread->end);
    array_each (frame, &thread->frames) {
        key = hash_mix(hash_mix(key, frame->pc), frame->level);
        key = hash_mix(key, frame->found_by == FOUND_BY_SCAN);
        key = awaiters_hash(scripts_hash(key, frame->scripts, true), frame->awaiters);
    }
    return scripts_hash(key, thread->unplaced_scripts, true);
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *first = a, *second = b;
    return compare_u64(first->rank, second->rank) ?: compare_u64(second->threads.count, first->threads.count)
               ?: compare_u64(second->threads.items[0]->number, first->threads.items[0]->number);
}

/* By thread number. */
static struct map rank_threads(const struct text_writer *writer)
{
    const struct summary *summary = &writer->report->summary;
    struct map ranks = {0};
    map_put_number(&ranks, report_failed_thread(writer->report), RANK_FAILED);
    if (!writer->columns)
        return ranks;
    array_each (number, &summary->cycle)
        map_put_number(&ranks, *number, RANK_DEADLOCKED);
    if (summary->place && summary->thread)
        map_put_number(&ranks, summary->thread, RANK_PLACE);
    return ranks;
}

static group_array group_threads(const struct text_writer *writer)
{
    const struct report *report = writer->report;
    group_array groups = {0};
    struct map numbers = {0}, ranks = rank_threads(writer);
    array_each (thread, &report->threads) {
        const enum rank rank = map_get(&ranks, thread->number).number;
        const bool is_apart =
            rank == RANK_DEADLOCKED && report->summary.cycle.count <= LONGEST_DEADLOCK_APART;
        const uint64_t key =
            hash_mix(hash_mix(stack_key(thread), rank), is_apart ? thread->number : 0);
        if (!map_get(&numbers, key).number) {
            array_push(&groups, (struct group){.rank = rank});
            map_put_number(&numbers, key, groups.count);
        }
        struct group *group = &groups.items[map_get(&numbers, key).number - 1];
        array_push(&group->threads, thread);
    }
    map_deinit(&numbers);
    map_deinit(&ranks);
    array_sort(&groups, compare_groups);
    return groups;
}

void append_number_runs(const uint64_t *numbers, size_t count, size_t most_runs, struct buffer *out)
{
    for (size_t first = 0, last = 0, runs = 0; first < count; first = ++last) {
        if (runs++ == most_runs) {
            buffer_string(out, ", ...");
            return;
        }
        while (last + 1 < count && numbers[last + 1] == numbers[last] + 1)
            last++;
        buffer_format(out, "%s%" PRIu64, first ? ", " : "", numbers[first]);
        if (last > first)
            buffer_format(out, "-%" PRIu64, numbers[last]);
    }
}

static void print_group_heading(const struct text_writer *writer, const struct group *group)
{
    AUTO_BUFFER numbers = {0};
    u64_array list = {0};
    array_each (thread, &group->threads)
        array_push(&list, (*thread)->number);
    append_number_runs(list.items, list.count, SIZE_MAX, &numbers);
    array_deinit(&list);
    buffer_byte(writer->out, '\n');
    text_line(writer, STYLE_STRONG, "%zu threads (%s):", group->threads.count,
              buffer_text(&numbers));
}

void text_brief_threads(const struct text_writer *writer)
{
    group_array groups = group_threads(writer);
    for (size_t i = 0; i < groups.count; i++) {
        struct group *group =
            &groups.items[(i + (writer->puts_failed_first ? groups.count - 1 : 0)) % groups.count];
        /* One thread's values would be wrong for the others. */
        struct text_writer shared = *writer;
        shared.is_brief = true;
        shared.is_for_several = group->threads.count > 1;
        shared.shows_only_presence = shared.is_for_several;
        shared.hides_locals = shared.is_for_several;
        if (shared.is_for_several)
            print_group_heading(writer, group);
        else
            text_thread_heading(writer, group->threads.items[0]);
        text_folded_stack(&shared, group->threads.items[0]);
        array_deinit(&group->threads);
    }
    array_deinit(&groups);
}
