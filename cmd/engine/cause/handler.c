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

bool signal_is_from_outside(const struct inquiry *inquiry)
{
    const struct signal_info *signal = &inquiry->signal;
    return signal_was_sent(signal) && signal->sender_pid != inquiry->process->target->pid;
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
static struct signal_info page_fault_signal(struct inquiry *inquiry, const struct trap *trap)
{
    const struct region *region = target_region_at(inquiry->process->target, trap->address);
    if (!region && !process_module_at(inquiry->process, trap->address))
        return (struct signal_info){SIGSEGV, true, SEGV_MAPERR, .address = trap->address};
    if (region && (region->flags & trap->access) &&
        target_mapping_at(inquiry->process->target, trap->address))
        return (struct signal_info){SIGBUS, true, BUS_ADRERR, .address = trap->address};
    return (struct signal_info){SIGSEGV, true, SEGV_ACCERR, .address = trap->address};
}

/* A handler without SA_SIGINFO gets stale bytes for a siginfo, so the processor's record decides.
 */
static bool read_fault(struct inquiry *inquiry, uint64_t frame, const struct signal_frame *shape,
                       const struct machine_frame *interrupted, struct signal_info *out)
{
    const uint64_t pc = interrupted->pc;
    struct signal_info info;
    const struct trap trap = signal_frame_trap(inquiry->process, shape, frame);
    const bool info_agrees = signal_frame_info(inquiry->process, shape, frame, &info) &&
                             signal_has_address(&info) &&
                             (info.address == trap.address || info.address == pc);
    if (trap.kind == TRAP_PAGE_FAULT)
        *out =
            info_agrees && info.address == trap.address ? info : page_fault_signal(inquiry, &trap);
    else if (trap.kind == TRAP_DIVISION &&
             instruction_at(inquiry, interrupted).kind == SUSPECT_DIVISION)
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
static bool read_sent_signal(struct inquiry *inquiry, uint64_t frame,
                             const struct signal_frame *shape, struct signal_info *out)
{
    struct signal_info info;
    if (!signal_frame_info(inquiry->process, shape, frame, &info) || !signal_was_sent(&info) ||
        info.number != inquiry->signal.number)
        return false;
    *out = info;
    return true;
}

/* Whether the frames above a trampoline did no more than raise a signal or call abort. */
static bool only_passes_on(const struct inquiry *inquiry, size_t trampoline)
{
    struct trail handler = inquiry->crashed;
    handler.frames.count = trampoline;
    const struct shown_frame *abort = trail_find(&handler, (const char *[]){"abort", NULL});
    return !signal_is_fault(&inquiry->signal) && !signal_is_from_outside(inquiry) &&
           (!abort || abort[1].machine->is_trampoline ||
            frame_is_own(inquiry, &handler, abort + 1));
}

static void look_beneath(struct inquiry *inquiry, size_t number)
{
    const struct machine_frame *trampoline = inquiry->crashed.frames.items[number].machine;
    const struct signal_frame *shape = signal_frame_at(inquiry->process, trampoline->pc);
    const uint64_t frame = trampoline->registers[inquiry->process->arch->sp];
    if (!shape)
        return;
    if (!read_fault(inquiry, frame, shape, trampoline + 1, &inquiry->signal)) {
        if (!only_passes_on(inquiry, number))
            return;
        read_sent_signal(inquiry, frame, shape, &inquiry->signal);
    }
    inquiry->was_handled = true;
    inquiry->interrupted = trampoline + 1;
    inquiry->crashed.first = number + 1;
}

static bool frame_saved(struct inquiry *inquiry, uint64_t context,
                        const struct machine_frame *frame)
{
    const struct arch *arch = inquiry->process->arch;
    for (uint8_t i = arch->context_word_count; i--;)
        if (arch->context_registers[i] >= 0 &&
            word_at(inquiry, context, i) != frame->registers[arch->context_registers[i]])
            return false;
    return true;
}

static bool find_spent_frame_in(struct inquiry *inquiry, struct range range)
{
    const struct arch *arch = inquiry->process->arch;
    const struct machine_frame *top = inquiry->interrupted;
    const struct signal_frame *shape = &arch->signal_frames[arch->signal_frame_count - 1];
    const uint64_t pc_offset = (arch->context_word_count - 1U) * arch->word_size;
    AUTO_BUFFER bytes = {0};
    target_read_prefix(inquiry->process->target, range.start, range.end - range.start, &bytes);
    for (size_t word = bytes.size / arch->word_size; word--;) {
        const uint64_t context = range.start + word * arch->word_size - pc_offset;
        if (span_element(buffer_span(&bytes), word, arch->word_size) == top->pc &&
            frame_saved(inquiry, context, top))
            return read_fault(inquiry, context - shape->context_offset, shape, top,
                              &inquiry->signal);
    }
    return false;
}

/* A signal that a handler raises stays blocked until it has returned. Its frame is then no part of
 * the stack, but still lies below it or on an alternate stack, with the thread's very registers. */
static bool find_spent_frame(struct inquiry *inquiry)
{
    enum { LARGEST_FRAME = 16 << 10, LARGEST_ALTERNATE_STACK = 1 << 20, BUDGET = 64 << 20 };
    struct target *target = inquiry->process->target;
    const uint64_t sp = inquiry->interrupted->registers[target->arch->sp] / 8 * 8;
    const struct region *stack = target_region_at(target, sp);
    if (stack && find_spent_frame_in(
                     inquiry, (struct range){sp - MIN(sp - stack->address, LARGEST_FRAME), sp}))
        return true;
    uint64_t total = 0;
    array_each (region, &target->regions)
        if ((region->flags & PF_W) && region->held_size <= LARGEST_ALTERNATE_STACK &&
            (total += region->held_size) <= BUDGET &&
            find_spent_frame_in(
                inquiry, (struct range){region->address, region->address + region->held_size}))
            return true;
    return false;
}

void find_original_signal(struct inquiry *inquiry)
{
    const shown_frame_array *frames = &inquiry->crashed.frames;
    inquiry->interrupted = frames->items[0].machine;
    if (!inquiry->signal.number)
        return;
    for (size_t i = 0; i + 1 < frames->count; i++)
        if (frames->items[i].machine->is_trampoline)
            look_beneath(inquiry, i);
    if (!inquiry->was_handled && signal_was_sent(&inquiry->signal) &&
        !signal_is_from_outside(inquiry) &&
        !is_at_system_call(inquiry->process, inquiry->interrupted->pc))
        inquiry->was_handled = find_spent_frame(inquiry);
}
