/* Applying a row of rules to a frame's registers. */
#include "dwarf/expr/evaluate.h"
#include "dwarf/unwind/plan.h"

struct unwind_rules unwind_rules_of_row(struct unwinder *unwinder, const struct cfi_row *row,
                                        enum found_by method)
{
    struct register_rule registers[MAX_REGISTERS];
    uint8_t count = 0;
    for (uint8_t regno = 0; regno < unwinder->process->arch->register_count; regno++)
        if (row->registers[regno].kind != RULE_UNSPECIFIED)
            registers[count++] = (struct register_rule){regno, row->registers[regno]};
    return (struct unwind_rules){
        .method = method,
        .cfa = row->cfa,
        .return_column = row->return_column,
        .register_count = count,
        .return_is_signed = row->return_is_signed,
        .keeps_callee_saved = true,
        .registers = arena_copy(&unwinder->arena, registers, count * sizeof *registers)};
}

struct evaluation {
    struct process *process;
    const struct registers *registers;
    struct step *step;
    uint64_t failed_address;
    bool read_failed;
};

static bool read_register(void *context, uint64_t regno, unsigned __int128 *out)
{
    const struct evaluation *evaluation = context;
    const struct registers *registers = evaluation->registers;
    if (is_vector_length(evaluation->process->arch, regno)) {
        *out = registers->vector_granules;
        return registers->vector_granules;
    }
    if (!register_is_known(registers, regno))
        return false;
    *out = registers->value[regno];
    return true;
}

static bool read_memory(void *context, uint64_t address, void *into, size_t size)
{
    struct evaluation *evaluation = context;
    evaluation->failed_address = address;
    evaluation->read_failed = process_read(evaluation->process, address, into, size) != READ_OK;
    return !evaluation->read_failed;
}

static void past_limit(void *context, const char *limit)
{
    const struct evaluation *evaluation = context;
    diag_warn(evaluation->process->target->diag,
              "a CFI expression passed the limit of %s, and was not used", limit);
}

static bool compute(struct evaluation *evaluation, struct span expression, const uint64_t *cfa,
                    uint64_t *out)
{
    const uint8_t word = evaluation->process->arch->word_size;
    const struct expression_format format = {.address_size = word, .reference_size = word};
    const struct expression_host host = {evaluation, word, .read_register = read_register,
                                         .read_memory = read_memory, .past_limit = past_limit};
    operation_array operations = {0};
    unsigned __int128 value = 0;
    const bool computed = expression_decode(expression, &format, &operations) &&
                          expression_compute(&operations, &host, cfa, &value);
    array_deinit(&operations);
    *out = (uint64_t)value;
    return computed;
}

static bool read_saved(struct evaluation *evaluation, uint64_t address, uint64_t *out)
{
    evaluation->failed_address = truncate_to(address, evaluation->process->arch->word_size);
    evaluation->read_failed =
        !process_read_word(evaluation->process, evaluation->failed_address, out);
    return !evaluation->read_failed;
}

/* `cfa` is NULL when the rule is for the CFA itself. */
static bool follow_rule(struct evaluation *evaluation, const struct rule *rule, const uint64_t *cfa,
                        uint64_t *out)
{
    const struct registers *registers = evaluation->registers;
    evaluation->read_failed = false;
    switch (rule->kind) {
    case RULE_OFFSET:
        return cfa && read_saved(evaluation, *cfa + (uint64_t)rule->offset, out);
    case RULE_VAL_OFFSET:
        *out = cfa ? *cfa + (uint64_t)rule->offset : 0;
        return cfa;
    case RULE_REGISTER:
        if (!register_is_known(registers, rule->regno))
            return false;
        *out = registers->value[rule->regno] + (uint64_t)rule->offset;
        return true;
    case RULE_EXPRESSION:
        return compute(evaluation, rule->expression, cfa, out) && read_saved(evaluation, *out, out);
    case RULE_VAL_EXPRESSION:
        return compute(evaluation, rule->expression, cfa, out);
    default:
        return false;
    }
}

static enum stack_end failure_of(const struct evaluation *evaluation)
{
    evaluation->step->unreadable_address = evaluation->failed_address;
    return evaluation->read_failed ? STACK_END_UNREADABLE : STACK_END_NO_INFORMATION;
}

static void carry_over(const struct arch *arch, const struct unwind_rules *rules, bool was_running,
                       struct registers *registers)
{
    if (!rules->keeps_callee_saved)
        registers->known = 0;
    /* Reading a prologue shows pushes, but not every way in which a register can be changed.
     * ARM code has pushed all that it changes by the time that it calls. */
    if (rules->is_deduced && (was_running || !arch->thumb))
        registers->assumed |= registers->known;
    registers->inherited = registers->known & ~arch->callee_saved;
}

static bool saves_return_address(const struct unwind_rules *rules)
{
    for (uint8_t i = 0; i < rules->register_count; i++)
        if (rules->registers[i].regno == rules->return_column)
            return rules->registers[i].rule.kind != RULE_SAME_VALUE;
    return false;
}

enum stack_end unwind_rules_apply(const struct unwinder *unwinder, const struct unwind_rules *rules,
                                  const struct frame_state *from, struct step *out)
{
    const struct arch *arch = unwinder->process->arch;
    struct evaluation evaluation = {unwinder->process, &from->registers, .step = out};
    out->cfa = 0;
    if (!rules->method || !follow_rule(&evaluation, &rules->cfa, NULL, &out->cfa))
        return failure_of(&evaluation);
    out->cfa = truncate_to(out->cfa, arch->word_size);

    struct registers *caller = &out->caller.registers;
    *caller = from->registers;
    carry_over(arch, rules, from->was_running, caller);
    register_set(caller, arch->sp, out->cfa);
    for (uint8_t i = 0; i < rules->register_count; i++) {
        const struct register_rule *each = &rules->registers[i];
        uint64_t value;
        if (each->rule.kind == RULE_SAME_VALUE)
            continue;
        if (follow_rule(&evaluation, &each->rule, &out->cfa, &value))
            register_set(caller, each->regno, truncate_to(value, arch->word_size));
        else if (each->regno == rules->return_column)
            return failure_of(&evaluation);
        else
            register_forget(caller, each->regno);
    }
    /* A link register still holds the return address only until the function makes a call. */
    const bool in_link_register = from->was_running && rules->return_column != arch->pc;
    if (!register_is_known(caller, rules->return_column) ||
        (!in_link_register && !saves_return_address(rules)))
        return STACK_END_NO_INFORMATION;

    const uint64_t pc = caller->value[rules->return_column];
    register_set(caller, arch->pc, pc & unwinder->process->target->code_address_mask);
    if (rules->method == FOUND_BY_SIGNAL_CONTEXT)
        add_thumb_bit(arch, caller);
    /* An older processor runs the instructions that sign as no-ops. */
    out->caller.pc_was_signed =
        rules->return_is_signed &&
        (target_auxiliary(unwinder->process->target, AT_HWCAP) & arch->signature_hwcap);
    out->caller.found_by = rules->method;
    out->caller.was_running = rules->method == FOUND_BY_SIGNAL_CONTEXT;
    return STACK_GOES_ON;
}
