/* The last resort: a word on the stack that follows a call instruction. It is believed only if
 * that call fits the frame below it, and the frames above it unwind soundly.
 *
 * With a link register, a function saves the return address anywhere in its frame, so the word's
 * place does not give the caller's sp. That comes from the prologue, or is searched for. And a
 * frame's own sp may be unknown; its value is then still a lower bound. */
#include "dwarf/unwind/plan.h"

enum { MAX_SCAN_BYTES = 256 << 10, MAX_BYTES_ABOVE_SLOT = 4 << 10, FRAMES_TO_CONFIRM = 16 };

bool unwinds_soundly(struct unwinder *unwinder, struct frame_state position)
{
    const uint8_t sp = unwinder->process->arch->sp;
    for (int depth = 0; depth < FRAMES_TO_CONFIRM; depth++) {
        const struct plan *plan = plan_at(unwinder, &position);
        if (plan->is_outermost || plan->is_entry || !plan->rules.method)
            return depth > 0 || plan->starts_stack;
        struct step step;
        if (unwind_rules_apply(unwinder, &plan->rules, &position, &step) != STACK_GOES_ON)
            return false;
        const struct plan *caller = plan_at(unwinder, &step.caller);
        if (plan->is_trampoline)
            return caller->is_code || depth > 0;
        const bool is_opaque = caller->is_code && !caller->code_is_readable;
        if (step.cfa <= position.registers.value[sp] ||
            (!is_opaque &&
             (!plan_is_return_address(caller) || !call_may_lead_to(unwinder, caller, plan))))
            return false;
        if (plan->is_main)
            return true; /* the start-up code above main may not unwind soundly */
        position = step.caller;
    }
    return true;
}

/* From the CFA to the saved return address; 0 if it is not saved. */
static uint64_t return_offset(const struct unwind_rules *rules)
{
    for (uint8_t i = 0; i < rules->register_count; i++)
        if (rules->registers[i].regno == rules->return_column &&
            rules->registers[i].rule.kind == RULE_OFFSET)
            return (uint64_t)rules->registers[i].rule.offset;
    return 0;
}

/* A direct call gives the function's start. Its prologue must then put the return address in this
 * stack slot. */
static bool prologue_agrees(struct unwinder *unwinder, const struct frame_state *from,
                            const struct plan *candidate, uint64_t slot, struct step *out)
{
    const struct plan *plan = plan_at(unwinder, from);
    if (!candidate->call_target || !plan->is_code)
        return false;
    const struct unwind_rules rules = prologue_rules_from(unwinder, plan, candidate->call_target);
    const uint8_t sp = unwinder->process->arch->sp;
    const uint64_t cfa = slot - return_offset(&rules), bottom = cfa - (uint64_t)rules.cfa.offset;
    struct frame_state position = *from;
    /* From register_is_known's check of the bounds, gcc would warn that sp may be outside them. */
    if (!(from->registers.known >> sp & 1) && bottom >= from->registers.value[sp])
        register_set(&position.registers, sp, bottom);
    return cfa != slot && unwind_rules_apply(unwinder, &rules, &position, out) == STACK_GOES_ON &&
           out->cfa == cfa;
}

static struct span code_of_function(struct unwinder *unwinder, const struct plan *plan)
{
    return span_slice(code_at(unwinder->process, plan->function.start), 0,
                      plan->function.end - plan->function.start);
}

/* Computes a caller's frame pointer from its sp and the frame size that its prologue shows. */
static bool deduce_frame_pointer(struct unwinder *unwinder, const struct plan *plan, uint64_t sp,
                                 uint64_t *out)
{
    const struct arch *arch = unwinder->process->arch;
    const struct span code = code_of_function(unwinder, plan);
    struct prologue prologue;
    if (!code_read_prologue(plan->code, code, plan->pc - plan->function.start, &prologue) ||
        prologue.stack_size_is_lost)
        return false;
    *out = sp + prologue.stack_size - prologue.saved_at[arch->frame_pointer];
    return true;
}

void recover_frame_pointer(struct unwinder *unwinder, const struct plan *plan,
                           struct frame_state *position)
{
    const struct arch *arch = unwinder->process->arch;
    const struct registers *registers = &position->registers;
    uint64_t value;
    if (register_is_known(registers, arch->frame_pointer) ||
        plan->rules.method != FOUND_BY_FRAME_POINTER || unwinder->mode != UNWIND_AUTO ||
        !(registers->known & ~registers->assumed & register_bit(arch->sp)) ||
        !deduce_frame_pointer(unwinder, plan, registers->value[arch->sp], &value) ||
        code_varies_frame(plan->code, code_of_function(unwinder, plan)))
        return;
    struct frame_state recovered = *position;
    register_set(&recovered.registers, arch->frame_pointer, value);
    if (unwinds_soundly(unwinder, recovered))
        *position = recovered;
}

static bool try_frame_pointers(struct unwinder *unwinder, const struct frame_state *from,
                               const struct plan *candidate, uint64_t slot,
                               struct frame_state *caller)
{
    const struct arch *arch = unwinder->process->arch;
    const uint64_t sp = caller->registers.value[arch->sp];
    uint64_t choices[2] = {from->registers.value[arch->frame_pointer]};
    process_read_word(unwinder->process, slot - arch->word_size, &choices[1]);
    const bool is_deduced = candidate->rules.method == FOUND_BY_FRAME_POINTER &&
                            deduce_frame_pointer(unwinder, candidate, sp, &choices[0]);
    for (size_t i = 0; i < (is_deduced ? 1 : COUNT_OF(choices)); i++) {
        register_set(&caller->registers, arch->frame_pointer, choices[i]);
        caller->registers.assumed = is_deduced ? 0 : register_bit(arch->frame_pointer);
        if (unwinds_soundly(unwinder, *caller))
            return true;
    }
    return false;
}

/* Tries each aligned address above the slot as the caller's sp. */
static bool try_stack_pointers(struct unwinder *unwinder, const struct frame_state *from,
                               const struct plan *candidate, struct range above,
                               struct frame_state *caller)
{
    const struct arch *arch = unwinder->process->arch;
    const struct signal_frame *shape = candidate->signal_frame;
    const uint64_t slot = above.start, alignment = 2 * arch->word_size; /* AAPCS and AAPCS64 */
    if (!candidate->rules.method && !candidate->starts_stack)
        return false;
    /* Saved registers look like frame records, so only its magic can place a signal frame. */
    const uint64_t reach = shape && !shape->magic ? alignment : MAX_BYTES_ABOVE_SLOT;
    for (uint64_t sp = (slot | (alignment - 1)) + 1; sp - slot <= reach && sp <= above.end;
         sp += alignment) {
        if (shape && shape->magic && !signal_frame_has_magic(unwinder->process, shape, sp))
            continue;
        register_set(&caller->registers, arch->sp, sp);
        if (try_frame_pointers(unwinder, from, candidate, slot, caller)) {
            /* A frame that is left by its frame pointer proves nothing about sp. */
            if (candidate->rules.cfa.regno != arch->sp)
                caller->registers.assumed |= register_bit(arch->sp);
            return true;
        }
    }
    return false;
}

/* `rest` runs from the slot to the end of the scan. */
static bool try_slot(struct unwinder *unwinder, const struct frame_state *from, struct range rest,
                     uint64_t pc, struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    const uint64_t slot = rest.start;
    const struct plan *candidate = plan_for(unwinder, pc, false);
    if (!plan_is_return_address(candidate) ||
        !call_may_lead_to(unwinder, candidate, plan_at(unwinder, from)))
        return false;
    if (prologue_agrees(unwinder, from, candidate, slot, out))
        return true;
    *out = (struct step){0};
    register_set(&out->caller.registers, arch->pc, pc);
    if (!calls_push_return_address(arch))
        return try_stack_pointers(unwinder, from, candidate, rest, &out->caller);
    register_set(&out->caller.registers, arch->sp, slot + arch->word_size);
    return try_frame_pointers(unwinder, from, candidate, slot, &out->caller);
}

bool scan_for_caller(struct unwinder *unwinder, const struct frame_state *from, uint64_t limit,
                     struct step *out)
{
    struct process *process = unwinder->process;
    const struct arch *arch = process->arch;
    if (calls_push_return_address(arch) && !register_is_known(&from->registers, arch->sp))
        return false;
    const uint64_t sp = from->registers.value[arch->sp];
    const struct region *stack = target_region_at(process->target, sp);
    limit = MIN(limit, saturating_add(sp, MAX_SCAN_BYTES));
    limit = MIN(limit, stack ? stack->address + stack->size : 0);
    struct step step;
    uint64_t word;
    for (uint64_t slot = sp; slot < limit && process_read_word(process, slot, &word);
         slot += arch->word_size) {
        word &= process->target->code_address_mask;
        if (process_is_code(process, word) &&
            try_slot(unwinder, from, (struct range){slot, limit}, word, &step)) {
            *out = step;
            out->caller.found_by = FOUND_BY_SCAN;
            return true;
        }
    }
    return false;
}
