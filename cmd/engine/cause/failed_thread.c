/* The thread that failed, when another took the last signal: a crash handler may signal the whole
 * process, or wake a reporter and wait. Only physical frames are read, and no debug information. */
#include "cmd/engine/cause/failed_thread.h"

#include <signal.h>

#include "cmd/engine/cause/delivery.h"

/* How well a thread's handler accounts for the end of the process. */
enum evidence { NO_EVIDENCE, MAY_BE_BARRIER, WAITS_IN_HANDLER, SAME_SIGNAL, SENT_LAST_SIGNAL };

/* Collectors and pagers protect memory of their own, and carry on after the fault. */
static bool may_be_barrier(struct process *process, const struct signal_info *signal,
                           const struct machine_frame *interrupted)
{
    const uint64_t sp = interrupted->registers[process->arch->sp];
    const bool is_near_stack = signal->address - sp + FARTHEST_PROBE < 2 * (uint64_t)FARTHEST_PROBE;
    return signal->number == SIGSEGV && signal_has_address(signal) && !is_near_stack &&
           target_whole_region_at(process->target, signal->address).size &&
           !target_mapping_at(process->target, signal->address);
}

static enum evidence weigh_signal(const struct crash_facts *facts, const struct thread *thread,
                                  const struct machine_frame *top, const struct signal_info *signal,
                                  const struct machine_frame *interrupted)
{
    struct process *process = facts->process;
    const struct signal_info *last = &process->target->signal;
    const bool is_own =
        !last->has_code || (signal_was_sent(last) && last->sender_pid == process->target->pid);
    if (!is_crash_signal(signal->number))
        return NO_EVIDENCE;
    if (is_own && last->number && signal_raised_at(process, thread, top) == last->number)
        return SENT_LAST_SIGNAL;
    const bool is_same = is_own && signal->number == last->number;
    if (may_be_barrier(process, signal, interrupted))
        return is_same ? MAY_BE_BARRIER : NO_EVIDENCE;
    if (is_same)
        return SAME_SIGNAL;
    return is_at_system_call(process, top->pc) ? WAITS_IN_HANDLER : NO_EVIDENCE;
}

static unsigned weigh_stack(const struct crash_facts *facts, const struct thread *thread,
                            const struct stack *stack)
{
    const struct machine_frame *frames = stack->frames.items;
    enum evidence best = NO_EVIDENCE;
    struct delivery delivery = {.blocked_before = thread->blocked_signals};
    for (size_t i = 0; i + 1 < MIN(stack->frames.count, SUMMARY_DEPTH); i++) {
        /* A scan may come upon the frame of a handler that returned long ago. */
        if (!frames[i].is_trampoline || frames[i].found_by == FOUND_BY_SCAN)
            continue;
        delivery = delivery_at(facts, thread, &frames[i], delivery.blocked_before);
        const enum evidence found =
            weigh_signal(facts, thread, frames, &delivery.signal, &frames[i + 1]);
        best = MAX(best, found);
    }
    /* A handler that signals the process may return before the signal stops it. */
    if (!best && stack->frames.count && signal_was_sent(&facts->signal) && !facts->was_raised &&
        !is_at_system_call(facts->process, frames->pc) &&
        find_spent_delivery(facts, thread, frames, false, &delivery))
        return weigh_signal(facts, thread, frames, &delivery.signal, frames);
    return best;
}

/* A stack that nobody asked for is not kept, so that its files draw no warnings. */
unsigned weigh_physical_frames(const struct crash_facts *facts, size_t number, stack_weigher *weigh)
{
    struct program *program = facts->program;
    const struct thread *thread = &program->target->threads.items[number];
    if (program->stacks[number].program)
        return weigh(facts, thread, &program->stacks[number].physical);
    const struct registers registers = thread_registers(thread, program->target->arch);
    struct stack stack = {0};
    unwind_stack(&program->unwinder, &registers, SUMMARY_DEPTH, &stack);
    const unsigned evidence = weigh(facts, thread, &stack);
    array_deinit(&stack.frames);
    return evidence;
}

static unsigned weigh_thread(const struct crash_facts *facts, size_t number)
{
    return weigh_physical_frames(facts, number, weigh_stack);
}

bool choose_failed_thread(struct crash_facts *facts, struct range threads, thread_weigher *weigh,
                          unsigned proof)
{
    unsigned best = 0;
    for (size_t thread = threads.start; thread < threads.end && best != proof; thread++) {
        const unsigned evidence = weigh(facts, thread);
        if (evidence > best) {
            best = evidence;
            facts->failed_thread = thread;
        }
    }
    if (best)
        crash_facts_take_frames(facts, facts->failed_thread);
    return best;
}

bool find_thread_in_handler(struct crash_facts *facts)
{
    const struct target *target = facts->process->target;
    /* A running process has no last signal. A handler that waits may be waiting for us. */
    const bool is_running = target_goes_on(target);
    if (!facts->has_memory || (!facts->signal.number && !is_running))
        return false;
    /* Crash handlers let the first thread report, and make later ones wait. */
    if (facts->was_handled && is_crash_signal(facts->signal.number) &&
        (facts->was_raised || signal_is_from_outside(facts)))
        return false;
    const struct range others = {is_running ? 0 : 1, target->threads.count};
    if (!choose_failed_thread(facts, others, weigh_thread, SENT_LAST_SIGNAL))
        return false;
    facts->waits_in_handler = is_running;
    find_original_signal(facts);
    return true;
}
