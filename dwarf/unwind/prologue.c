/* Code without CFI: what it has done to the stack is read from its instructions. */
#include "dwarf/unwind/plan.h"

/* How many bytes of a function are followed when no symbol gives its size. */
enum { MAX_UNSIZED_FUNCTION = 64 << 10 };

static struct unwind_rules rules_of_prologue(struct unwinder *unwinder,
                                             const struct prologue *prologue, enum found_by method)
{
    const struct arch *arch = unwinder->process->arch;
    const int64_t pushed = calls_push_return_address(arch) ? arch->word_size : 0;
    struct cfi_row row = {
        .cfa = {RULE_REGISTER, arch->sp, .offset = (int64_t)prologue->stack_size + pushed},
        .return_column = pushed ? arch->pc : (uint8_t)arch->link_register};
    if (pushed)
        row.registers[arch->pc] = (struct rule){RULE_OFFSET, .offset = -pushed};
    for (uint8_t regno = 0; regno < arch->register_count; regno++)
        if (prologue->saved_at[regno] &&
            ((arch->callee_saved & register_bit(regno)) || regno == row.return_column))
            row.registers[regno] =
                (struct rule){RULE_OFFSET, .offset = -pushed - prologue->saved_at[regno]};
    if (prologue->has_frame_pointer && prologue->frame_register)
        row.cfa = (struct rule){RULE_REGISTER, prologue->frame_register,
                                .offset = (int64_t)prologue->size_at_frame};
    else if (prologue->has_frame_pointer)
        row.cfa = (struct rule){RULE_REGISTER, arch->frame_pointer,
                                .offset = -row.registers[arch->frame_pointer].offset};
    struct unwind_rules rules = unwind_rules_of_row(
        unwinder, &row, prologue->has_frame_pointer ? FOUND_BY_FRAME_POINTER : method);
    rules.is_deduced = method == FOUND_BY_PROLOGUE;
    return rules;
}

struct unwind_rules function_entry_rules(struct unwinder *unwinder, enum found_by method)
{
    return rules_of_prologue(unwinder, &(struct prologue){0}, method);
}

static struct unwind_rules follow_function(struct unwinder *unwinder, const struct plan *plan,
                                           uint64_t start, uint64_t size)
{
    const struct span code = span_slice(code_at(unwinder->process, start), 0, size);
    struct prologue prologue;
    if (plan->pc - start > code.size ||
        !code_read_prologue(plan->code, code, plan->pc - start, &prologue))
        return (struct unwind_rules){0};
    return rules_of_prologue(unwinder, &prologue, FOUND_BY_PROLOGUE);
}

struct unwind_rules prologue_rules_from(struct unwinder *unwinder, const struct plan *plan,
                                        uint64_t start)
{
    if (is_thumb_address(plan->code, start) != plan->is_thumb)
        return (struct unwind_rules){0};
    start -= plan->is_thumb;
    const struct unwind_rules rules = follow_function(unwinder, plan, start, MAX_UNSIZED_FUNCTION);
    if (rules.method || start - plan->pc > MAX_UNSIZED_FUNCTION)
        return rules;
    /* The function may have jumped back to one that starts a little before the pc. */
    enum { REACH = 4 << 10 };
    const uint64_t low = plan->pc - REACH;
    const struct span code = span_slice(code_at(unwinder->process, low), 0, start - low + REACH);
    struct prologue prologue;
    return code_read_prologue_from(plan->code, code, start - low, REACH, &prologue)
               ? rules_of_prologue(unwinder, &prologue, FOUND_BY_PROLOGUE)
               : rules;
}

struct unwind_rules prologue_rules(struct unwinder *unwinder, const struct plan *plan)
{
    const struct binary *binary = plan->module ? plan->module->binary : NULL;
    struct section *plt = binary ? binary_plt_at(binary, plan->lookup - plan->module->bias) : NULL;
    if (plt) {
        const struct arch *arch = unwinder->process->arch;
        const uint64_t offset = plan->pc - plan->module->bias - plt->address;
        const struct prologue pushed = {
            .stack_size = strcmp(plt->name, ".plt") == 0
                              ? arch->plt_stack_size(section_all(plt), offset, arch->word_size)
                              : 0};
        return rules_of_prologue(unwinder, &pushed, FOUND_BY_PROLOGUE);
    }
    if (!plan->function.start)
        return (struct unwind_rules){0};
    return follow_function(unwinder, plan, plan->function.start,
                           plan->function.end - plan->function.start ?: MAX_UNSIZED_FUNCTION);
}
