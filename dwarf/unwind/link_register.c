/* Where a call pushes nothing, a running function may have no frame record yet, or ever. Following
 * the chain would then skip its caller, which only the link register knows. */
#include "dwarf/unwind/plan.h"

bool step_by_link_register(struct unwinder *unwinder, const struct plan *plan,
                           const struct position *from, struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    if (calls_push_return_address(arch) || !from->was_running)
        return false;
    const uint64_t mask = unwinder->process->target->code_address_mask;
    const struct plan *caller =
        plan_for(unwinder, from->registers.value[arch->link_register] & mask, false);
    if (!plan_is_return_address(caller))
        return false;
    const struct recipe by_code = prologue_recipe_from(unwinder, plan, caller->call_target);
    if (caller->call_target && recipe_apply(unwinder, &by_code, from, out) == STACK_GOES_ON &&
        out->caller.registers.value[arch->pc] == caller->pc)
        return true;

    /* After a call of its own, the register points back into the function itself. */
    const bool is_elsewhere = caller->module != plan->module ||
                              (caller->function.end && !range_holds(caller->function, plan->pc));
    uint64_t recorded = 0;
    process_read_word(unwinder->process,
                      from->registers.value[arch->frame_pointer] + arch->word_size, &recorded);
    if (!is_elsewhere || (recorded & mask) == caller->pc)
        return false;
    *out = (struct step){.caller.found_by = FOUND_BY_SCAN};
    register_set(&out->caller.registers, arch->pc, caller->pc);
    register_set(&out->caller.registers, arch->frame_pointer,
                 from->registers.value[arch->frame_pointer]);
    return true;
}

struct recipe recipe_without_sp(const struct unwinder *unwinder, const struct recipe *recipe)
{
    const uint8_t frame_pointer = unwinder->process->arch->frame_pointer;
    struct recipe changed = *recipe;
    for (uint8_t i = 0; i < recipe->rule_count; i++)
        if (recipe->rules[i].number == frame_pointer && recipe->rules[i].rule.kind == RULE_SAVED)
            changed.cfa =
                (struct rule){RULE_REGISTER, frame_pointer,
                              .offset = (int64_t) - (uint64_t)recipe->rules[i].rule.offset};
    return changed;
}
