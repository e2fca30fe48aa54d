#include "cmd/engine/query/arm_instructions.h"
#include "core/arch/code.h"

/* As a mapping symbol's letter. */
static char contents_at(struct process *process, bool guesses_thumb, uint64_t address)
{
    struct module *module = process_module_at(process, address);
    struct binary *binary = module_binary(process, module);
    const struct section *section =
        binary ? elf_section_at(binary->elf, address - module->bias) : NULL;
    struct symbol symbol;
    if (section) {
        address -= module->bias;
        const char mapped = symbols_mapping_at(binary_symbols(binary), section->address, address);
        if (mapped)
            return mapped;
        if (binary_plt_at(binary, address))
            return 'a';
        if (symbols_at(binary_symbols(binary), address, &symbol))
            return symbol.is_thumb ? 't' : 'a';
    }
    return guesses_thumb ? 't' : 'a';
}

enum { LONGEST_BLOCK = 14 }; /* IT and three wide instructions */

/* The end of `before`, from an IT instruction whose block reaches past it. */
static struct span open_block(const struct arch *thumb, struct span before)
{
    for (size_t start = before.size / 2; start-- > 1;) {
        /* The second half of a branch can look like IT. */
        if (span_element(before, start - 1, 2) >> 11 == 0x1e)
            continue;
        struct prologue state = {0};
        size_t at = 2 * start;
        do
            at += thumb->run_instruction(span_slice(before, at, 4), &state).length ?: LONGEST_BLOCK;
        while (state.conditional_count && at < before.size);
        if (state.conditional_count && at == before.size)
            return span_slice(before, 2 * start, LONGEST_BLOCK);
    }
    return (struct span){0};
}

size_t arm_append_instruction(struct process *process, bool guesses_thumb,
                              struct disassembler *disassembler, struct span code, uint64_t address,
                              struct buffer *out)
{
    const int contents = address & 1 ? 't' : contents_at(process, guesses_thumb, address);
    address = without_thumb_bit(disassembler->arch, address);
    const struct arch *set = disassembler->arch = instruction_set(process->arch, contents == 't');
    if (contents == 'd' && code.size >= 4) {
        const int size = address % 4 ? 2 : 4;
        buffer_format(out, "%s\t0x%0*jx", size == 2 ? ".short" : ".word", 2 * size,
                      span_element(code, 0, (uint64_t)size));
        return (size_t)size;
    }
    uint8_t before[2 + LONGEST_BLOCK];
    struct disassembler here = *disassembler;
    if (contents == 't' &&
        process_read(process, address - sizeof before, before, sizeof before) == READ_OK)
        here.condition = open_block(set, (struct span){before, sizeof before});
    return disassemble(&here, code, address, out);
}
