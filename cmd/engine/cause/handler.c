/* Beneath a thread's crash handlers: the signal that the first of them was called for. */
#include <signal.h>

#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/failed_thread.h"

/* The frames between the last signal that was looked beneath and a trampoline. */
static const struct frame *find_in_handler(const struct crash_facts *facts, size_t trampoline,
                                           const char *name)
{
    struct thread_frames handler = facts->crashed;
    handler.frames.count = trampoline;
    return FRAME_NAMED(&handler, name);
}

/* qemu's cores have no siginfo, so only the stack can tell a handler's own fault from a raise. */
static bool handler_may_have_faulted(const struct crash_facts *facts, size_t trampoline)
{
    static const char *const raisers[] = {"raise",       "gsignal",        "kill",
                                          "tgkill",      "pthread_kill",   "syscall",
                                          "sigprocmask", "pthread_sigmask"};
    const struct signal_info *signal = &facts->signal;
    if (signal->has_code || facts->was_raised || signal->number == SIGABRT ||
        !is_crash_signal(signal->number))
        return signal_is_fault(signal);
    for (size_t i = 0; i < COUNT_OF(raisers); i++)
        if (find_in_handler(facts, trampoline, raisers[i]))
            return false;
    return true;
}

/* Whether the frames above a trampoline did no more than raise a signal or call abort. */
static bool only_passes_on(const struct crash_facts *facts, size_t trampoline)
{
    const struct frame *abort = find_in_handler(facts, trampoline, "abort");
    return facts->signal.number && !handler_may_have_faulted(facts, trampoline) &&
           !signal_is_from_outside(facts) && !was_woken_at(facts->process, facts->interrupted) &&
           (facts->was_handled ? facts->was_raised
                               : facts->crashed.stack == facts->program->stacks) &&
           (!abort || abort[1].machine->is_trampoline || frame_is_own(facts, abort + 1));
}

/* musl and older glibc block signals around the call that raises one, so it arrives later. In a
 * handler's forked child, its sender then seems to be another process. */
static void recognise_raise(const struct crash_facts *facts, size_t trampoline,
                            struct delivery *delivery)
{
    enum { DEEPEST_RAISE = 5 };
    struct thread_frames beneath = facts->crashed;
    beneath.first = trampoline + 1;
    beneath.frames.count = MIN(beneath.frames.count, beneath.first + DEEPEST_RAISE);
    const struct signal_info *signal = &delivery->signal;
    const bool may_be_own =
        !signal->has_code || (signal->number == SIGABRT && signal->code == SI_TKILL);
    if (may_be_own && FRAME_NAMED(&beneath, "abort")) {
        delivery->signal = (struct signal_info){SIGABRT, true, SI_TKILL,
                                                .sender_pid = facts->process->target->pid};
        delivery->was_raised = true;
    }
}

/* A handler that raises a signal which no evidence contradicts is taken to pass on its own. */
static void accept_delivery(struct crash_facts *facts, const struct delivery *delivery)
{
    facts->signal = delivery->signal.number ? delivery->signal
                                            : (struct signal_info){.number = facts->signal.number};
    facts->was_handled = true;
    facts->was_trapped = delivery->was_trapped;
    facts->was_raised = delivery->was_raised;
}

/* Returns the signal mask outside the handler. */
static uint64_t look_beneath(struct crash_facts *facts, size_t number, uint64_t blocked)
{
    const struct machine_frame *trampoline = facts->crashed.frames.items[number].machine;
    struct delivery delivery =
        delivery_at(facts, facts->crashed.stack->thread, trampoline, blocked);
    recognise_raise(facts, number, &delivery);
    if (signal_is_fault(&delivery.signal) || is_crash_signal(delivery.signal.number) ||
        only_passes_on(facts, number)) {
        facts->is_signal_unknown =
            !delivery.signal.number && find_in_handler(facts, number, "abort");
        accept_delivery(facts, &delivery);
        facts->interrupted = trampoline + 1;
        facts->crashed.first = number + 1;
    }
    return delivery.blocked_before;
}

/* A signal that a handler raises stays blocked until it has returned. */
static void look_for_returned_handler(struct crash_facts *facts)
{
    struct delivery delivery;
    if (signal_was_sent(&facts->signal) && !signal_is_from_outside(facts) && !facts->was_raised &&
        !was_woken_at(facts->process, facts->interrupted) &&
        !FRAME_NAMED(&facts->crashed, "abort") &&
        find_spent_delivery(facts, facts->crashed.stack->thread, facts->interrupted, true,
                            &delivery))
        accept_delivery(facts, &delivery);
}

static bool stopped_at_trap(const struct arch *arch, const struct thread *thread)
{
    for (uint8_t i = 0; arch->decode_trap && i < arch->slot_count; i++)
        if (arch->slots[i].kind == SLOT_FLAGS)
            return arch->decode_trap(0, 0, 0, span_element(thread->registers, i, arch->word_size))
                       .kind != TRAP_NONE;
    return false;
}

void find_original_signal(struct crash_facts *facts)
{
    const frame_array *frames = &facts->crashed.frames;
    const struct thread *thread = facts->crashed.stack->thread;
    facts->signal = facts->process->target->signal;
    facts->interrupted = frames->items[0].machine;
    facts->crashed.first = 0;
    facts->was_handled = false;
    facts->is_signal_unknown = false;
    if (!facts->signal.number && !facts->waits_in_handler)
        return;
    facts->was_trapped = stopped_at_trap(facts->process->arch, thread);
    facts->was_raised = signal_raised_at(facts->process, thread, facts->interrupted);
    uint64_t blocked = thread->blocked_signals;
    for (size_t i = 0; i + 1 < frames->count; i++)
        if (frames->items[i].machine->is_trampoline)
            blocked = look_beneath(facts, i, blocked);
    if (!facts->was_handled)
        look_for_returned_handler(facts);
}

void pass_handlers_by_names(struct crash_facts *facts)
{
    const frame_array *frames = &facts->crashed.frames;
    facts->interrupted = frames->items[0].machine;
    for (size_t i = 0; i + 1 < frames->count; i++) {
        if (!frames->items[i].machine->is_trampoline || !only_passes_on(facts, i))
            continue;
        struct delivery delivery = {0};
        recognise_raise(facts, i, &delivery);
        facts->is_signal_unknown = !delivery.signal.number && find_in_handler(facts, i, "abort");
        accept_delivery(facts, &delivery);
        facts->interrupted = frames->items[i].machine + 1;
        facts->crashed.first = i + 1;
    }
}
