/* The frame record: the caller's frame pointer and the return address, side by side. */
#include "dwarf/unwind/plan.h"

struct recipe frame_pointer_recipe(struct unwinder *unwinder)
{
    const struct arch *arch = unwinder->process->arch;
    const int64_t word = arch->word_size;
    struct cfi_row row = {.cfa = {RULE_REGISTER, arch->frame_pointer, .offset = 2 * word},
                          .return_column = arch->pc};
    row.registers[arch->frame_pointer] = (struct rule){RULE_SAVED, .offset = -2 * word};
    row.registers[arch->pc] = (struct rule){RULE_SAVED, .offset = -word};
    /* Where calls push nothing, the record may lie anywhere in its frame. */
    if (!calls_push_return_address(arch))
        row.registers[arch->sp].kind = RULE_UNDEFINED;
    struct recipe recipe = recipe_of_row(unwinder, &row, FOUND_BY_FRAME_POINTER);
    recipe.keeps_callee_saved = false;
    return recipe;
}
