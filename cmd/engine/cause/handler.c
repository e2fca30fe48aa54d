/* Beneath a thread's crash handlers: the signal that the first of them was called for. */
#include <signal.h>

#include "cmd/engine/cause/delivery.h"

bool signal_is_from_outside(const struct crash_analysis *analysis)
{
    const struct signal_info *signal = &analysis->signal;
    return signal_was_sent(signal) && signal->sender_pid != analysis->process->target->pid;
}

/* The frames between the last signal that was looked beneath and a trampoline. */
static const struct frame *find_in_handler(const struct crash_analysis *analysis, size_t trampoline,
                                           const char *name)
{
    struct trail handler = analysis->crashed;
    handler.frames.count = trampoline;
    return trail_find(&handler, (const char *[]){name, NULL});
}

/* qemu's cores have no siginfo, so only the stack can tell a handler's own fault from a raise. */
static bool handler_may_have_faulted(const struct crash_analysis *analysis, size_t trampoline)
{
    static const char *const raisers[] = {"raise",       "gsignal",        "kill",
                                          "tgkill",      "pthread_kill",   "syscall",
                                          "sigprocmask", "pthread_sigmask"};
    const struct signal_info *signal = &analysis->signal;
    if (signal->has_code || analysis->was_raised || signal->number == SIGABRT ||
        !is_crash_signal(signal->number))
        return signal_is_fault(signal);
    for (size_t i = 0; i < COUNT_OF(raisers); i++)
        if (find_in_handler(analysis, trampoline, raisers[i]))
            return false;
    return true;
}

/* Whether the frames above a trampoline did no more than raise a signal or call abort. */
static bool only_passes_on(const struct crash_analysis *analysis, size_t trampoline)
{
    const struct frame *abort = find_in_handler(analysis, trampoline, "abort");
    return analysis->signal.number && !handler_may_have_faulted(analysis, trampoline) &&
           !signal_is_from_outside(analysis) &&
           !was_woken_at(analysis->process, analysis->interrupted) &&
           (analysis->was_handled ? analysis->was_raised
                                  : analysis->crashed.stack == analysis->program->stacks) &&
           (!abort || abort[1].machine->is_trampoline || frame_is_own(analysis, abort + 1));
}

/* musl and older glibc block signals around the call that raises one, so it arrives later. */
static void recognise_raise(const struct crash_analysis *analysis, size_t trampoline,
                            struct delivery *delivery)
{
    enum { DEEPEST_RAISE = 5 };
    struct trail beneath = analysis->crashed;
    beneath.first = trampoline + 1;
    beneath.frames.count = MIN(beneath.frames.count, beneath.first + DEEPEST_RAISE);
    if (!delivery->signal.has_code && trail_find(&beneath, (const char *[]){"abort", NULL})) {
        delivery->signal = (struct signal_info){SIGABRT, true, SI_TKILL,
                                                .sender_pid = analysis->process->target->pid};
        delivery->was_raised = true;
    }
}

/* A handler that raises a signal which no evidence contradicts is taken to pass on its own. */
static void accept_delivery(struct crash_analysis *analysis, const struct delivery *delivery)
{
    analysis->signal = delivery->signal.number
                           ? delivery->signal
                           : (struct signal_info){.number = analysis->signal.number};
    analysis->was_handled = true;
    analysis->was_trapped = delivery->was_trapped;
    analysis->was_raised = delivery->was_raised;
}

/* Returns the signal mask outside the handler. */
static uint64_t look_beneath(struct crash_analysis *analysis, size_t number, uint64_t blocked)
{
    const struct machine_frame *trampoline = analysis->crashed.frames.items[number].machine;
    struct delivery delivery =
        delivery_at(analysis, analysis->crashed.stack->thread, trampoline, blocked);
    recognise_raise(analysis, number, &delivery);
    if (signal_is_fault(&delivery.signal) || is_crash_signal(delivery.signal.number) ||
        only_passes_on(analysis, number)) {
        analysis->is_signal_unknown =
            !delivery.signal.number && find_in_handler(analysis, number, "abort");
        accept_delivery(analysis, &delivery);
        analysis->interrupted = trampoline + 1;
        analysis->crashed.first = number + 1;
    }
    return delivery.blocked_before;
}

/* A signal that a handler raises stays blocked until it has returned. */
static void look_for_returned_handler(struct crash_analysis *analysis)
{
    struct delivery delivery;
    if (signal_was_sent(&analysis->signal) && !signal_is_from_outside(analysis) &&
        !analysis->was_raised && !was_woken_at(analysis->process, analysis->interrupted) &&
        !trail_find(&analysis->crashed, (const char *[]){"abort", NULL}) &&
        find_spent_delivery(analysis, analysis->crashed.stack->thread, analysis->interrupted, true,
                            &delivery))
        accept_delivery(analysis, &delivery);
}

static bool stopped_at_trap(const struct arch *arch, const struct thread *thread)
{
    for (uint8_t i = 0; arch->decode_trap && i < arch->slot_count; i++)
        if (arch->slots[i].kind == SLOT_FLAGS)
            return arch->decode_trap(0, 0, 0, span_element(thread->registers, i, arch->word_size))
                       .kind != TRAP_NONE;
    return false;
}

void find_original_signal(struct crash_analysis *analysis)
{
    const frame_array *frames = &analysis->crashed.frames;
    const struct thread *thread = analysis->crashed.stack->thread;
    analysis->signal = analysis->process->target->signal;
    analysis->interrupted = frames->items[0].machine;
    analysis->was_handled = analysis->is_signal_unknown = false;
    if (!analysis->signal.number && !analysis->waits_in_handler)
        return;
    analysis->was_trapped = stopped_at_trap(analysis->process->arch, thread);
    analysis->was_raised = signal_raised_at(analysis->process, thread, analysis->interrupted);
    uint64_t blocked = thread->blocked_signals;
    for (size_t i = 0; i + 1 < frames->count; i++)
        if (frames->items[i].machine->is_trampoline)
            blocked = look_beneath(analysis, i, blocked);
    if (!analysis->was_handled)
        look_for_returned_handler(analysis);
}

void pass_handlers_by_names(struct crash_analysis *analysis)
{
    const frame_array *frames = &analysis->crashed.frames;
    analysis->interrupted = frames->items[0].machine;
    for (size_t i = 0; i + 1 < frames->count; i++) {
        if (!frames->items[i].machine->is_trampoline || !only_passes_on(analysis, i))
            continue;
        struct delivery delivery = {0};
        recognise_raise(analysis, i, &delivery);
        analysis->is_signal_unknown =
            !delivery.signal.number && find_in_handler(analysis, i, "abort");
        accept_delivery(analysis, &delivery);
        analysis->interrupted = frames->items[i].machine + 1;
        analysis->crashed.first = i + 1;
    }
}
