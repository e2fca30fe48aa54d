/* A hang, told from the wait-for graph: a deadlock, or else who waits for which lock. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/recognisers.h"

#include "cmd/engine/cause/names.h"
#include "core/base/text.h"

/* The clauses of one line. The waits that they leave out are counted. */
enum { MOST_CLAUSES = 6 };

/* The innermost function of the program's own in a thread, or "". */
static const char *function_of(const struct crash_facts *facts, size_t thread)
{
    struct thread_frames stack = thread_frames_of(facts->program, thread - 1);
    stack.first = thread == crashed_thread_number(facts) ? facts->crashed.first : 0;
    const struct frame *own = next_own_frame(facts, &stack, NULL);
    AUTO_BUFFER name = {0};
    if (own)
        append_stable_name(own, &name);
    array_deinit(&stack.frames);
    return arena_text(&facts->program->arena, buffer_span(&name));
}

static void append_thread(const struct crash_facts *facts, size_t thread, struct buffer *out)
{
    const char *function = function_of(facts, thread);
    buffer_format(out, "thread %zu%s%s", thread, *function ? " in " : "", function);
}

static void append_awaited(const struct crash_facts *facts, const struct wait *wait,
                           struct buffer *out)
{
    if (waits_for_lock(wait))
        append_data_name(facts, wait->on.object, out);
    else
        buffer_format(out, "thread %zu to end", wait->holder);
}

static void append_left_out(size_t count, const char *where, struct buffer *out)
{
    if (count)
        buffer_format(out, "; %zu more %s %s", count, count == 1 ? "thread waits" : "threads wait",
                      where);
}

/* Cycles */

static void append_link(const struct crash_facts *facts, const struct wait_graph *graph,
                        const struct wait *behind, struct buffer *out)
{
    append_thread(facts, behind->holder, out);
    if (waits_for_lock(behind)) {
        buffer_string(out, " holds ");
        append_awaited(facts, behind, out);
        buffer_string(out, " and");
    }
    buffer_string(out, " waits for ");
    append_awaited(facts, &graph->waits[behind->holder], out);
}

/* A thread that asked for a lock says more than one that joins. */
static size_t thread_to_blame(const struct crash_facts *facts, size_t last)
{
    const struct wait *waits = facts->waits.waits;
    const size_t first = last == crashed_thread_number(facts) ? last : waits[last].holder;
    size_t thread = first;
    while (!waits_for_lock(&waits[thread]) && waits[thread].holder != first)
        thread = waits[thread].holder;
    return thread;
}

bool recognise_lock_cycle(const struct crash_facts *facts, struct finding *out)
{
    const struct wait_graph *graph = &facts->waits;
    const size_t last = wait_graph_cycle(graph);
    if (!last)
        return false;
    AUTO_BUFFER links = {0};
    string_array functions = {0};
    size_t others = graph->lock_waiter_count;
    for (size_t thread = last; !functions.count || thread != last;
         thread = graph->waits[thread].holder) {
        if (functions.count < MOST_CLAUSES) {
            buffer_string(&links, functions.count ? "; " : "");
            append_link(facts, graph, &graph->waits[thread], &links);
        }
        const char *function = function_of(facts, thread);
        array_push(&functions, function);
        others -= waits_for_lock(&graph->waits[thread]);
    }
    append_left_out(functions.count - MIN(functions.count, MOST_CLAUSES), "in the cycle", &links);
    append_left_out(others, "for a lock", &links);

    AUTO_BUFFER names = {0};
    append_sorted_names(&functions, &names);
    set_detail(out, buffer_span(&names));
    out->cause.detail_names_place = true;
    out->thread = thread_to_blame(facts, last);
    return conclude(out, CAUSE_DEADLOCK, "deadlock: %s", buffer_text(&links));
}

/* Waits without a cycle */

static void append_holder(const struct crash_facts *facts, const struct wait *wait,
                          struct buffer *out)
{
    buffer_string(out, ", held by ");
    if (wait->holder)
        append_thread(facts, wait->holder, out);
    else if (wait->on.readers)
        buffer_format(out, "%" PRIu32 " reader%s", wait->on.readers,
                      wait->on.readers == 1 ? "" : "s");
    else
        buffer_format(out, "LWP %" PRIu32 ", which %s", wait->on.owner,
                      wait->is_orphan ? "has exited or was left behind by fork"
                                      : "the core does not list");
}

static void append_wait(const struct crash_facts *facts, const struct wait_graph *graph,
                        size_t thread, struct buffer *out)
{
    const struct wait *wait = &graph->waits[thread];
    const size_t others = graph->waits[wait->leader].together - 1;
    append_thread(facts, thread, out);
    buffer_string(out, wait->on.is_timed ? " waits with a time limit for " : " waits for ");
    append_awaited(facts, wait, out);
    if (others)
        buffer_format(out, " (with %zu more)", others);
    if (waits_for_lock(wait))
        append_holder(facts, wait, out);
}

/* One clause for each lock: those on the way from `first` to whoever is not waiting, then others.
 */
static void append_waits(const struct crash_facts *facts, const struct wait_graph *graph,
                         size_t first, struct buffer *out)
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
            buffer_string(out, clauses++ ? "; " : "");
            append_wait(facts, graph, thread, out);
            is_told[wait->leader] = true;
            untold -= waits_for_lock(wait) ? MIN(untold, graph->waits[wait->leader].together) : 0;
        }
    }
    append_left_out(untold, "for a lock", out);
}

/* The thread that took the signal may be only a bystander, so the place is the waiter's. */
static bool conclude_waits(const struct crash_facts *facts, enum cause_kind kind, size_t waiter,
                           struct finding *out)
{
    if (!waiter)
        return false;
    AUTO_BUFFER waits = {0};
    append_waits(facts, &facts->waits, waiter, &waits);
    out->thread = waiter;
    return conclude(out, kind, "%s: %s", kind == CAUSE_DEADLOCK ? "deadlock" : "waiting for a lock",
                    buffer_text(&waits));
}

/* Whether someone took the core to see what the process was doing. */
static bool is_snapshot(const struct crash_facts *facts)
{
    const int number = facts->signal.number;
    /* A handler may lose the sender, but the stack shows whether the thread raised the signal. */
    const bool is_anonymous =
        facts->was_handled && !facts->signal.has_code && !facts->is_signal_unknown &&
        !find_frame(&facts->crashed, (const char *[]){"abort", "raise", NULL});
    return !number || number == SIGSTOP || number == SIGQUIT ||
           (number == SIGABRT && (is_anonymous || signal_is_from_outside(facts)));
}

bool recognise_stranded_lock(const struct crash_facts *facts, struct finding *out)
{
    return conclude_waits(facts, CAUSE_DEADLOCK, wait_graph_stranded(&facts->waits), out);
}

bool recognise_lock_wait(const struct crash_facts *facts, struct finding *out)
{
    return is_snapshot(facts) &&
           conclude_waits(facts, CAUSE_LOCK_WAIT, wait_graph_busiest(&facts->waits), out);
}

const char *describe_lock_waits(const struct crash_facts *facts)
{
    if (!facts->waits.lock_waiter_count)
        return NULL;
    AUTO_BUFFER waits = {0};
    append_waits(facts, &facts->waits, wait_graph_busiest(&facts->waits), &waits);
    return arena_printable(&facts->program->arena, buffer_span(&waits));
}
