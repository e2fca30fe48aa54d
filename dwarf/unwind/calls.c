/* Whether a call instruction can have led to a function. A stack holds many stale return
 * addresses, and this check tells most of them from the live one. */
#include "dwarf/unwind/plan.h"

enum { MAX_JUMPS_FOLLOWED = 3 };

static bool may_lead_to(struct unwinder *unwinder, uint64_t start, const struct plan *callee,
                        int jumps_left);

static bool jumps_may_lead_to(struct unwinder *unwinder, const struct plan *from,
                              const struct plan *callee, int jumps_left)
{
    struct process *process = unwinder->process;
    const struct range function = from->function;
    const struct span code =
        span_slice(code_at(process, function.start), 0, function.end - function.start);
    u64_array targets = {0};
    bool leads = !code_list_jumps(from->code, code, function.start | from->is_thumb, &targets);
    array_each (target, &targets)
        if (!leads && !range_holds(function, *target))
            leads = may_lead_to(unwinder, *target, callee, jumps_left - 1);
    array_deinit(&targets);
    return leads;
}

static bool may_lead_to(struct unwinder *unwinder, uint64_t start, const struct plan *callee,
                        int jumps_left)
{
    const struct plan *target = plan_for(unwinder, start, true);
    const struct module *module = target->module;
    if (module && module->binary && binary_plt_at(module->binary, start - module->bias)) {
        const uint64_t slot = binary_plt_slot(module->binary, start - module->bias);
        uint64_t bound;
        return !slot || !process_read_word(unwinder->process, slot + module->bias, &bound) ||
               range_holds(target->function, callee->lookup) || target->pc == callee->pc ||
               (jumps_left > 0 && may_lead_to(unwinder, bound, callee, jumps_left - 1));
    }
    if (target->function.end <= target->function.start)
        return target->is_code && module == callee->module;
    return range_holds(target->function, callee->lookup) ||
           (jumps_left > 0 && jumps_may_lead_to(unwinder, target, callee, jumps_left));
}

bool call_may_lead_to(struct unwinder *unwinder, const struct plan *caller,
                      const struct plan *callee)
{
    if (!caller->call_target || (!callee->is_code && !callee->was_unloaded))
        return true;
    const uint64_t key = hash_mix(hash_mix(0, caller->call_target), callee->lookup);
    enum { NOT_ASKED, NO, YES };
    uint64_t answer = map_get(&unwinder->leads, key).number;
    if (answer == NOT_ASKED) {
        answer = may_lead_to(unwinder, caller->call_target, callee, MAX_JUMPS_FOLLOWED) ? YES : NO;
        map_put_number(&unwinder->leads, key, answer);
    }
    return answer == YES;
}

uint64_t unwinder_call_target(struct unwinder *unwinder, uint64_t return_address)
{
    return plan_for(unwinder, return_address, false)->call_target;
}
