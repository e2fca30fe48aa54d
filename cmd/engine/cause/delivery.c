#include "cmd/engine/cause/delivery.h"

#include <signal.h>

#include "dwarf/unwind/signal.h"

enum { LAST_SIGNAL = 64, LAST_PID = 1 << 22 };

/* A signal frame, and the frame that it interrupted. */
struct signal_context {
    const struct signal_frame *shape;
    uint64_t address;
    const struct thread *thread;
    const struct machine_frame *interrupted;
};

bool is_crash_signal(int32_t number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT;
}

static bool is_at_instruction(struct process *process, uint64_t pc, struct span call)
{
    /* The kernel steps back to the instruction if it means to restart the call. */
    uint8_t code[8];
    return process_read(process, pc - call.size, code, 2 * call.size) == READ_OK &&
           (span_equal((struct span){code, call.size}, call) ||
            span_equal((struct span){code + call.size, call.size}, call));
}

bool is_at_system_call(struct process *process, uint64_t pc)
{
    const struct arch *arch = process->arch;
    return is_at_instruction(process, pc, arch->system_call) ||
           (arch->thumb && is_at_instruction(process, pc, arch->thumb->system_call));
}

bool was_woken_at(struct process *process, const struct machine_frame *frame)
{
    /* ERESTARTSYS to ERESTART_RESTARTBLOCK, in linux/errno.h, which a program never sees. */
    const int32_t result = (int32_t)frame->registers[process->arch->system_call_result];
    return result <= -512 && result >= -516 && is_at_system_call(process, frame->pc);
}

/* The call's number is overwritten, but tgkill, tkill and kill are known by their arguments. */
int32_t signal_raised_at(struct process *process, const struct thread *thread,
                         const struct machine_frame *frame)
{
    const struct arch *arch = process->arch;
    const uint8_t *arguments = arch->system_call_arguments;
    const uint64_t first = frame->registers[arguments[0]], second = frame->registers[arguments[1]];
    const bool names_process =
        first == process->target->pid || arguments[0] == arch->system_call_result;
    uint64_t number = 0;
    if (names_process && second == thread->lwp)
        number = frame->registers[arguments[2]];
    if ((!number || number > LAST_SIGNAL) &&
        (first == process->target->pid || first == thread->lwp))
        number = second;
    return number && number <= LAST_SIGNAL && !frame->registers[arch->system_call_result] &&
                   is_at_system_call(process, frame->pc)
               ? (int32_t)number
               : 0;
}

/* What the kernel makes of a page fault. One that the mapping allows is a bus error in a file, and
 * otherwise a guard that madvise made. */
static struct signal_info page_fault_signal(struct process *process, const struct trap *trap)
{
    const struct region region = target_whole_region_at(process->target, trap->address);
    const bool is_allowed = region.flags & trap->access;
    if (is_allowed && target_mapping_at(process->target, trap->address))
        return (struct signal_info){SIGBUS, true, BUS_ADRERR, .address = trap->address};
    /* An inferred trap may instead be an old one, at a page that has been opened since. */
    if (is_allowed && process->arch->infer_trap)
        return (struct signal_info){0};
    if (is_allowed || (!region.size && !process_module_at(process, trap->address)))
        return (struct signal_info){SIGSEGV, true, SEGV_MAPERR, .address = trap->address};
    return (struct signal_info){SIGSEGV, true, SEGV_ACCERR, .address = trap->address};
}

static struct signal_info read_fault(const struct crash_facts *facts,
                                     const struct signal_context *context, struct trap trap)
{
    struct process *process = facts->process;
    const uint64_t pc = context->interrupted->pc;
    struct signal_info info = {0};
    signal_frame_info(process, context->shape, context->address, &info);
    const bool has_address = signal_has_address(&info);
    if (trap.kind == TRAP_PAGE_FAULT)
        return has_address && info.address == trap.address ? info
                                                           : page_fault_signal(process, &trap);
    if (trap.kind == TRAP_SIGNAL)
        return has_address && info.number == trap.signal && info.address == trap.address
                   ? info
                   : (struct signal_info){trap.signal, true, trap.code, .address = trap.address};
    if (trap.kind == TRAP_DIVISION &&
        instruction_at(facts, context->interrupted).kind == SUSPECT_DIVISION)
        return (struct signal_info){SIGFPE, true, FPE_INTDIV, .address = pc};
    if (trap.kind == TRAP_OPCODE)
        return (struct signal_info){SIGILL, true, ILL_ILLOPN, .address = pc};
    if (trap.kind == TRAP_PROTECTION)
        return (struct signal_info){SIGSEGV, true, SI_KERNEL, .address = 0};
    const bool info_agrees =
        has_address
            ? trap.kind == TRAP_OTHER && (info.address == trap.address || info.address == pc)
            : signal_is_fault(&info) &&
                  signal_frame_info_is_tidy(process, context->shape, context->address);
    return info_agrees ? info : (struct signal_info){0};
}

/* `expected` is the number that other evidence gives, or 0. */
static struct signal_info read_sent_signal(struct process *process,
                                           const struct signal_context *context, int32_t expected)
{
    const struct signal_info anonymous = {.number = expected};
    struct signal_info info;
    if (!signal_frame_info(process, context->shape, context->address, &info) ||
        !signal_was_sent(&info) || (uint32_t)info.number > LAST_SIGNAL ||
        info.sender_pid > LAST_PID ||
        !signal_frame_info_is_tidy(process, context->shape, context->address))
        return anonymous;
    /* Without a pid it is only a small number among zeros, as any stack has. */
    if (!expected && !info.sender_pid)
        expected = process->target->signal.number;
    return !expected || info.number == expected ? info : anonymous;
}

/* The kernel blocks a signal while its handler runs, unless told otherwise. */
static int32_t only_signal_in(uint64_t set)
{
    return __builtin_popcountll(set) == 1 ? __builtin_ctzll(set) + 1 : 0;
}

/* A handler may fork, and let the child leave the core. The signal that the interrupted call raised
 * then has the parent's id: both as its sender, and as that call's target. */
static bool was_raised_by_parent(struct process *process, const struct machine_frame *frame,
                                 const struct signal_info *signal)
{
    const struct arch *arch = process->arch;
    const uint8_t *arguments = arch->system_call_arguments;
    const bool is_tgkill = signal->code == SI_TKILL;
    /* Where the result replaces the first argument, only tgkill has enough left to go by. */
    const bool names_sender = arguments[0] == arch->system_call_result
                                  ? is_tgkill
                                  : frame->registers[arguments[0]] == signal->sender_pid;
    return signal_was_sent(signal) && signal->sender_pid && names_sender &&
           frame->registers[arguments[is_tgkill ? 2 : 1]] == (uint64_t)signal->number &&
           !frame->registers[arch->system_call_result] && is_at_system_call(process, frame->pc);
}

static struct delivery read_delivery(const struct crash_facts *facts,
                                     const struct signal_context *context, uint64_t blocked)
{
    struct process *process = facts->process;
    const struct trap trap = signal_frame_trap(process, context->shape, context->address,
                                               context->interrupted->registers);
    struct delivery delivery = {.signal = read_fault(facts, context, trap),
                                .was_trapped = trap.kind != TRAP_NONE && process->arch->decode_trap,
                                .blocked_before =
                                    signal_frame_mask(process, context->shape, context->address)};
    if (delivery.signal.number)
        return delivery;
    int32_t raised = signal_raised_at(process, context->thread, context->interrupted);
    if (!raised) {
        delivery.signal =
            read_sent_signal(process, context, only_signal_in(blocked & ~delivery.blocked_before));
        if (!was_raised_by_parent(process, context->interrupted, &delivery.signal))
            return delivery;
        raised = delivery.signal.number;
    }
    delivery.was_raised = true;
    delivery.signal =
        (struct signal_info){raised, true, SI_TKILL, .sender_pid = process->target->pid};
    return delivery;
}

struct delivery delivery_at(const struct crash_facts *facts, const struct thread *thread,
                            const struct machine_frame *trampoline, uint64_t blocked)
{
    const struct signal_context context = {signal_frame_at(facts->process, trampoline->pc),
                                           trampoline->registers[facts->process->arch->sp], thread,
                                           trampoline + 1};
    return context.shape ? read_delivery(facts, &context, blocked) : (struct delivery){0};
}

static bool frame_saved(const struct crash_facts *facts, uint64_t context,
                        const struct machine_frame *frame)
{
    const struct arch *arch = facts->process->arch;
    for (uint8_t i = arch->context_word_count; i--;)
        if (arch->context_registers[i] >= 0 &&
            word_at(facts, context, i) != frame->registers[arch->context_registers[i]])
            return false;
    return true;
}

/* Sets the context's address. */
static bool find_context_in(const struct crash_facts *facts, struct range range,
                            struct signal_context *context)
{
    const struct arch *arch = facts->process->arch;
    const uint64_t pc_offset = (arch->context_word_count - 1U) * arch->word_size;
    AUTO_BUFFER bytes = {0};
    target_read_prefix(facts->process->target, range.start, range.end - range.start, &bytes);
    for (size_t word = bytes.size / arch->word_size; word--;) {
        const uint64_t registers = range.start + word * arch->word_size - pc_offset;
        if (span_element(buffer_span(&bytes), word, arch->word_size) == context->interrupted->pc &&
            frame_saved(facts, registers, context->interrupted)) {
            context->address = registers - context->shape->context_offset;
            return true;
        }
    }
    return false;
}

static bool find_context_below(const struct crash_facts *facts, struct signal_context *context)
{
    struct target *target = facts->process->target;
    const uint64_t sp = context->interrupted->registers[target->arch->sp] / 8 * 8;
    const struct region *stack = target_region_at(target, sp);
    return stack &&
           find_context_in(facts,
                           (struct range){sp - MIN(sp - stack->address, LARGEST_SIGNAL_FRAME), sp},
                           context);
}

static bool find_context_anywhere(const struct crash_facts *facts, struct signal_context *context)
{
    enum { LARGEST_ALTERNATE_STACK = 1 << 20, BUDGET = 64 << 20 };
    uint64_t total = 0;
    array_each (region, &facts->process->target->regions)
        if ((region->flags & PF_W) && region->held_size <= LARGEST_ALTERNATE_STACK &&
            (total += region->held_size) <= BUDGET &&
            find_context_in(facts,
                            (struct range){region->address, region->address + region->held_size},
                            context))
            return true;
    return false;
}

bool find_spent_delivery(const struct crash_facts *facts, const struct thread *thread,
                         const struct machine_frame *top, bool on_any_stack, struct delivery *out)
{
    const struct arch *arch = facts->process->arch;
    struct signal_context context = {&arch->signal_frames[arch->signal_frame_count - 1],
                                     .thread = thread, .interrupted = top};
    if (!find_context_below(facts, &context) &&
        !(on_any_stack && find_context_anywhere(facts, &context)))
        return false;
    *out = read_delivery(facts, &context, 0);
    return true;
}
