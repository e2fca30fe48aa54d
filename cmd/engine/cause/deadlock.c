/* A hang, told from the wait-for graph: a deadlock, or else who waits for which lock. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/analysis.h"
#include "cmd/engine/cause/wait_graph.h"

/* The clauses of one line. The waits that they leave out are counted. */
enum { MOST_CLAUSES = 6 };

static size_t signalled_thread(const struct crash_analysis *analysis)
{
    return (size_t)(analysis->crashed.stack - analysis->program->stacks) + 1;
}

static struct wait_graph graph_of(struct crash_analysis *analysis)
{
    return wait_graph_of(analysis->program, signalled_thread(analysis),
                         analysis->was_handled ? analysis->interrupted : NULL);
}

/* The innermost function of the program's own in a thread, or "". */
static const char *function_of(struct crash_analysis *analysis, size_t thread)
{
    struct trail trail = trail_of(analysis, thread - 1);
    trail.first = thread == signalled_thread(analysis) ? analysis->crashed.first : 0;
    const struct frame *own = trail_next_own(analysis, &trail, NULL);
    AUTO_BUFFER name = {0};
    if (own)
        append_stable_name(own, &name);
    array_deinit(&trail.frames);
    return arena_text(&analysis->program->arena, buffer_span(&name));
}

/* The thread that took the signal may be only a bystander. */
static void move_place_to(struct crash_analysis *analysis, size_t thread)
{
    if (thread == signalled_thread(analysis))
        return;
    array_deinit(&analysis->crashed.frames);
    analysis->crashed = trail_of(analysis, thread - 1);
}

static void append_thread(struct crash_analysis *analysis, size_t thread)
{
    const char *function = function_of(analysis, thread);
    buffer_format(&analysis->text, "thread %zu%s%s", thread, *function ? " in " : "", function);
}

static void append_awaited(struct crash_analysis *analysis, const struct wait *wait)
{
    if (waits_for_lock(wait))
        append_data_name(analysis, wait->on.object, &analysis->text);
    else
        buffer_format(&analysis->text, "thread %zu to end", wait->holder);
}

static void append_left_out(struct crash_analysis *analysis, size_t count, const char *where)
{
    if (count)
        buffer_format(&analysis->text, "; %zu more %s %s", count,
                      count == 1 ? "thread waits" : "threads wait", where);
}

/* Cycles */

static void append_link(struct crash_analysis *analysis, const struct wait_graph *graph,
                        const struct wait *behind)
{
    append_thread(analysis, behind->holder);
    if (waits_for_lock(behind)) {
        buffer_string(&analysis->text, " holds ");
        append_awaited(analysis, behind);
        buffer_string(&analysis->text, " and");
    }
    buffer_string(&analysis->text, " waits for ");
    append_awaited(analysis, &graph->waits[behind->holder]);
}

static bool explain_cycle(struct crash_analysis *analysis, const struct wait_graph *graph)
{
    const size_t last = wait_graph_cycle(graph);
    if (!last)
        return false;
    string_array places = {0};
    size_t others = graph->lock_waiter_count;
    conclude(analysis, CAUSE_DEADLOCK, "deadlock: ");
    for (size_t thread = last; !places.count || thread != last;
         thread = graph->waits[thread].holder) {
        if (places.count < MOST_CLAUSES) {
            buffer_string(&analysis->text, places.count ? "; " : "");
            append_link(analysis, graph, &graph->waits[thread]);
        }
        const char *place = function_of(analysis, thread);
        array_push(&places, place);
        others -= waits_for_lock(&graph->waits[thread]);
    }
    append_left_out(analysis, places.count - MIN(places.count, MOST_CLAUSES), "in the cycle");
    append_left_out(analysis, others, "for a lock");
    append_sorted_names(&places, &analysis->identity);
    analysis->identity_has_place = true;
    /* A thread that asked for a lock says more than one that joins. */
    const size_t first = last == signalled_thread(analysis) ? last : graph->waits[last].holder;
    size_t thread = first;
    while (!waits_for_lock(&graph->waits[thread]) && graph->waits[thread].holder != first)
        thread = graph->waits[thread].holder;
    move_place_to(analysis, thread);
    return true;
}

/* Waits without a cycle */

static void append_holder(struct crash_analysis *analysis, const struct wait *wait)
{
    struct buffer *out = &analysis->text;
    buffer_string(out, ", held by ");
    if (wait->holder)
        append_thread(analysis, wait->holder);
    else if (wait->on.readers)
        buffer_format(out, "%" PRIu32 " reader%s", wait->on.readers,
                      wait->on.readers == 1 ? "" : "s");
    else
        buffer_format(out, "LWP %" PRIu32 ", which %s", wait->on.owner,
                      wait->is_orphan ? "has exited or was left behind by fork"
                                      : "the core does not list");
}

static void append_wait(struct crash_analysis *analysis, const struct wait_graph *graph,
                        size_t thread)
{
    const struct wait *wait = &graph->waits[thread];
    const size_t others = graph->waits[wait->leader].together - 1;
    append_thread(analysis, thread);
    buffer_string(&analysis->text,
                  wait->on.is_timed ? " waits with a time limit for " : " waits for ");
    append_awaited(analysis, wait);
    if (others)
        buffer_format(&analysis->text, " (with %zu more)", others);
    if (waits_for_lock(wait))
        append_holder(analysis, wait);
}

/* One clause for each lock: those on the way from `first` to whoever is not waiting, then others.
 */
static void append_waits(struct crash_analysis *analysis, const struct wait_graph *graph,
                         size_t first)
{
    AUTO_FREE bool *is_told = allocate_zeroed(graph->thread_count + 1, sizeof *is_told);
    size_t clauses = 0, untold = graph->lock_waiter_count;
    for (size_t i = 0; i <= graph->thread_count; i++) {
        size_t thread = i ?: first;
        if (!waits_for_lock(&graph->waits[thread]))
            continue;
        for (const struct wait *wait; (wait = &graph->waits[thread])->on.kind &&
                                      !is_told[wait->leader] && clauses < MOST_CLAUSES;
             thread = wait->holder) {
            buffer_string(&analysis->text, clauses++ ? "; " : "");
            append_wait(analysis, graph, thread);
            is_told[wait->leader] = true;
            untold -= waits_for_lock(wait) ? MIN(untold, graph->waits[wait->leader].together) : 0;
        }
    }
    append_left_out(analysis, untold, "for a lock");
}

static bool explain_waits(struct crash_analysis *analysis, const struct wait_graph *graph,
                          enum cause_kind kind, size_t waiter)
{
    if (!waiter)
        return false;
    conclude(analysis, kind, "%s: ", kind == CAUSE_DEADLOCK ? "deadlock" : "waiting for a lock");
    append_waits(analysis, graph, waiter);
    move_place_to(analysis, waiter);
    return true;
}

/* Whether someone took the core to see what the process was doing. */
static bool is_snapshot(const struct crash_analysis *analysis)
{
    const int number = analysis->signal.number;
    /* A handler may lose the sender, but the stack shows whether the thread raised the signal. */
    const bool is_anonymous =
        analysis->was_handled && !analysis->signal.has_code && !analysis->is_signal_unknown &&
        !trail_find(&analysis->crashed, (const char *[]){"abort", "raise", NULL});
    return !number || number == SIGSTOP || number == SIGQUIT ||
           (number == SIGABRT && (is_anonymous || signal_is_from_outside(analysis)));
}

bool explain_deadlock(struct crash_analysis *analysis)
{
    struct wait_graph graph = graph_of(analysis);
    const bool is_explained =
        explain_cycle(analysis, &graph) ||
        explain_waits(analysis, &graph, CAUSE_DEADLOCK, wait_graph_stranded(&graph)) ||
        (is_snapshot(analysis) &&
         explain_waits(analysis, &graph, CAUSE_LOCK_WAIT, wait_graph_busiest(&graph)));
    wait_graph_deinit(&graph);
    return is_explained;
}

void append_lock_waits(struct crash_analysis *analysis)
{
    if (analysis->kind != CAUSE_ABORT && analysis->kind != CAUSE_SIGNAL)
        return;
    struct wait_graph graph = graph_of(analysis);
    if (graph.lock_waiter_count) {
        buffer_string(&analysis->text, "; meanwhile ");
        append_waits(analysis, &graph, wait_graph_busiest(&graph));
    }
    wait_graph_deinit(&graph);
}
