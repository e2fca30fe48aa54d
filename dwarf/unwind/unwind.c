#include "dwarf/unwind/plan.h"

void unwinder_deinit(struct unwinder *unwinder)
{
    map_deinit(&unwinder->plans[0]);
    map_deinit(&unwinder->plans[1]);
    map_deinit(&unwinder->leads);
    arena_deinit(&unwinder->arena);
    arena_deinit(&unwinder->frames);
}

/* A return address must follow a call. In unreadable or JIT code that is not checked. */
static bool is_believable(struct unwinder *unwinder, const struct step *step)
{
    const struct plan *caller = plan_at(unwinder, &step->caller);
    return plan_is_return_address(caller) ||
           (caller->is_code && (!caller->code_is_readable || !caller->module));
}

static bool try_rules(struct unwinder *unwinder, const struct unwind_rules *rules,
                      const struct frame_state *from, struct step *out)
{
    struct step step;
    if (unwind_rules_apply(unwinder, rules, from, &step) != STACK_GOES_ON ||
        !is_believable(unwinder, &step))
        return false;
    *out = step;
    return true;
}

/* If the pc is not in code, a call probably jumped to a bad address, and the return address is
 * still where the call put it. */
static bool step_out_of_failed_call(struct unwinder *unwinder, const struct frame_state *from,
                                    struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    const struct unwind_rules rules = function_entry_rules(unwinder, FOUND_BY_FAILED_CALL);
    if (!try_rules(unwinder, &rules, from, out))
        return false;
    /* The jump may instead have been a return. That leaves the bad address just below sp, and sp
     * aligned as it is before a call (psABI, "The Stack Frame"). A zero below sp is too common to
     * prove a return, unless the supposed call is direct and so cannot have gone to 0. */
    enum { CALL_ALIGNMENT = 16 };
    uint64_t popped;
    const bool may_have_returned =
        calls_push_return_address(arch) &&
        (from->registers.value[arch->sp] + arch->word_size) % CALL_ALIGNMENT &&
        process_read_word(unwinder->process, from->registers.value[arch->sp] - arch->word_size,
                          &popped) &&
        popped == from->registers.value[arch->pc];
    return !may_have_returned || (!popped && !plan_at(unwinder, &out->caller)->call_target);
}

static bool starts_function_without_cfi(const struct plan *plan)
{
    return plan->pc && plan->function.start == plan->pc &&
           (!plan->rules.method || plan->rules.is_deduced);
}

/* A compiler that takes code back, as V8 does, rewrites its frames to return to the first
 * instruction of a routine that carries on with them. Such a continuation follows no call, so it is
 * believed only if the frame records lead on from it to one. */
static bool step_to_continuation(struct unwinder *unwinder, const struct frame_state *from,
                                 struct step *out)
{
    enum { MOST_IN_A_ROW = 64 };
    const struct unwind_rules rules = frame_pointer_rules(unwinder);
    const uint8_t pc = unwinder->process->arch->pc;
    struct frame_state at = *from;
    struct step first = {0}, step;
    for (int count = 0; count < MOST_IN_A_ROW; count++, at = step.caller) {
        const uint64_t below = count ? step.cfa : 0;
        if (unwind_rules_apply(unwinder, &rules, &at, &step) != STACK_GOES_ON || step.cfa <= below)
            return false;
        if (count && is_believable(unwinder, &step)) {
            *out = first;
            out->caller.was_running = true;
            return true;
        }
        if (!starts_function_without_cfi(plan_for(unwinder, step.caller.registers.value[pc], true)))
            return false;
        if (!count)
            first = step;
    }
    return false;
}

/* Its frame is complete, although none of its instructions has run. */
static bool is_continuation(const struct plan *plan, const struct frame_state *at)
{
    return at->was_running && at->found_by == FOUND_BY_FRAME_POINTER &&
           starts_function_without_cfi(plan);
}

/* The frame pointer may be left over from a frame further out, so the stack below the record is
 * searched for a caller that it would skip. */
static bool step_by_frame_pointer(struct unwinder *unwinder, const struct plan *plan,
                                  const struct frame_state *from, struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    if (arch->thumb)
        return step_by_arm_record(unwinder, plan, from, out);
    const uint64_t record = from->registers.value[arch->frame_pointer];
    const struct unwind_rules rules = frame_pointer_rules(unwinder);
    if (record < from->registers.value[arch->sp] || record % arch->word_size ||
        !(try_rules(unwinder, &rules, from, out) || step_to_continuation(unwinder, from, out)))
        return false;
    if (is_continuation(plan, from))
        return true;
    if (scan_for_caller(unwinder, from, record, out))
        return true;
    if (!plan->is_code || (from->registers.assumed & register_bit(arch->frame_pointer)) ||
        !call_may_lead_to(unwinder, plan_at(unwinder, &out->caller), plan)) {
        out->caller.found_by = FOUND_BY_SCAN;
        out->cfa = 0;
    }
    return true;
}

static enum stack_end why_nothing_follows(struct unwinder *unwinder, const struct plan *plan,
                                          const struct frame_state *from, struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    const struct registers *registers = &from->registers;
    const bool chain_ends = from->found_by == FOUND_BY_FRAME_POINTER &&
                            register_is_known(registers, arch->frame_pointer) &&
                            !registers->value[arch->frame_pointer] && plan->code_is_readable;
    uint64_t word;
    out->cfa = 0;
    out->unreadable_address = registers->value[arch->sp];
    if (chain_ends)
        return STACK_END_OUTERMOST;
    if (register_is_known(registers, arch->sp) &&
        !process_read_word(unwinder->process, out->unreadable_address, &word))
        return STACK_END_UNREADABLE;
    return plan->is_code ? STACK_END_NO_INFORMATION : STACK_END_CORRUPT;
}

static enum stack_end step_without_rules(struct unwinder *unwinder, const struct plan *plan,
                                         const struct frame_state *from, struct step *out)
{
    const bool found =
        (!plan->is_code && from->was_running && step_out_of_failed_call(unwinder, from, out)) ||
        (unwinder->mode == UNWIND_AUTO && (step_by_link_register(unwinder, plan, from, out) ||
                                           step_by_frame_pointer(unwinder, plan, from, out) ||
                                           scan_for_caller(unwinder, from, UINT64_MAX, out)));
    if (!found && unwinder->mode == UNWIND_FRAME_POINTER && plan->code->thumb &&
        step_by_arm_record(unwinder, plan, from, out))
        return STACK_GOES_ON;
    return found ? STACK_GOES_ON : why_nothing_follows(unwinder, plan, from, out);
}

/* Whether the return address is really a function's entry point, such as a function pointer that
 * overwrote it. Using it would show a frame that never existed. */
static bool is_false_return(struct unwinder *unwinder, const struct step *step)
{
    const uint64_t pc = plan_at(unwinder, &step->caller)->pc;
    return calls_push_return_address(unwinder->process->arch) && pc &&
           plan_for(unwinder, pc, true)->function.start == pc;
}

static bool step_past_false_return(struct unwinder *unwinder, struct step *step)
{
    const uint64_t cfa = step->cfa;
    struct frame_state nowhere = step->caller;
    register_set(&nowhere.registers, unwinder->process->arch->pc, 0);
    const bool found = scan_for_caller(unwinder, &nowhere, UINT64_MAX, step);
    step->cfa = cfa;
    return found;
}

/* An entry point written in C has ordinary CFI, and so has a function that _start jumps to. */
static bool began_process(struct unwinder *unwinder, const struct plan *plan, enum stack_end end,
                          const struct step *step)
{
    if (end != STACK_GOES_ON)
        return plan->is_entry;
    const struct plan *caller = plan_at(unwinder, &step->caller);
    if (plan->is_entry) /* unless the program has called it again */
        return caller->module != plan->module || !caller->follows_call;
    if (caller->is_code || plan->is_trampoline)
        return false;
    const struct arch *arch = unwinder->process->arch;
    return is_initial_stack_pointer(
        unwinder->process, step->cfa - (calls_push_return_address(arch) ? arch->word_size : 0));
}

static enum stack_end take_step(struct unwinder *unwinder, const struct plan *plan,
                                const struct frame_state *from, struct step *out)
{
    if (is_continuation(plan, from))
        return step_without_rules(unwinder, plan, from, out);
    const bool has_sp = register_is_known(&from->registers, unwinder->process->arch->sp);
    const struct unwind_rules rules =
        has_sp ? plan->rules : unwind_rules_without_sp(unwinder, &plan->rules);
    const enum stack_end end = plan->seeks_start && unwinder->mode == UNWIND_AUTO &&
                                       step_by_finding_start(unwinder, plan, from, out)
                                   ? STACK_GOES_ON
                                   : unwind_rules_apply(unwinder, &rules, from, out);
    if (plan->is_main && !unwinder->past_main)
        return STACK_END_MAIN;
    if (plan->is_outermost || began_process(unwinder, plan, end, out))
        return STACK_END_OUTERMOST;
    if (end == STACK_END_NO_INFORMATION)
        return step_without_rules(unwinder, plan, from, out);
    if (end != STACK_GOES_ON || plan->is_trampoline || is_believable(unwinder, out))
        return end;
    if (unwinder->mode != UNWIND_AUTO)
        return unwinder->mode == UNWIND_CFI ? end : STACK_END_CORRUPT;
    const bool has_record =
        plan->rules.method == FOUND_BY_FRAME_POINTER &&
        !(from->registers.assumed & register_bit(unwinder->process->arch->frame_pointer));
    if (plan->rules.is_deduced && !has_record)
        return step_without_rules(unwinder, plan, from, out);
    if (plan->rules.is_deduced && step_to_continuation(unwinder, from, out))
        return STACK_GOES_ON;
    /* Hand-written code can have wrong CFI. Use the prologue if that gives a believable caller. */
    const struct unwind_rules by_prologue = prologue_rules(unwinder, plan);
    if (try_rules(unwinder, &by_prologue, from, out) || !is_false_return(unwinder, out))
        return end;
    return step_past_false_return(unwinder, out) ? STACK_GOES_ON : STACK_END_CORRUPT;
}

static enum stack_end take_any_step(struct unwinder *unwinder, const struct walk *at,
                                    struct step *out)
{
    const struct runtime_stepper *runtime = &unwinder->runtime;
    enum stack_end end;
    if (runtime->step && unwinder->mode == UNWIND_AUTO && !at->plan->is_trampoline &&
        runtime->step(runtime->context, at, out, &end))
        return end;
    end = take_step(unwinder, at->plan, at->from, out);
    out->switches_stack = false;
    return end;
}

/* Stacks grow down, so callers lie higher, unless the step is onto another stack. Each such step
 * is allowed once, and so every walk ends. */
static bool makes_progress(struct unwinder *unwinder, const struct frame_state *from,
                           const struct step *step, size_t number, struct map *switches)
{
    struct target *target = unwinder->process->target;
    const struct arch *arch = target->arch;
    const bool by_sp = register_is_known(&from->registers, arch->sp) &&
                       register_is_known(&step->caller.registers, arch->sp);
    const uint8_t marker = by_sp ? arch->sp : arch->frame_pointer;
    const uint64_t before = from->registers.value[marker];
    const uint64_t after = step->caller.registers.value[marker];
    if (!by_sp && !after)
        return true; /* the last record of a chain */
    if (!by_sp && after == before && step->caller.found_by == FOUND_BY_SCAN &&
        register_is_known(&step->caller.registers, arch->sp))
        return true; /* a scan has recovered sp, in a frame without a record */
    if (after > before && !step->caller.was_running)
        return !by_sp || from->was_running || target_region_at(target, after - 1);
    const bool may_switch = step->switches_stack || step->caller.was_running ||
                            (from->was_running && after == before) ||
                            target_region_at(target, before) != target_region_at(target, after);
    const uint64_t key = hash_mix(hash_mix(0, before), from->registers.value[arch->pc]);
    const uint64_t taken_at = map_get(switches, key).number;
    if (!may_switch || (taken_at && taken_at != number + 1))
        return false;
    map_put_number(switches, key, number + 1);
    return true;
}

static struct machine_frame frame_of(struct unwinder *unwinder, const struct plan *plan,
                                     const struct frame_state *position, uint64_t cfa,
                                     struct arena *arena)
{
    const struct registers *registers = &position->registers;
    const size_t size = unwinder->process->arch->register_count * sizeof *registers->value;
    uint64_t *values = arena_copy(arena, registers->value, size);
    values[unwinder->process->arch->pc] = plan->pc;
    return (struct machine_frame){.pc = plan->pc,
                                  .cfa = cfa,
                                  .registers = values,
                                  .is_thumb = plan->is_thumb,
                                  .known = registers->known & ~registers->assumed,
                                  .inherited = registers->inherited,
                                  .found_by = position->found_by,
                                  .was_running = position->was_running,
                                  .is_trampoline = plan->is_trampoline,
                                  .pc_was_signed = position->pc_was_signed,
                                  .vector_granules = registers->vector_granules};
}

struct stack_position innermost_position(const struct arch *arch, const struct registers *start)
{
    struct stack_position position = {.state = {.registers = *start, .was_running = true}};
    add_thumb_bit(arch, &position.state.registers);
    return position;
}

void unwind_part(struct unwinder *unwinder, struct stack_position *start, size_t most,
                 struct map *switches, struct arena *registers, struct stack *out)
{
    struct frame_state position = start->state;
    out->frames.count = 0;
    out->end = STACK_GOES_ON;
    for (size_t number = start->number; out->end == STACK_GOES_ON && out->frames.count < most;
         number++) {
        if (out->frames.count + 1 == most)
            *start = (struct stack_position){position, number};
        const struct plan *plan = plan_at(unwinder, &position);
        recover_frame_pointer(unwinder, plan, &position);
        struct step step;
        step.unreadable_address = 0;
        const bool is_guess = plan->needs_vector_length && !position.registers.vector_granules &&
                              !deduce_vector_length(unwinder, &position);
        out->end = take_any_step(unwinder, &(struct walk){out, &position, plan}, &step);
        if (is_guess) {
            position.registers.vector_granules = step.caller.registers.vector_granules = 0;
            step.caller.found_by = FOUND_BY_SCAN;
            step.cfa = 0;
        }
        out->unreadable_address = step.unreadable_address;
        array_push(&out->frames, frame_of(unwinder, plan, &position, step.cfa, registers));
        out->ends_at_switch = out->end != STACK_GOES_ON && step.switches_stack;
        if (out->end != STACK_GOES_ON)
            break;
        if (!makes_progress(unwinder, &position, &step, number, switches))
            out->end = STACK_END_CORRUPT;
        else if (diag_is_cancelled(unwinder->process->target->diag))
            out->end = STACK_END_NO_INFORMATION;
        position = step.caller;
    }
}

void unwind_stack(struct unwinder *unwinder, const struct registers *start, size_t most,
                  struct stack *out)
{
    struct map switches = {0};
    struct stack_position position = innermost_position(unwinder->process->arch, start);
    *out = (struct stack){0};
    unwind_part(unwinder, &position, most, &switches, &unwinder->frames, out);
    map_deinit(&switches);
}
