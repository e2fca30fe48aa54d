/* A cycle of threads, each waiting without a time limit for a glibc mutex that the next one holds.
 * A futex call's arguments stay in their registers, and a mutex records its owner. */
#include <inttypes.h>
#include <linux/futex.h>

#include "cmd/engine/cause/analysis.h"

struct wait {
    uint64_t mutex;
    size_t holder; /* its thread's number; 0 if the thread waits for no mutex */
    size_t walk;   /* the number of the thread from which it was first reached */
};

/* The kernel's id of the thread that holds the mutex which these registers wait for, or 0. */
static uint32_t awaited_owner(struct process *process, const uint64_t *registers)
{
    enum { CONTENDED = 2, OWNER_OFFSET = 8 };
    const uint8_t *arguments = process->arch->system_call_arguments;
    const uint64_t mutex = registers[arguments[0]];
    const uint32_t operation = (uint32_t)registers[arguments[1]] & ~(uint32_t)FUTEX_PRIVATE_FLAG;
    const uint32_t expected = (uint32_t)registers[arguments[2]];
    const bool is_wait =
        operation == FUTEX_WAIT && (expected == CONTENDED || (expected & FUTEX_WAITERS));
    uint64_t lock, owner;
    if ((!is_wait && operation != FUTEX_LOCK_PI) || registers[arguments[3]] ||
        !process_read_uint(process, mutex, 4, &lock) ||
        !process_read_uint(process, mutex + OWNER_OFFSET, 4, &owner) ||
        !is_at_system_call(process, registers[process->arch->pc]))
        return 0;
    /* Robust and priority-inheriting mutexes have the owner in the lock too. */
    return lock == CONTENDED || lock == (owner | FUTEX_WAITERS) ? (uint32_t)owner : 0;
}

/* By thread number. */
static struct wait *list_waits(struct crash_analysis *analysis)
{
    struct process *process = analysis->process;
    const size_t count = process->target->threads.count;
    struct wait *waits = allocate_zeroed(count + 1, sizeof *waits);
    struct map numbers = {0};
    for (size_t i = 0; i < count; i++)
        map_put_number(&numbers, process->target->threads.items[i].lwp, i + 1);
    for (size_t i = 0; i < count; i++) {
        const struct registers now =
            thread_registers(&process->target->threads.items[i], process->arch);
        const uint64_t *registers = i ? now.value : analysis->interrupted->registers;
        const uint32_t owner = awaited_owner(process, registers);
        waits[i + 1] = (struct wait){registers[process->arch->system_call_arguments[0]],
                                     .holder = owner ? map_get(&numbers, owner).number : 0};
    }
    map_deinit(&numbers);
    return waits;
}

/* The number of a thread in a cycle, or 0. */
static size_t find_cycle(struct wait *waits, size_t count)
{
    for (size_t start = 1; start <= count; start++) {
        size_t thread = start;
        for (; thread && !waits[thread].walk; thread = waits[thread].holder)
            waits[thread].walk = start;
        if (thread && waits[thread].walk == start)
            return thread;
    }
    return 0;
}

static const char *append_waiter(struct crash_analysis *analysis, size_t thread, uint64_t held,
                                 uint64_t wanted)
{
    struct trail trail = trail_of(analysis, thread - 1);
    trail.first = thread == 1 ? analysis->crashed.first : 0;
    const struct frame *own = trail_next_own(analysis, &trail, NULL);
    AUTO_BUFFER name = {0};
    buffer_format(&analysis->text, "thread %zu", thread);
    if (own) {
        append_stable_name(own, &name);
        buffer_format(&analysis->text, " in %s", buffer_text(&name));
    }
    buffer_string(&analysis->text, " holds ");
    append_data_name(analysis, held, &analysis->text);
    buffer_string(&analysis->text, " and waits for ");
    append_data_name(analysis, wanted, &analysis->text);
    array_deinit(&trail.frames);
    return arena_text(&analysis->program->arena, buffer_span(&name));
}

bool explain_deadlock(struct crash_analysis *analysis)
{
    const size_t count = analysis->process->target->threads.count;
    AUTO_FREE struct wait *waits = list_waits(analysis);
    const size_t last = find_cycle(waits, count);
    if (!last)
        return false;
    string_array places = {0};
    conclude(analysis, CAUSE_DEADLOCK, "deadlock: ");
    for (size_t thread = last; !places.count || thread != last; thread = waits[thread].holder) {
        const size_t holder = waits[thread].holder;
        buffer_string(&analysis->text, places.count ? "; " : "");
        const char *place =
            append_waiter(analysis, holder, waits[thread].mutex, waits[holder].mutex);
        array_push(&places, place);
    }
    append_sorted_names(&places, &analysis->identity);
    analysis->identity_has_place = true;
    /* The thread that took the signal is only a bystander. */
    if (last != 1) {
        array_deinit(&analysis->crashed.frames);
        analysis->crashed = trail_of(analysis, waits[last].holder - 1);
    }
    return true;
}
