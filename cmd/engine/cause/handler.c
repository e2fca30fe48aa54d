/* Beneath a crash handler: the signal that it was called for. */
#include <signal.h>

#include "cmd/engine/cause/analysis.h"
#include "dwarf/unwind/signal.h"

bool signal_is_fault(const struct signal_info *signal)
{
    return signal_has_address(signal) ||
           (signal->has_code && signal->code == SI_KERNEL &&
            (signal->number == SIGSEGV || signal->number == SIGBUS || signal->number == SIGTRAP));
}

bool signal_is_from_outside(const struct crash_analysis *analysis)
{
    const struct signal_info *signal = &analysis->signal;
    return signal_was_sent(signal) && signal->sender_pid != analysis->process->target->pid;
}

bool is_at_system_call(struct process *process, uint64_t pc)
{
    /* The kernel steps back to the instruction if it means to restart the call. */
    const struct span call = process->arch->system_call;
    uint8_t code[8];
    return process_read(process, pc - call.size, code, 2 * call.size) == READ_OK &&
           (span_equal((struct span){code, call.size}, call) ||
            span_equal((struct span){code + call.size, call.size}, call));
}

/* What the kernel makes of a page fault. One that the mapping allows can only be a bus error. */
static struct signal_info page_fault_signal(struct crash_analysis *analysis,
                                            const struct trap *trap)
{
    const struct region *region = target_region_at(analysis->process->target, trap->address);
    if (!region && !process_module_at(analysis->process, trap->address))
        return (struct signal_info){SIGSEGV, true, SEGV_MAPERR, .address = trap->address};
    if (region && (region->flags & trap->access) &&
        target_mapping_at(analysis->process->target, trap->address))
        return (struct signal_info){SIGBUS, true, BUS_ADRERR, .address = trap->address};
    return (struct signal_info){SIGSEGV, true, SEGV_ACCERR, .address = trap->address};
}

/* A handler without SA_SIGINFO gets stale bytes for a siginfo, so the processor's record decides.
 */
static bool read_fault(struct crash_analysis *analysis, uint64_t frame,
                       const struct signal_frame *shape, const struct machine_frame *interrupted,
                       struct signal_info *out)
{
    const uint64_t pc = interrupted->pc;
    struct signal_info info;
    const struct trap trap = signal_frame_trap(analysis->process, shape, frame);
    const bool info_agrees = signal_frame_info(analysis->process, shape, frame, &info) &&
                             signal_has_address(&info) &&
                             (info.address == trap.address || info.address == pc);
    if (trap.kind == TRAP_PAGE_FAULT)
        *out =
            info_agrees && info.address == trap.address ? info : page_fault_signal(analysis, &trap);
    else if (trap.kind == TRAP_DIVISION &&
             instruction_at(analysis, interrupted).kind == SUSPECT_DIVISION)
        *out = (struct signal_info){SIGFPE, true, FPE_INTDIV, .address = pc};
    else if (trap.kind == TRAP_OPCODE)
        *out = (struct signal_info){SIGILL, true, ILL_ILLOPN, .address = pc};
    else if (trap.kind == TRAP_PROTECTION)
        *out = (struct signal_info){SIGSEGV, true, SI_KERNEL, .address = 0};
    else if (trap.kind == TRAP_OTHER && info_agrees)
        *out = info;
    else
        return false;
    return true;
}

/* The signal that a handler passed on, if it was one that a process sent. */
static bool read_sent_signal(struct crash_analysis *analysis, uint64_t frame,
                             const struct signal_frame *shape, struct signal_info *out)
{
    struct signal_info info;
    if (!signal_frame_info(analysis->process, shape, frame, &info) || !signal_was_sent(&info) ||
        info.number != analysis->signal.number)
        return false;
    *out = info;
    return true;
}

/* Whether the frames above a trampoline did no more than raise a signal or call abort. */
static bool only_passes_on(const struct crash_analysis *analysis, size_t trampoline)
{
    struct trail handler = analysis->crashed;
    handler.frames.count = trampoline;
    const struct frame *abort = trail_find(&handler, (const char *[]){"abort", NULL});
    return !signal_is_fault(&analysis->signal) && !signal_is_from_outside(analysis) &&
           (!abort || abort[1].machine->is_trampoline || frame_is_own(analysis, abort + 1));
}

static void look_beneath(struct crash_analysis *analysis, size_t number)
{
    const struct machine_frame *trampoline = analysis->crashed.frames.items[number].machine;
    const struct signal_frame *shape = signal_frame_at(analysis->process, trampoline->pc);
    const uint64_t frame = trampoline->registers[analysis->process->arch->sp];
    if (!shape)
        return;
    if (!read_fault(analysis, frame, shape, trampoline + 1, &analysis->signal)) {
        if (!only_passes_on(analysis, number))
            return;
        read_sent_signal(analysis, frame, shape, &analysis->signal);
    }
    analysis->was_handled = true;
    analysis->interrupted = trampoline + 1;
    analysis->crashed.first = number + 1;
}

static bool frame_saved(struct crash_analysis *analysis, uint64_t context,
                        const struct machine_frame *frame)
{
    const struct arch *arch = analysis->process->arch;
    for (uint8_t i = arch->context_word_count; i--;)
        if (arch->context_registers[i] >= 0 &&
            word_at(analysis, context, i) != frame->registers[arch->context_registers[i]])
            return false;
    return true;
}

static bool find_spent_frame_in(struct crash_analysis *analysis, struct range range)
{
    const struct arch *arch = analysis->process->arch;
    const struct machine_frame *top = analysis->interrupted;
    const struct signal_frame *shape = &arch->signal_frames[arch->signal_frame_count - 1];
    const uint64_t pc_offset = (arch->context_word_count - 1U) * arch->word_size;
    AUTO_BUFFER bytes = {0};
    target_read_prefix(analysis->process->target, range.start, range.end - range.start, &bytes);
    for (size_t word = bytes.size / arch->word_size; word--;) {
        const uint64_t context = range.start + word * arch->word_size - pc_offset;
        if (span_element(buffer_span(&bytes), word, arch->word_size) == top->pc &&
            frame_saved(analysis, context, top))
            return read_fault(analysis, context - shape->context_offset, shape, top,
                              &analysis->signal);
    }
    return false;
}

/* A signal that a handler raises stays blocked until it has returned. Its frame is then no part of
 * the stack, but still lies below it or on an alternate stack, with the thread's very registers. */
static bool find_spent_frame(struct crash_analysis *analysis)
{
    enum { LARGEST_FRAME = 16 << 10, LARGEST_ALTERNATE_STACK = 1 << 20, BUDGET = 64 << 20 };
    struct target *target = analysis->process->target;
    const uint64_t sp = analysis->interrupted->registers[target->arch->sp] / 8 * 8;
    const struct region *stack = target_region_at(target, sp);
    if (stack && find_spent_frame_in(
                     analysis, (struct range){sp - MIN(sp - stack->address, LARGEST_FRAME), sp}))
        return true;
    uint64_t total = 0;
    array_each (region, &target->regions)
        if ((region->flags & PF_W) && region->held_size <= LARGEST_ALTERNATE_STACK &&
            (total += region->held_size) <= BUDGET &&
            find_spent_frame_in(
                analysis, (struct range){region->address, region->address + region->held_size}))
            return true;
    return false;
}

void find_original_signal(struct crash_analysis *analysis)
{
    const frame_array *frames = &analysis->crashed.frames;
    analysis->interrupted = frames->items[0].machine;
    if (!analysis->signal.number)
        return;
    for (size_t i = 0; i + 1 < frames->count; i++)
        if (frames->items[i].machine->is_trampoline)
            look_beneath(analysis, i);
    if (!analysis->was_handled && signal_was_sent(&analysis->signal) &&
        !signal_is_from_outside(analysis) &&
        !is_at_system_call(analysis->process, analysis->interrupted->pc))
        analysis->was_handled = find_spent_frame(analysis);
}
