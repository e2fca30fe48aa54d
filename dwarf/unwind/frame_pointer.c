/* The frame record: the caller's frame pointer and the return address, side by side. */
#include "dwarf/unwind/plan.h"

struct unwind_rules frame_pointer_rules(struct unwinder *unwinder)
{
    const struct arch *arch = unwinder->process->arch;
    const int64_t word = arch->word_size;
    struct cfi_row row = {.cfa = {RULE_REGISTER, arch->frame_pointer, .offset = 2 * word},
                          .return_column = arch->pc};
    row.registers[arch->frame_pointer] = (struct rule){RULE_OFFSET, .offset = -2 * word};
    row.registers[arch->pc] = (struct rule){RULE_OFFSET, .offset = -word};
    /* On AArch64 the record may lie anywhere in its frame, so it does not give the caller's sp. */
    if (!calls_push_return_address(arch))
        row.registers[arch->sp].kind = RULE_UNDEFINED;
    struct unwind_rules rules = unwind_rules_of_row(unwinder, &row, FOUND_BY_FRAME_POINTER);
    rules.keeps_callee_saved = false;
    return rules;
}
