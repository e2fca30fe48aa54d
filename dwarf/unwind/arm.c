/* 32-bit ARM without CFI. Its exception index is exact only at calls, and C code often has no entry
 * in it. So the instructions are read, from a start that may itself have to be found. */
#include "core/arch/arm_code.h"
#include "dwarf/cfi/exidx.h"
#include "dwarf/unwind/plan.h"

static int64_t link_offset(const struct unwind_rules *rules)
{
    for (uint8_t i = 0; i < rules->register_count; i++)
        if (rules->registers[i].regno == ARM_LR)
            return rules->registers[i].rule.offset;
    return 0;
}

static bool rules_agree(const struct unwind_rules *a, const struct unwind_rules *b)
{
    return a->cfa.regno == b->cfa.regno && a->cfa.offset == b->cfa.offset &&
           link_offset(a) == link_offset(b);
}

void plan_by_exception_index(struct unwinder *unwinder, struct plan *plan)
{
    const bool is_running = plan->pc == plan->lookup, has_rules = plan->rules.method;
    struct cfi_row row;
    if (!exidx_row_at(plan->module->binary->elf, plan->lookup - plan->module->bias, &row)) {
        plan->seeks_start = !has_rules;
        return;
    }
    const struct unwind_rules rules = unwind_rules_of_row(unwinder, &row, FOUND_BY_CFI);
    if (is_running && has_rules && !rules_agree(&rules, &plan->rules))
        return;
    plan->rules = rules;
    plan->seeks_start = is_running && !has_rules;
    keep_row(unwinder, plan, &row);
}

/* Where a direct call goes, past a PLT stub; 0 if that is unknown. */
static uint64_t callee_of(struct unwinder *unwinder, const struct plan *caller)
{
    const struct module *module = caller->module;
    const uint64_t slot = caller->call_target && module && module->binary
                              ? binary_plt_slot(module->binary, caller->call_target - module->bias)
                              : 0;
    uint64_t bound;
    return !slot                                                               ? caller->call_target
           : process_read_word(unwinder->process, slot + module->bias, &bound) ? bound
                                                                               : 0;
}

/* The caller's plan, if the rules lead to a call. */
static const struct plan *follow(struct unwinder *unwinder, const struct unwind_rules *rules,
                                 const struct frame_state *from, struct step *out)
{
    if (unwind_rules_apply(unwinder, rules, from, out) != STACK_GOES_ON)
        return NULL;
    const struct plan *caller = plan_at(unwinder, &out->caller);
    return plan_is_return_address(caller) ? caller : NULL;
}

/* The proof of a caller: from where its call went, the instructions lead back to it. */
static bool step_from_call(struct unwinder *unwinder, const struct plan *plan,
                           const struct plan *caller, const struct frame_state *from,
                           struct step *out)
{
    const uint64_t start = callee_of(unwinder, caller);
    if (!start)
        return false;
    const struct unwind_rules rules = prologue_rules_from(unwinder, plan, start);
    struct step step;
    if (follow(unwinder, &rules, from, &step) != caller)
        return false;
    *out = step;
    return true;
}

static struct prologue effect_at(const struct plan *plan, struct span code, uint64_t offset,
                                 uint64_t size)
{
    struct prologue state = {0};
    const struct flow flow = plan->code->run_instruction(span_slice(code, offset, size), &state);
    return flow.kind == FLOW_ON ? state : (struct prologue){0};
}

/* A function may first make room for its arguments: push {r0-r3}, or sub sp. */
static bool makes_room(const struct prologue *effect)
{
    return effect->stack_size - 1 < 16 && !effect->saved_at[ARM_LR];
}

/* Where the frame starts to be made, if lr is next pushed at that offset. */
static uint64_t frame_start(const struct plan *plan, struct span code, uint64_t offset)
{
    const uint64_t unit = plan->is_thumb ? 2 : 4;
    const struct prologue before = effect_at(plan, code, offset - unit, unit);
    return offset - (makes_room(&before) ? unit : 0);
}

/* Code that runs straight on to a push of lr still has its return address there. */
static bool step_before_push(struct unwinder *unwinder, const struct plan *plan,
                             const struct frame_state *from, struct step *out)
{
    enum { BEFORE = 4, REACH = 64 };
    const uint64_t low = plan->pc - BEFORE;
    const struct span code = code_at(unwinder->process, low);
    struct prologue state = {0};
    for (uint64_t at = BEFORE; !state.saved_at[ARM_LR];) {
        const struct flow flow = plan->code->run_instruction(span_slice(code, at, 4), &state);
        if ((flow.kind != FLOW_ON && flow.kind != FLOW_BRANCH) || flow.is_call || at > REACH ||
            (int64_t)state.stack_size < 0)
            return false;
        at += flow.length;
    }
    const struct unwind_rules rules = prologue_rules_from(
        unwinder, plan, (low + frame_start(plan, code, BEFORE)) | plan->is_thumb);
    const struct plan *caller = follow(unwinder, &rules, from, out);
    return caller && call_may_lead_to(unwinder, caller, plan);
}

/* Tries the nearest pushes of lr before the pc. Some are only data that looks like one. */
static bool step_from_push(struct unwinder *unwinder, const struct plan *plan,
                           const struct frame_state *from, struct step *out)
{
    enum { REACH = 16 << 10, MOST_PUSHES = 4 };
    const uint64_t bias = plan->module->bias, unit = plan->is_thumb ? 2 : 4;
    const struct segment *segment = elf_segment_at(plan->module->binary->elf, plan->lookup - bias);
    uint64_t offset = segment ? MIN(plan->pc - bias - segment->address, REACH) : 0;
    const uint64_t low = plan->pc - offset;
    const struct span code = code_at(unwinder->process, low);
    for (int pushes = 0; offset >= unit && pushes < MOST_PUSHES;) {
        offset -= unit;
        if (!effect_at(plan, code, offset, 4).saved_at[ARM_LR])
            continue;
        pushes++;
        const uint64_t start = low + frame_start(plan, code, offset);
        const struct unwind_rules rules =
            prologue_rules_from(unwinder, plan, start | plan->is_thumb);
        const struct plan *caller = follow(unwinder, &rules, from, out);
        if (!caller)
            continue;
        if (step_from_call(unwinder, plan, caller, from, out))
            return true;
        if (!call_may_lead_to(unwinder, caller, plan))
            continue;
        if (pushes > 1)
            out->caller.found_by = FOUND_BY_SCAN;
        return true;
    }
    return false;
}

bool step_by_finding_start(struct unwinder *unwinder, const struct plan *plan,
                           const struct frame_state *from, struct step *out)
{
    const struct plan *linked = plan_for(unwinder, from->registers.value[ARM_LR], false);
    struct step by_code, by_index;
    if (!(from->was_running && (step_from_call(unwinder, plan, linked, from, &by_code) ||
                                step_before_push(unwinder, plan, from, &by_code))) &&
        !step_from_push(unwinder, plan, from, &by_code))
        return false;
    /* Where the index agrees, it also vouches for the registers. */
    const struct plan *indexed = follow(unwinder, &plan->rules, from, &by_index);
    const bool agrees =
        indexed == plan_at(unwinder, &by_code.caller) && by_index.cfa == by_code.cfa;
    *out = agrees || (indexed && by_code.caller.found_by == FOUND_BY_SCAN) ? by_index : by_code;
    return true;
}

bool step_by_arm_record(struct unwinder *unwinder, const struct plan *plan,
                        const struct frame_state *from, struct step *out)
{
    /* Offsets from the frame pointer: clang's record, gcc's, and an APCS frame. gcc's Thumb code
     * points r7 below its variables, and so has none. */
    static const struct {
        int8_t frame, link, top;
    } layouts[] = {{0, 4, 8}, {-4, 0, 4}, {-12, -4, 4}};
    const uint8_t regno = plan->code->frame_pointer;
    if (from->registers.value[regno] < from->registers.value[ARM_SP])
        return false;
    for (size_t i = 0; i < (plan->is_thumb ? 1 : COUNT_OF(layouts)); i++) {
        const int8_t top = layouts[i].top;
        struct cfi_row row = {.cfa = {RULE_REGISTER, regno, .offset = top},
                              .return_column = ARM_LR};
        row.registers[regno] = (struct rule){RULE_OFFSET, .offset = layouts[i].frame - top};
        row.registers[ARM_LR] = (struct rule){RULE_OFFSET, .offset = layouts[i].link - top};
        struct unwind_rules rules = unwind_rules_of_row(
            unwinder, &row, unwinder->mode == UNWIND_AUTO ? FOUND_BY_SCAN : FOUND_BY_FRAME_POINTER);
        rules.keeps_callee_saved = false;
        if (follow(unwinder, &rules, from, out)) {
            out->cfa = 0;
            return true;
        }
    }
    return false;
}
