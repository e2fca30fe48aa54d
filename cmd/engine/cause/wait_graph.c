#include "cmd/engine/cause/wait_graph.h"

#include "core/process/glibc.h"
#include "core/process/thread_pointers.h"

/* The thread pointer is at the start of a struct pthread on x86, and at its end on ARM. */
static uint64_t descriptor_start(const struct process *process, const struct thread *thread,
                                 uint64_t size)
{
    return thread->thread_pointer - (process->arch->tls.points_at_itself ? 0 : size);
}

/* The thread in whose descriptor a join waits, or 0. Up to glibc 2.42 the word is the thread's id.
 * Since then it is `joinstate`, which comes later, and is 1 or 2 while the thread can be joined
 * (nptl/descr.h). No other word of a descriptor is a shared futex. */
static size_t joined_thread(struct process *process, const struct map *numbers,
                            struct futex_wait on)
{
    enum { JOINABLE = 2, LARGEST_DESCRIPTOR = 4 * THREAD_DESCRIPTOR_REACH };
    const uint64_t size =
        MIN(glibc_size(process, "pthread", THREAD_DESCRIPTOR_REACH), LARGEST_DESCRIPTOR);
    const uint64_t searched = on.owner <= JOINABLE ? size : 4;
    for (uint64_t back = 0, id;
         back < searched && process_read_uint(process, on.object - back, 4, &id); back += 4) {
        const size_t number = id ? map_get(numbers, id).number : 0;
        if (!number)
            continue;
        const struct thread *thread = &process->target->threads.items[number - 1];
        const uint64_t offset = on.object - descriptor_start(process, thread, size);
        if (thread->thread_pointer ? back <= offset && offset < size
                                   : is_listed_thread_id(process, on.object - back))
            return number;
    }
    return 0;
}

/* A debugger outside the process's pid namespace records other ids than the locks have. */
static bool has_foreign_id(struct process *process, const struct thread *thread)
{
    const uint64_t start = descriptor_start(process, thread, THREAD_DESCRIPTOR_REACH);
    for (uint64_t offset = 0, id; offset < THREAD_DESCRIPTOR_REACH; offset += 4)
        if (process_read_uint(process, start + offset, 4, &id) && id == thread->lwp)
            return false;
    return thread->thread_pointer;
}

/* Where no thread confirms the owner, other data may look like a lock, so the stack must agree. */
static bool stack_confirms(struct program *program, size_t thread, enum wait_kind kind)
{
    return kind == WAIT_RWLOCK ? sleeps_in(program, thread, "pthread_rwlock_")
                               : sleeps_in(program, thread, "pthread_mutex_") ||
                                     sleeps_in(program, thread, "pthread_cond_");
}

static struct wait resolve(struct program *program, const struct map *numbers, size_t thread,
                           struct futex_wait on)
{
    struct process *process = &program->process;
    if (on.kind == WAIT_JOIN) {
        const size_t joined = joined_thread(process, numbers, on);
        return joined ? (struct wait){on, .holder = joined} : (struct wait){0};
    }
    const size_t holder = on.owner ? map_get(numbers, on.owner).number : 0;
    if (holder)
        return (struct wait){on, .holder = holder};
    /* Without a thread's id in its place, nothing shows that a newer glibc has moved no field. */
    if (!on.kind || !stack_confirms(program, thread, on.kind) || glibc_age(process) == GLIBC_NEWER)
        return (struct wait){0};
    return (struct wait){on, .is_orphan =
                                 on.owner && !on.is_shared &&
                                 !has_foreign_id(process, &process->target->threads.items[thread])};
}

/* Of a wait that was not understood: whether it is in one of the functions whose waits we follow.
 * That takes the thread's stack, so a tested glibc is asked only about what looks like a mutex. */
static bool is_unconfirmed(struct program *program, size_t thread, struct futex_sleep sleep,
                           enum glibc_age age)
{
    if (age == GLIBC_TESTED)
        return sleep.is_like_mutex && sleeps_in(program, thread, "pthread_mutex_");
    return age == GLIBC_NEWER && (sleeps_in(program, thread, "pthread_mutex_") ||
                                  sleeps_in(program, thread, "pthread_rwlock_") ||
                                  sleeps_in(program, thread, "pthread_clockjoin"));
}

void wait_graph_count(struct wait_graph *graph)
{
    graph->lock_waiter_count = 0;
    struct map leaders = {0};
    for (size_t thread = 1; thread <= graph->thread_count; thread++) {
        struct wait *wait = &graph->waits[thread];
        wait->together = 0;
        if (!wait->on.kind)
            continue;
        wait->leader = map_get(&leaders, wait->on.object).number ?: thread;
        map_put_number(&leaders, wait->on.object, wait->leader);
        graph->waits[wait->leader].together++;
        graph->lock_waiter_count += waits_for_lock(wait);
    }
    map_deinit(&leaders);
}

struct wait_graph wait_graph_of(struct program *program, size_t signalled,
                                const struct machine_frame *interrupted)
{
    const size_t count = program->target->threads.count;
    struct wait_graph graph = {allocate_zeroed(count + 1, sizeof *graph.waits),
                               .thread_count = count};
    struct map numbers = {0};
    for (size_t i = 0; i < count; i++)
        map_put_number(&numbers, program->target->threads.items[i].lwp, i + 1);
    enum glibc_age age = GLIBC_UNKNOWN;
    bool has_age = false;
    for (size_t i = 0; i < count; i++) {
        struct futex_sleep sleep;
        const struct futex_wait on =
            futex_wait_of(program, i, i + 1 == signalled ? interrupted : NULL, &sleep);
        graph.waits[i + 1] = resolve(program, &numbers, i, on);
        graph.waits[i + 1].sleep = sleep;
        if (graph.waits[i + 1].on.kind || !sleep.is_asleep)
            continue;
        if (!has_age)
            age = glibc_age(&program->process);
        has_age = true;
        graph.unconfirmed_count += is_unconfirmed(program, i, sleep, age);
    }
    map_deinit(&numbers);
    for (struct wait *wait = graph.waits; wait <= graph.waits + count; wait++)
        if (wait->on.needs_blocked_owner && graph.waits[wait->holder].on.kind != WAIT_MUTEX)
            *wait = (struct wait){.sleep = wait->sleep};
    wait_graph_count(&graph);
    return graph;
}

void wait_graph_deinit(struct wait_graph *graph)
{
    free(graph->waits);
}

static size_t blocker(const struct wait *wait, bool only_mutexes)
{
    return wait->on.is_timed || (only_mutexes && wait->on.kind != WAIT_MUTEX) ? 0 : wait->holder;
}

static size_t find_cycle(const struct wait_graph *graph, bool only_mutexes)
{
    AUTO_FREE size_t *reached_from = allocate_zeroed(graph->thread_count + 1, sizeof *reached_from);
    for (size_t start = 1; start <= graph->thread_count; start++) {
        size_t thread = start;
        for (; thread && !reached_from[thread];
             thread = blocker(&graph->waits[thread], only_mutexes))
            reached_from[thread] = start;
        if (thread && reached_from[thread] == start)
            return thread;
    }
    return 0;
}

size_t wait_graph_cycle(const struct wait_graph *graph)
{
    /* Of several cycles, stored signatures name the first that is all mutexes. */
    return find_cycle(graph, true) ?: find_cycle(graph, false);
}

size_t wait_graph_stranded(const struct wait_graph *graph)
{
    size_t behind_readers = 0;
    bool all_are_stuck = true;
    for (size_t thread = 1; thread <= graph->thread_count; thread++) {
        const struct wait *wait = &graph->waits[thread];
        if (wait->is_orphan && !wait->on.is_timed)
            return thread;
        const bool is_behind_readers = wait->on.readers && !wait->on.is_shared;
        all_are_stuck &= !wait->on.is_timed && (wait->holder || is_behind_readers);
        if (is_behind_readers && !behind_readers)
            behind_readers = thread;
    }
    /* Readers are anonymous, but if no thread can run, none of them can. */
    return all_are_stuck ? behind_readers : 0;
}

bool wait_graph_is_at_standstill(const struct wait_graph *graph)
{
    for (size_t thread = 1; thread <= graph->thread_count; thread++) {
        const struct wait *wait = &graph->waits[thread];
        const struct futex_sleep *sleep = &wait->sleep;
        /* Another process may wake a futex that is not private. */
        if (wait->on.kind ? wait->on.is_timed || wait->on.is_shared
                          : !sleep->is_asleep || sleep->is_timed || !sleep->is_private)
            return false;
    }
    return true;
}
