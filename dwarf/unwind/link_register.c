/* On AArch64 a call leaves the return address in the link register, and a running function may
 * not have made a frame record. Following frame pointers would then skip its caller. */
#include "dwarf/unwind/plan.h"

bool step_by_link_register(struct unwinder *unwinder, const struct plan *plan,
                           const struct frame_state *from, struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    if (calls_push_return_address(arch) || !from->was_running)
        return false;
    const uint64_t mask = unwinder->process->target->code_address_mask;
    const struct plan *caller =
        plan_for(unwinder, from->registers.value[arch->link_register] & mask, false);
    if (!plan_is_return_address(caller))
        return false;
    const struct unwind_rules by_code = prologue_rules_from(unwinder, plan, caller->call_target);
    if (caller->call_target && unwind_rules_apply(unwinder, &by_code, from, out) == STACK_GOES_ON &&
        plan_at(unwinder, &out->caller) == caller)
        return true;

    /* Once the function has made a call, the link register points back into the function. */
    const bool is_elsewhere = caller->module != plan->module ||
                              (caller->function.end && !range_holds(caller->function, plan->pc));
    if (arch->thumb) { /* as a guess, the function has not touched the stack */
        const struct unwind_rules rules = function_entry_rules(unwinder, FOUND_BY_SCAN);
        return (is_elsewhere || (plan->seeks_start && !caller->call_target)) &&
               unwind_rules_apply(unwinder, &rules, from, out) == STACK_GOES_ON;
    }
    uint64_t recorded = 0;
    process_read_word(unwinder->process,
                      from->registers.value[arch->frame_pointer] + arch->word_size, &recorded);
    if (!is_elsewhere || (recorded & mask) == caller->pc)
        return false;
    *out = (struct step){.caller.found_by = FOUND_BY_SCAN};
    out->caller.registers.value[arch->sp] = from->registers.value[arch->sp]; /* a bound for scans */
    register_set(&out->caller.registers, arch->pc, caller->pc | caller->is_thumb);
    register_set(&out->caller.registers, arch->frame_pointer,
                 from->registers.value[arch->frame_pointer]);
    return true;
}

struct unwind_rules unwind_rules_without_sp(const struct unwinder *unwinder,
                                            const struct unwind_rules *rules)
{
    const uint8_t frame_pointer = unwinder->process->arch->frame_pointer;
    struct unwind_rules changed = *rules;
    for (uint8_t i = 0; i < rules->register_count; i++)
        if (rules->registers[i].regno == frame_pointer &&
            rules->registers[i].rule.kind == RULE_OFFSET)
            changed.cfa =
                (struct rule){RULE_REGISTER, frame_pointer,
                              .offset = (int64_t) - (uint64_t)rules->registers[i].rule.offset};
    return changed;
}
