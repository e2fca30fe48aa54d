/* A hang, told from the wait-for graph: a deadlock, or else who waits for which lock. */
#include <inttypes.h>

#include "cmd/engine/cause/recognisers.h"

#include "cmd/engine/cause/activity.h"
#include "cmd/engine/cause/lock_name.h"
#include "cmd/engine/cause/names.h"
#include "core/base/plural.h"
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

static struct named_lock name_lock(struct wait_writer *writer, uint64_t address,
                                   const char *variable)
{
    struct named_lock lock = {address, variable, 1};
    array_each (known, &writer->locks) {
        if (known->address == address)
            return *known;
        lock.number += strcmp(known->variable, lock.variable) == 0;
    }
    array_push(&writer->locks, lock);
    return lock;
}

/* An offset, an index or an address may give away what the program computed. Without them, locks
 * are told apart by the order in which the line names them. */
static void append_hidden_lock(uint64_t address, const char *variable, struct wait_writer *out)
{
    const struct named_lock lock = name_lock(out, address, variable);
    buffer_string(&out->hidden, *lock.variable ? lock.variable : "lock");
    if (!*lock.variable || lock.number > 1)
        buffer_format(&out->hidden, "#%zu", lock.number);
}

/* A variable of the thread that the clause is about says most. The waiter is the likeliest to have
 * one. Two locks may be `to->lock` in two threads, so the address follows. */
static void append_unnamed_lock(size_t waiter, size_t subject, struct wait_writer *out)
{
    const struct crash_facts *facts = out->facts;
    const uint64_t address = facts->waits.waits[waiter].on.object;
    struct lock_path path = {0};
    if (facts->waits.waits[waiter].on.kind == WAIT_SCRIPT_LOCK)
        path.hidden = facts->activities[waiter].script.name;
    else
        path = find_lock_path(facts, subject, address);
    if (!path.hidden && subject != waiter)
        path = find_lock_path(facts, waiter, address);
    if (path.hidden)
        buffer_format(&out->whole, "%s (0x%" PRIx64 ")", path.whole ?: path.hidden, address);
    else
        buffer_format(&out->whole, "0x%" PRIx64, address);
    append_hidden_lock(address, path.hidden ?: "", out);
}

static void append_lock(size_t waiter, size_t subject, struct wait_writer *out)
{
    const struct futex_wait *on = &out->facts->waits.waits[waiter].on;
    if (on->kind == WAIT_GLOBAL_LOCK || on->lacks_object) {
        append_words(out, "%s",
                     on->lacks_object ? "an initialiser to end"
                                      : out->facts->activities[waiter].script.name);
        return;
    }
    AUTO_BUFFER name = {0};
    append_data_name(out->facts, on->object, &name);
    const char *variable = variable_in(buffer_text(&name), &out->facts->program->arena);
    if (!*variable) {
        append_unnamed_lock(waiter, subject, out);
        return;
    }
    buffer_append(&out->whole, buffer_span(&name));
    append_hidden_lock(on->object, variable, out);
}

/* The innermost function of the program's own in a thread, or "". An interpreter's is the same for
 * every script, so the script's stands for it. */
static const char *function_of(const struct crash_facts *facts, size_t thread)
{
    struct thread_frames stack = frames_at_work(facts, thread);
    const struct frame *own = next_own_frame(facts, &stack, NULL);
    /* One wrapper serves all of a program's locks. */
    while (locks_for_caller(facts, &stack, own))
        own = next_own_frame(facts, &stack, own);
    const char *name = own ? stable_name_of(own) : "";
    if (own && facts->activities && is_interpreter_code(facts->program, own->location))
        name = facts->activities[thread].function ?: name;
    array_deinit(&stack.frames);
    return name;
}

/* The same for a signature. Those that only stacks show also have their callers. */
static const char *signed_function_of(const struct crash_facts *facts, size_t thread)
{
    return facts->waits.waits[thread].on.kind > WAIT_JOIN ? facts->activities[thread].stable_name
                                                          : function_of(facts, thread);
}

static void append_thread(const struct crash_facts *facts, size_t thread, struct wait_writer *out)
{
    const char *function = function_of(facts, thread);
    append_words(out, "thread %zu%s%s", thread, *function ? " in " : "", function);
}

static void append_awaited(size_t waiter, size_t subject, struct wait_writer *out)
{
    const struct wait *wait = &out->facts->waits.waits[waiter];
    if (waits_for_lock(wait))
        append_lock(waiter, subject, out);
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

/* Of the thread that `behind` waits for. */
static void append_link(const struct crash_facts *facts, size_t behind, struct wait_writer *out)
{
    const struct wait *wait = &facts->waits.waits[behind];
    append_thread(facts, wait->holder, out);
    if (waits_for_lock(wait)) {
        append_words(out, " holds ");
        append_awaited(behind, wait->holder, out);
        append_words(out, " and");
    }
    append_words(out, " waits for ");
    append_awaited(wait->holder, wait->holder, out);
}

/* Any thread of an interpreter may wait for its global lock, wherever it is. */
static bool asked_for_lock(const struct wait *wait)
{
    return waits_for_lock(wait) && wait->on.kind != WAIT_GLOBAL_LOCK;
}

/* A thread that asked for a lock says more than one that joins. */
static size_t thread_to_blame(const struct crash_facts *facts, size_t last)
{
    const struct wait *waits = facts->waits.waits;
    const size_t first = last == crashed_thread_number(facts) ? last : waits[last].holder;
    size_t thread = first;
    while (!asked_for_lock(&waits[thread]) && waits[thread].holder != first)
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
    uint32_t *cycle = arena_allocate(out->arena, graph->thread_count * sizeof *cycle);
    size_t others = graph->lock_waiter_count;
    for (size_t thread = last; !functions.count || thread != last;
         thread = graph->waits[thread].holder) {
        if (functions.count < MOST_CLAUSES) {
            append_words(&links, "%s", functions.count ? "; " : "");
            append_link(facts, thread, &links);
        }
        const bool is_anywhere = graph->waits[thread].on.kind == WAIT_GLOBAL_LOCK;
        const char *function =
            is_anywhere ? facts->activities[thread].script.name : signed_function_of(facts, thread);
        cycle[functions.count] = (uint32_t)thread;
        array_push(&functions, function);
        others -= waits_for_lock(&graph->waits[thread]);
    }
    append_left_out(functions.count - MIN(functions.count, MOST_CLAUSES), "in the cycle", &links);
    append_left_out(others, "for a lock", &links);

    out->cycle = (struct thread_numbers){cycle, functions.count};
    set_detail_to_functions(out, &functions);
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
        const struct activity *activity =
            facts->activities ? &facts->activities[wait->holder] : NULL;
        if (activity && activity->call && !facts->waits.waits[wait->holder].on.kind &&
            activity_is_blocked(activity))
            append_words(out, ", which waits in %s", activity->call);
    } else if (wait->on.readers) {
        buffer_format(&out->whole, "%" PRIu32 " reader%s", wait->on.readers,
                      plural(wait->on.readers));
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
    append_awaited(thread, thread, out);
    if (others)
        append_words(out, " (with %zu more)", others);
    if (waits_for_lock(wait) && !lacks_holder(wait))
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

/* A waiter for the lock with the most waiters, or 0. Threads have other numbers in each capture, so
 * their functions choose among them. */
static size_t busiest_waiter(const struct crash_facts *facts)
{
    const struct wait *waits = facts->waits.waits;
    size_t best = 0, best_count = 0;
    for (size_t thread = 1; thread <= facts->waits.thread_count; thread++) {
        if (!waits_for_lock(&waits[thread]))
            continue;
        const size_t count = waits[waits[thread].leader].together;
        if (!best || count > best_count ||
            (count == best_count && facts->activities &&
             strcmp(facts->activities[thread].stable_name, facts->activities[best].stable_name) <
                 0)) {
            best = thread;
            best_count = count;
        }
    }
    return best;
}

/* The thread at the end of a chain of waits. One with a time limit may close a cycle. */
static size_t last_in_chain(const struct wait_graph *graph, size_t thread)
{
    for (size_t i = 0; i < graph->thread_count; i++) {
        if (!graph->waits[thread].holder)
            return thread;
        thread = graph->waits[thread].holder;
    }
    return 0;
}

/* Where no holder is known, any waiter may be one. */
static void sign_by_waiters(const struct crash_facts *facts, struct finding *out)
{
    string_array functions = {0};
    for (size_t thread = 1; thread <= facts->waits.thread_count; thread++)
        if (asked_for_lock(&facts->waits.waits[thread]))
            array_push(&functions, facts->activities[thread].stable_name);
    set_detail_to_functions(out, &functions);
}

/* A lock that records no holder is stranded too if no thread can run. */
static size_t waiter_at_standstill(const struct crash_facts *facts)
{
    const struct wait_graph *graph = &facts->waits;
    size_t best = 0;
    if (!facts->activities || graph->unconfirmed_count || !wait_graph_is_at_standstill(graph))
        return 0;
    for (size_t thread = 1; thread <= graph->thread_count; thread++)
        if (lacks_holder(&graph->waits[thread]) &&
            (!best || strcmp(facts->activities[thread].stable_name,
                             facts->activities[best].stable_name) < 0))
            best = thread;
    return best;
}

bool recognise_stranded_lock(const struct crash_facts *facts, struct finding *out)
{
    if (conclude_waits(facts, CAUSE_DEADLOCK, wait_graph_stranded(&facts->waits), out))
        return true;
    if (!conclude_waits(facts, CAUSE_DEADLOCK, waiter_at_standstill(facts), out))
        return false;
    add_constant(out, "; no thread is left to run");
    sign_by_waiters(facts, out);
    return true;
}

bool recognise_lock_wait(const struct crash_facts *facts, struct finding *out)
{
    const size_t waiter = facts->activities ? busiest_waiter(facts) : 0;
    if (!conclude_waits(facts, CAUSE_LOCK_WAIT, waiter, out))
        return false;
    const size_t last = last_in_chain(&facts->waits, waiter);
    const struct activity *holder = &facts->activities[last];
    if (facts->waits.waits[waiter].on.kind == WAIT_GLOBAL_LOCK) {
        out->thread = facts->waits.waits[waiter].holder;
        set_detail(out, span_of_string(facts->activities[out->thread].stable_name));
        out->cause.detail_names_place = true;
    } else if (last && lacks_holder(&facts->waits.waits[last])) {
        sign_by_waiters(facts, out);
    } else if (last && last != waiter && activity_is_blocked(holder)) {
        /* One lock hangs for as many reasons as its holders have to block. */
        set_detail(out, span_of_string(holder->stable_name));
    }
    return true;
}

void add_lock_waits(const struct crash_facts *facts, struct cause *cause)
{
    if (!facts->waits.lock_waiter_count)
        return;
    AUTO_WAIT_WRITER waits = {.facts = facts};
    append_waits(facts, &facts->waits, busiest_waiter(facts), &waits);
    cause->lock_waits = arena_printable(&facts->program->arena, buffer_span(&waits.whole));
    cause->lock_waits_stand_in = hidden_text(&waits);
}
