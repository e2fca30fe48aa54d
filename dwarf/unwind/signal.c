/* The kernel's signal frame, recognised by the code that the handler returns to. */
#include "dwarf/unwind/plan.h"

const struct signal_frame *signal_frame_at(struct process *process, uint64_t pc)
{
    for (uint8_t i = 0; i < process->arch->signal_frame_count; i++) {
        const struct signal_frame *shape = &process->arch->signal_frames[i];
        uint8_t code[16];
        if (process_read(process, pc, code, shape->trampoline.size) == READ_OK &&
            span_equal((struct span){code, shape->trampoline.size}, shape->trampoline))
            return shape;
    }
    return NULL;
}

struct recipe signal_recipe(struct unwinder *unwinder, const struct signal_frame *shape)
{
    const struct arch *arch = unwinder->process->arch;
    struct cfi_row row = {.cfa = {RULE_REGISTER, arch->sp, .offset = shape->context_offset},
                          .return_column = arch->pc};
    for (uint8_t i = 0; i < arch->context_word_count; i++)
        if (arch->context_registers[i] >= 0)
            row.registers[arch->context_registers[i]] =
                (struct rule){RULE_SAVED, .offset = i * arch->word_size};
    return recipe_of_row(unwinder, &row, FOUND_BY_SIGNAL_CONTEXT);
}

bool unwind_signal_info(struct unwinder *unwinder, const struct machine_frame *trampoline,
                        struct signal_info *out)
{
    struct process *process = unwinder->process;
    const struct signal_frame *shape = signal_frame_at(process, trampoline->pc);
    uint8_t bytes[32];
    return shape && shape->info_offset >= 0 &&
           process_read(process,
                        trampoline->registers[process->arch->sp] + (uint64_t)shape->info_offset,
                        bytes, sizeof bytes) == READ_OK &&
           signal_info_parse((struct span){bytes, sizeof bytes}, process->arch->word_size, out);
}
