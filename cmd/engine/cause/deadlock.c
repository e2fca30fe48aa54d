/* A hang, told from the wait-for graph: a deadlock, or else who waits for which lock. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/recognisers.h"

#include "cmd/engine/cause/names.h"
#include "core/base/text.h"

/* The clauses of one line. The waits that they leave out are counted. */
enum { MOST_CLAUSES = 6 };

/* One line about waits. Each is written twice: with the process's values, and without. */
struct wait_writer {
    const struct crash_facts *facts;
    struct buffer whole, hidden;
    ARRAY(struct named_lock {
        uint64_t address;
        const char *variable; /* that it lies in; "" if none */
        size_t number;        /* among the named locks of that variable, from 1 */
    })
    locks;
};

#define AUTO_WAIT_WRITER CLEANUP(wait_writer_deinit) struct wait_writer

static void wait_writer_deinit(struct wait_writer *writer)
{
    buffer_deinit(&writer->whole);
    buffer_deinit(&writer->hidden);
    array_deinit(&writer->locks);
}

PRINTF_LIKE(2, 3) static void append_words(struct wait_writer *out, const char *format, ...)
{
    const size_t start = out->whole.size;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&out->whole, format, arguments);
    va_end(arguments);
    buffer_append(&out->hidden, span_slice(buffer_span(&out->whole), start, UINT64_MAX));
}

static const char *hidden_text(struct wait_writer *writer)
{
    return arena_printable(&writer->facts->program->arena, buffer_span(&writer->hidden));
}

static bool conclude_written(struct wait_writer *writer, enum cause_kind kind, struct finding *out)
{
    const char *name = kind == CAUSE_DEADLOCK ? "deadlock" : "waiting for a lock";
    if (span_equal(buffer_span(&writer->whole), buffer_span(&writer->hidden)))
        return conclude(out, kind, "%s: %s", name, buffer_text(&writer->whole));
    conclude(out, kind, "%s: ", name);
    add_number(out, hidden_text(writer), "%s", buffer_text(&writer->whole));
    return true;
}

/* Of "NAME+OFFSET", the name; of an address, nothing. */
static const char *variable_in(const char *name, struct arena *arena)
{
    const char *plus = strrchr(name, '+');
    const bool has_offset = plus && plus[1] && !plus[1 + strspn(plus + 1, "0123456789")];
    const size_t size = has_offset ? (size_t)(plus - name) : strlen(name);
    return strncmp(name, "0x", 2) == 0 ? "" : arena_format(arena, "%.*s", (int)size, name);
}

static struct named_lock name_lock(struct wait_writer *writer, uint64_t address, const char *name)
{
    struct named_lock lock = {address, variable_in(name, &writer->facts->program->arena), 1};
    array_each (known, &writer->locks) {
        if (known->address == address)
            return *known;
        lock.number += strcmp(known->variable, lock.variable) == 0;
    }
    array_push(&writer->locks, lock);
    return lock;
}

/* An offset or an address may give away an index that the program computed. Without them, locks are
 * told apart by the order in which the line names them. */
static void append_lock(uint64_t address, struct wait_writer *out)
{
    AUTO_BUFFER name = {0};
    append_data_name(out->facts, address, &name);
    buffer_append(&out->whole, buffer_span(&name));
    const struct named_lock lock = name_lock(out, address, buffer_text(&name));
    buffer_string(&out->hidden, *lock.variable ? lock.variable : "lock");
    if (!*lock.variable || lock.number > 1)
        buffer_format(&out->hidden, "#%zu", lock.number);
}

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

static void append_thread(const struct crash_facts *facts, size_t thread, struct wait_writer *out)
{
    const char *function = function_of(facts, thread);
    append_words(out, "thread %zu%s%s", thread, *function ? " in " : "", function);
}

static void append_awaited(const struct wait *wait, struct wait_writer *out)
{
    if (waits_for_lock(wait))
        append_lock(wait->on.object, out);
    else
        append_words(out, "thread %zu to end", wait->holder);
}

static void append_left_out(size_t count, const char *where, struct wait_writer *out)
{
    if (count)
        append_words(out, "; %zu more %s %s", count, count == 1 ? "thread waits" : "threads wait",
                     where);
}

/* Cycles */

static void append_link(const struct crash_facts *facts, const struct wait_graph *graph,
                        const struct wait *behind, struct wait_writer *out)
{
    append_thread(facts, behind->holder, out);
    if (waits_for_lock(behind)) {
        append_words(out, " holds ");
        append_awaited(behind, out);
        append_words(out, " and");
    }
    append_words(out, " waits for ");
    append_awaited(&graph->waits[behind->holder], out);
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
    AUTO_WAIT_WRITER links = {.facts = facts};
    string_array functions = {0};
    size_t others = graph->lock_waiter_count;
    for (size_t thread = last; !functions.count || thread != last;
         thread = graph->waits[thread].holder) {
        if (functions.count < MOST_CLAUSES) {
            append_words(&links, "%s", functions.count ? "; " : "");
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
    return conclude_written(&links, CAUSE_DEADLOCK, out);
}

/* Waits without a cycle */

static void append_holder(const struct crash_facts *facts, const struct wait *wait,
                          struct wait_writer *out)
{
    append_words(out, ", held by ");
    /* The count and the id are read from the lock, which may have been overwritten. */
    if (wait->holder) {
        append_thread(facts, wait->holder, out);
    } else if (wait->on.readers) {
        buffer_format(&out->whole, "%" PRIu32 " reader%s", wait->on.readers,
                      wait->on.readers == 1 ? "" : "s");
        buffer_string(&out->hidden, "readers");
    } else {
        buffer_format(&out->whole, "LWP %" PRIu32, wait->on.owner);
        buffer_string(&out->hidden, "a thread");
        append_words(out, ", which %s",
                     wait->is_orphan ? "has exited or was left behind by fork"
                                     : "the core does not list");
    }
}

static void append_wait(const struct crash_facts *facts, const struct wait_graph *graph,
                        size_t thread, struct wait_writer *out)
{
    const struct wait *wait = &graph->waits[thread];
    const size_t others = graph->waits[wait->leader].together - 1;
    append_thread(facts, thread, out);
    append_words(out, "%s", wait->on.is_timed ? " waits with a time limit for " : " waits for ");
    append_awaited(wait, out);
    if (others)
        append_words(out, " (with %zu more)", others);
    if (waits_for_lock(wait))
        append_holder(facts, wait, out);
}

/* One clause for each lock: those on the way from `first` to whoever is not waiting, then others.
 */
static void append_waits(const struct crash_facts *facts, const struct wait_graph *graph,
                         size_t first, struct wait_writer *out)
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
            append_words(out, "%s", clauses++ ? "; " : "");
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
    AUTO_WAIT_WRITER waits = {.facts = facts};
    append_waits(facts, &facts->waits, waiter, &waits);
    out->thread = waiter;
    return conclude_written(&waits, kind, out);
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

void add_lock_waits(const struct crash_facts *facts, struct cause *cause)
{
    if (!facts->waits.lock_waiter_count)
        return;
    AUTO_WAIT_WRITER waits = {.facts = facts};
    append_waits(facts, &facts->waits, wait_graph_busiest(&facts->waits), &waits);
    cause->lock_waits = arena_printable(&facts->program->arena, buffer_span(&waits.whole));
    cause->lock_waits_stand_in = hidden_text(&waits);
}
