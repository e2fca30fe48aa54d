#include "cmd/print/brief.h"

#include <inttypes.h>

#include "cmd/print/fold.h"

enum { LONGEST_CYCLE = 64, SHORTEST_RUN = 12, RECURS = 4, KEPT_AT_EACH_END = 3 };

struct group {
    ARRAY(const struct report_thread *) threads;
    bool has_failed;
};
typedef ARRAY(struct group) group_array;

static bool is_same_place(const struct report_frame *a, const struct report_frame *b)
{
    return a->pc == b->pc && a->kind == b->kind &&
           (a->location == b->location || a->kind == FRAME_SIGNAL) &&
           scripts_hash(0, a->scripts, true) == scripts_hash(0, b->scripts, true);
}

static uint64_t function_key(const struct report_frame *frame)
{
    const char *function = frame->location->function;
    return scripts_hash(function ? hash_bytes(span_of_string(function)) : frame->pc, frame->scripts,
                        false);
}

/* With the folds between them. */
static void print_frames(const struct text_writer *writer, const struct report_frame *frames,
                         size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        if (i > start)
            text_fold(frames, i, writer->out);
        text_frame(writer, &frames[i], frames[i].level);
    }
}

/* Whether what the report has left out of a periodic part, or just after it, is more of the same.
 */
static bool folds_fit(const struct report_frame *frames, struct range part, size_t period,
                      size_t run_end)
{
    for (size_t i = part.start + 1; i <= part.end && i < run_end; i++) {
        const struct frame_fold *fold = frames[i].fold;
        if (fold && (!fold->period || fold->period % period || fold->period > i - part.start))
            return false;
    }
    return true;
}

/* The part of a run, around its middle, that repeats itself every `period` frames. */
static struct range periodic_part(const struct report_frame *frames, struct range run,
                                  size_t period)
{
    uint64_t low = (run.start + run.end - period) / 2, high = low;
    while (low > run.start && is_same_place(&frames[low - 1], &frames[low - 1 + period]))
        low--;
    while (high + period < run.end && is_same_place(&frames[high], &frames[high + period]))
        high++;
    return (struct range){low, high + period};
}

static bool print_as_cycle(const struct text_writer *writer, const struct report_frame *frames,
                           struct range run)
{
    const size_t length = run.end - run.start;
    for (size_t period = 1; period <= MIN(LONGEST_CYCLE, length / RECURS); period++) {
        const struct range part = periodic_part(frames, run, period);
        const size_t repeats = (part.end - part.start) / period;
        if (repeats < RECURS || length - (part.end - part.start) > 2 * period + KEPT_AT_EACH_END ||
            !folds_fit(frames, part, period, run.end))
            continue;
        const size_t end = part.start + repeats * period;
        print_frames(writer, frames, run.start, part.start + period);
        const uint64_t end_level = end < run.end ? frames[end].level : frames[end - 1].level + 1;
        text_cycle((struct range){frames[part.start + period - 1].level + 1, end_level}, period,
                   writer->out);
        print_frames(writer, frames, end, run.end);
        return true;
    }
    return false;
}

/* A parser or a tree walk recurses without a period. */
static void print_as_functions(const struct text_writer *writer, const struct report_frame *frames,
                               struct range run)
{
    const size_t start = run.start + KEPT_AT_EACH_END, end = run.end - KEPT_AT_EACH_END;
    print_frames(writer, frames, run.start, start);
    text_calls(frames, (struct range){start, end}, writer->out);
    print_frames(writer, frames, end, run.end);
}

static void print_folded(const struct text_writer *writer, const struct report_thread *thread)
{
    const struct report_frame *frames = thread->frames.items;
    struct map calls = {0};
    text_thread_start(writer, thread);
    array_each (frame, &thread->frames)
        map_put_number(&calls, function_key(frame),
                       map_get(&calls, function_key(frame)).number + 1);
    for (struct range run = {0}; run.end < thread->frames.count; run.start = run.end) {
        while (run.end < thread->frames.count &&
               map_get(&calls, function_key(&frames[run.end])).number >= RECURS)
            run.end++;
        run.end += run.end == run.start;
        text_fold(frames, run.start, writer->out);
        if (run.end - run.start < SHORTEST_RUN)
            print_frames(writer, frames, run.start, run.end);
        else if (!print_as_cycle(writer, frames, run))
            print_as_functions(writer, frames, run);
    }
    text_thread_end(writer, thread);
    map_deinit(&calls);
}

/* The thread that failed is always a group of its own. */
static uint64_t stack_key(const struct report_thread *thread, bool has_failed)
{
    uint64_t key = hash_mix(has_failed + 2U * thread->holds_gil, thread->end);
    array_each (frame, &thread->frames)
        key = scripts_hash(hash_mix(hash_mix(key, frame->pc),
                                    2 * frame->level + (frame->found_by == FOUND_BY_SCAN)),
                           frame->scripts, true);
    return scripts_hash(key, thread->unplaced_scripts, true);
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *first = a, *second = b;
    return compare_u64(first->has_failed, second->has_failed) ?: compare_u64(second->threads.count, first->threads.count)
               ?: compare_u64(second->threads.items[0]->number, first->threads.items[0]->number);
}

static group_array group_threads(const struct report *report)
{
    group_array groups = {0};
    struct map numbers = {0};
    array_each (thread, &report->threads) {
        const bool has_failed = thread->number == report_failed_thread(report);
        const uint64_t key = stack_key(thread, has_failed);
        if (!map_get(&numbers, key).number) {
            array_push(&groups, (struct group){.has_failed = has_failed});
            map_put_number(&numbers, key, groups.count);
        }
        struct group *group = &groups.items[map_get(&numbers, key).number - 1];
        array_push(&group->threads, thread);
    }
    map_deinit(&numbers);
    array_sort(&groups, compare_groups);
    return groups;
}

static void print_group_heading(const struct group *group, struct buffer *out)
{
    const struct report_thread *const *threads = group->threads.items;
    buffer_format(out, "\n%zu threads (", group->threads.count);
    for (size_t first = 0, last = 0; first < group->threads.count; first = ++last) {
        while (last + 1 < group->threads.count &&
               threads[last + 1]->number == threads[last]->number + 1)
            last++;
        buffer_format(out, "%s%" PRIu32, first ? ", " : "", threads[first]->number);
        if (last > first)
            buffer_format(out, "-%" PRIu32, threads[last]->number);
    }
    buffer_string(out, "):\n");
}

void text_brief_threads(const struct text_writer *writer)
{
    group_array groups = group_threads(writer->report);
    for (size_t i = 0; i < groups.count; i++) {
        struct group *group =
            &groups.items[(i + (writer->puts_failed_first ? groups.count - 1 : 0)) % groups.count];
        /* One thread's values would be wrong for the others. */
        struct text_writer shared = *writer;
        shared.is_brief = true;
        shared.shows_only_presence = shared.hides_locals = group->threads.count > 1;
        if (group->threads.count > 1)
            print_group_heading(group, writer->out);
        else
            text_thread_heading(writer, group->threads.items[0]);
        print_folded(&shared, group->threads.items[0]);
        array_deinit(&group->threads);
    }
    array_deinit(&groups);
}
