#include "cmd/print/stack_rows.h"

#include "cmd/print/awaiters.h"
#include "cmd/print/fold.h"

enum { LONGEST_CYCLE = 64, SHORTEST_RUN = 12, RECURS = 4, KEPT_AT_EACH_END = 3 };

static bool is_same_place(const struct report_frame *a, const struct report_frame *b)
{
    return a->pc == b->pc && a->kind == b->kind &&
           awaiters_hash(0, a->awaiters) == awaiters_hash(0, b->awaiters) &&
           (a->location == b->location || a->kind == FRAME_SIGNAL) &&
           scripts_hash(0, a->scripts, true) == scripts_hash(0, b->scripts, true);
}

static uint64_t function_key(const struct report_frame *frame)
{
    const char *function = frame->location->function;
    return scripts_hash(function ? hash_bytes(span_of_string(function)) : frame->pc, frame->scripts,
                        false);
}

static void add_calls(const struct report_frame *frames, struct range left_out,
                      stack_row_array *rows)
{
    array_push(rows, (struct stack_row){.levels = levels_left_out(frames, left_out),
                                        .left_out = left_out});
}

/* For the report's own fold before a frame, if it has one. */
static void add_fold(const struct report_frame *frames, size_t index, stack_row_array *rows)
{
    if (!frames[index].fold)
        return;
    add_calls(frames, (struct range){index, index}, rows);
    array_last(rows)->period = frames[index].fold->period;
}

/* With the folds between them. */
static void add_frame_rows(const struct report_frame *frames, size_t start, size_t end,
                           stack_row_array *rows)
{
    for (size_t i = start; i < end; i++) {
        const uint64_t level = frames[i].level;
        if (i > start)
            add_fold(frames, i, rows);
        array_push(rows, (struct stack_row){&frames[i], .levels = {level, level + 1}});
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

static bool add_as_cycle(const struct report_frame *frames, struct range run, stack_row_array *rows)
{
    const size_t length = run.end - run.start;
    for (size_t period = 1; period <= MIN(LONGEST_CYCLE, length / RECURS); period++) {
        const struct range part = periodic_part(frames, run, period);
        const size_t repeats = (part.end - part.start) / period;
        if (repeats < RECURS || length - (part.end - part.start) > 2 * period + KEPT_AT_EACH_END ||
            !folds_fit(frames, part, period, run.end))
            continue;
        const size_t end = part.start + repeats * period;
        add_frame_rows(frames, run.start, part.start + period, rows);
        const uint64_t end_level = end < run.end ? frames[end].level : frames[end - 1].level + 1;
        array_push(rows, (struct stack_row){
                             .levels = {frames[part.start + period - 1].level + 1, end_level},
                             .period = period});
        add_frame_rows(frames, end, run.end, rows);
        return true;
    }
    return false;
}

/* A parser or a tree walk recurses without a period. */
static void add_as_functions(const struct report_frame *frames, struct range run,
                             stack_row_array *rows)
{
    const size_t start = run.start + KEPT_AT_EACH_END, end = run.end - KEPT_AT_EACH_END;
    add_frame_rows(frames, run.start, start, rows);
    add_calls(frames, (struct range){start, end}, rows);
    add_frame_rows(frames, end, run.end, rows);
}

stack_row_array fold_stack(const struct report_thread *thread)
{
    const struct report_frame *frames = thread->frames.items;
    stack_row_array rows = {0};
    struct map calls = {0};
    array_each (frame, &thread->frames)
        map_put_number(&calls, function_key(frame),
                       map_get(&calls, function_key(frame)).number + 1);
    for (struct range run = {0}; run.end < thread->frames.count; run.start = run.end) {
        while (run.end < thread->frames.count &&
               map_get(&calls, function_key(&frames[run.end])).number >= RECURS)
            run.end++;
        run.end += run.end == run.start;
        add_fold(frames, run.start, &rows);
        if (run.end - run.start < SHORTEST_RUN)
            add_frame_rows(frames, run.start, run.end, &rows);
        else if (!add_as_cycle(frames, run, &rows))
            add_as_functions(frames, run, &rows);
    }
    map_deinit(&calls);
    return rows;
}

void text_folded_row(const struct text_writer *writer, const struct report_thread *thread,
                     const struct stack_row *row)
{
    if (row->period)
        text_cycle(writer, row->levels, row->period);
    else
        text_calls(writer, thread->frames.items, row->left_out);
}

void text_folded_stack(const struct text_writer *writer, const struct report_thread *thread)
{
    stack_row_array rows = fold_stack(thread);
    text_thread_start(writer, thread);
    array_each (row, &rows) {
        if (row->frame)
            text_frame(writer, row->frame, row->frame->level);
        else
            text_folded_row(writer, thread, row);
    }
    text_thread_end(writer, thread);
    array_deinit(&rows);
}
