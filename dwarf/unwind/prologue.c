/* Code without CFI: what it has done to the stack is read from its instructions. */
#include "dwarf/unwind/plan.h"

/* How far past a start that no symbol bounds a function is followed. */
enum { MAX_UNSIZED_FUNCTION = 64 << 10 };

static struct recipe recipe_of(struct unwinder *unwinder, const struct prologue *prologue,
                               enum found_by method)
{
    const struct arch *arch = unwinder->process->arch;
    const int64_t pushed = calls_push_return_address(arch) ? arch->word_size : 0;
    struct cfi_row row = {
        .cfa = {RULE_REGISTER, arch->sp, .offset = (int64_t)prologue->stack_size + pushed},
        .return_column = pushed ? arch->pc : (uint8_t)arch->link_register};
    if (pushed)
        row.registers[arch->pc] = (struct rule){RULE_SAVED, .offset = -pushed};
    for (uint8_t number = 0; number < arch->register_count; number++)
        if (prologue->saved_at[number] &&
            ((arch->callee_saved & register_bit(number)) || number == row.return_column))
            row.registers[number] =
                (struct rule){RULE_SAVED, .offset = -pushed - prologue->saved_at[number]};
    if (prologue->has_frame_pointer)
        row.cfa = (struct rule){RULE_REGISTER, arch->frame_pointer,
                                .offset = -row.registers[arch->frame_pointer].offset};
    struct recipe recipe = recipe_of_row(
        unwinder, &row, prologue->has_frame_pointer ? FOUND_BY_FRAME_POINTER : method);
    recipe.is_deduced = method == FOUND_BY_PROLOGUE;
    return recipe;
}

struct recipe entry_recipe(struct unwinder *unwinder, enum found_by method)
{
    return recipe_of(unwinder, &(struct prologue){0}, method);
}

static struct recipe follow_function(struct unwinder *unwinder, const struct plan *plan,
                                     uint64_t start, uint64_t size)
{
    const struct span code = span_slice(code_at(unwinder->process, start), 0, size);
    struct prologue prologue;
    if (plan->pc - start > code.size ||
        !code_read_prologue(unwinder->process->arch, code, plan->pc - start, &prologue))
        return (struct recipe){0};
    return recipe_of(unwinder, &prologue, FOUND_BY_PROLOGUE);
}

struct recipe prologue_recipe_from(struct unwinder *unwinder, const struct plan *plan,
                                   uint64_t start)
{
    const struct recipe recipe = follow_function(unwinder, plan, start, MAX_UNSIZED_FUNCTION);
    if (recipe.method || start - plan->pc > MAX_UNSIZED_FUNCTION)
        return recipe;
    /* The function may have jumped back to one that starts a little before the pc. */
    enum { REACH = 4 << 10 };
    const uint64_t low = plan->pc - REACH;
    const struct span code = span_slice(code_at(unwinder->process, low), 0, start - low + REACH);
    struct prologue prologue;
    return code_read_prologue_from(unwinder->process->arch, code, start - low, REACH, &prologue)
               ? recipe_of(unwinder, &prologue, FOUND_BY_PROLOGUE)
               : recipe;
}

struct recipe prologue_recipe(struct unwinder *unwinder, const struct plan *plan)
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
        return recipe_of(unwinder, &pushed, FOUND_BY_PROLOGUE);
    }
    if (!plan->function.start)
        return (struct recipe){0};
    return follow_function(unwinder, plan, plan->function.start,
                           plan->function.end - plan->function.start ?: MAX_UNSIZED_FUNCTION);
}
