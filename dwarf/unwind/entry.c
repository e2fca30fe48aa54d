/* Where a process began. CFI does not always say that nothing called that code. */
#include <elf.h>

#include "dwarf/unwind/plan.h"

/* A library may have an e_entry too, at which nothing ever started. */
static bool was_started(struct process *process, const struct module *module)
{
    const uint64_t loader = target_auxiliary(process->target, AT_BASE);
    return module == process->executable ||
           (loader && module == process_module_at(process, loader));
}

bool is_in_entry_code(struct process *process, const struct plan *plan)
{
    enum { MAX_ENTRY_CODE = 80 };
    const uint64_t entry =
        without_thumb_bit(process->arch, plan->module->binary->elf->header.entry) +
        plan->module->bias;
    const bool is_sized = plan->function.start < plan->function.end;
    if ((is_sized ? plan->function.start != entry : plan->lookup - entry >= MAX_ENTRY_CODE) ||
        !was_started(process, plan->module))
        return false;
    /* Without a size, _start is a few instructions and a call or two. */
    return is_sized ||
           code_may_reach(plan->code, span_slice(code_at(process, entry), 0, MAX_ENTRY_CODE),
                          plan->pc - entry);
}

/* The psABI's "Initial Process Stack": argc, that many pointers and a null, the environment's
 * pointers and a null, and the auxiliary vector. */
bool is_initial_stack_pointer(struct process *process, uint64_t address)
{
    const uint8_t size = process->arch->word_size;
    const struct span auxiliary = process->target->auxiliary_vector;
    uint64_t count, word;
    if (!auxiliary.size || !process_read_word(process, address, &count) || !count)
        return false;
    /* The strings lie above the pointers, so each pointer is greater than its own address. */
    for (address += size; process_read_word(process, address, &word) && word > address;
         address += size)
        count--;
    if (count)
        return false;
    while (process_read_word(process, address, &word) && (!word || word > address))
        address += size;
    for (uint64_t i = 0; i < 2; i++)
        if (!process_read_word(process, address + i * size, &word) ||
            word != span_element(auxiliary, i, size))
            return false;
    return true;
}
