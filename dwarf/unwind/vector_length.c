/* With SVE, a frame's size can depend on the length of a vector. The kernel notes that length for
 * each thread; qemu does not. */
#include "dwarf/expr/operations.h"
#include "dwarf/unwind/plan.h"

/* A vector has a multiple of 128 bits, up to 2048. */
enum { GRANULE_STEP = 2, MOST_GRANULES = 32 };

static bool rule_needs_vector_length(const struct arch *arch, const struct rule *rule)
{
    if (rule->kind != RULE_EXPRESSION && rule->kind != RULE_VAL_EXPRESSION)
        return false;
    const struct expression_format format = {.address_size = arch->word_size,
                                             .reference_size = arch->word_size};
    operation_array operations = {0};
    bool needs = false;
    if (expression_decode(rule->expression, &format, &operations))
        array_each (op, &operations)
            needs |= op->code == DW_OP_bregx && is_vector_length(arch, op->number);
    array_deinit(&operations);
    return needs;
}

bool rules_need_vector_length(const struct arch *arch, const struct unwind_rules *rules)
{
    if (!arch->vector_length_register)
        return false;
    for (uint8_t i = 0; i < rules->register_count; i++)
        if (rule_needs_vector_length(arch, &rules->registers[i].rule))
            return true;
    return rule_needs_vector_length(arch, &rules->cfa);
}

/* A wrong length can land on the return address of an indirect call, which fits any callee. It
 * shows in this frame's return address or, if that is saved below the vectors, in the next. */
static int count_direct_calls(struct unwinder *unwinder, struct frame_state position)
{
    int count = 0;
    struct step step;
    for (int i = 0; i < 2 && unwind_rules_apply(unwinder, &plan_at(unwinder, &position)->rules,
                                                &position, &step) == STACK_GOES_ON;
         i++) {
        position = step.caller;
        count += plan_at(unwinder, &position)->call_target != 0;
    }
    return count;
}

bool deduce_vector_length(struct unwinder *unwinder, struct frame_state *position)
{
    int best = -1;
    struct frame_state trial = *position;
    for (int granules = GRANULE_STEP; granules <= MOST_GRANULES; granules += GRANULE_STEP) {
        trial.registers.vector_granules = (uint8_t)granules;
        if (!unwinds_soundly(unwinder, trial))
            continue;
        const int direct = count_direct_calls(unwinder, trial);
        if (best >= 0 && direct >= best)
            return false;
        if (best < 0) {
            best = direct;
            *position = trial;
        }
    }
    return best >= 0;
}
