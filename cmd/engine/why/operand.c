#include "cmd/engine/why/operand.h"

#include <signal.h>

bool is_mapped(const struct value_trace *trace, uint64_t address)
{
    address = without_tag(trace->arch, address);
    /* A slim core knows only of the pages that were read. */
    struct target *target = trace->facts->process->target;
    uint8_t byte;
    if (target->pages_read)
        target_read(target, address, &byte, 1);
    return target_region_at(target, address) || process_module_at(trace->facts->process, address);
}

static bool read_operand(struct activation *failed, const struct effect *effect, uint64_t *out)
{
    const uint64_t sum = register_sum_value(&effect->sum, failed->registers);
    *out = truncate_to(sum, effect->size);
    return effect->kind == EFFECT_SET ||
           process_read_uint(failed->trace->facts->process, sum, effect->size, out);
}

/* A vector's offset is scaled in ways that the effects leave out. x86 gives no address for one
 * that is not canonical, and qemu's cores have none at all. */
static bool explains_signal(const struct value_trace *trace, uint64_t address)
{
    enum { VECTOR_REACH = 512 };
    const struct signal_info *signal = &trace->facts->signal;
    const uint64_t distance =
        without_tag(trace->arch, signal->address) - without_tag(trace->arch, address);
    return (signal->has_code && distance + VECTOR_REACH < (uint64_t)2 * VECTOR_REACH) ||
           (!signal->address && !is_mapped(trace, address));
}

static bool find_address(struct activation *failed, struct refused_operand *out)
{
    const struct kept_effects *effects = &failed->graph.effects[failed->stop];
    const struct effect *found = NULL;
    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++) {
        if (!effect_touches_memory(at) ||
            !explains_signal(failed->trace, register_sum_value(&at->sum, failed->registers)))
            continue;
        if (found && found->sum.base.regno != at->sum.base.regno)
            return false;
        found = found ?: at;
    }
    if (found)
        *out = (struct refused_operand){REFUSED_ADDRESS,
                                        form_of_sum(failed, &found->sum, failed->stop),
                                        register_sum_value(&found->sum, failed->registers)};
    return found;
}

bool find_refused_operand(struct activation *failed, struct refused_operand *out)
{
    const struct crash_facts *facts = failed->trace->facts;
    const bool divides = facts->signal.number == SIGFPE;
    const struct effect *effect =
        flow_graph_effect(&failed->graph, failed->stop, divides ? DIVISOR : JUMP_TARGET);
    if (effect && read_operand(failed, effect, &out->value)) {
        out->kind = divides ? REFUSED_DIVISOR : REFUSED_TARGET;
        out->form = form_of_result(failed, failed->stop, effect);
        if (!divides && process_is_code(facts->process, out->value))
            return false;
    } else if (divides || !find_address(failed, out)) {
        return false;
    }
    uint64_t value;
    return !form_value(&out->form, &value) ||
           !truncate_to(value - out->value, divides ? effect->size : 8);
}
