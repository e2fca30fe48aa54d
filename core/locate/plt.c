/* PLT stubs have no symbols. Each jumps through a GOT slot, whose relocation names its target. */
#include "core/arch/arch.h"
#include "core/locate/binary.h"

struct relocation {
    uint64_t slot;
    uint32_t symbol;
};

static struct cursor relocations_in(struct section *section)
{
    return cursor_over(section->type == SHT_RELA || section->type == SHT_REL ? section_all(section)
                                                                             : (struct span){0});
}

static struct relocation next_relocation(const struct section *section, struct cursor *in)
{
    const uint8_t word = section->elf->header.word_size;
    const uint64_t r_offset = cursor_uint(in, word), r_info = cursor_uint(in, word);
    cursor_skip(in, section->type == SHT_RELA ? word : 0); /* r_addend */
    return (struct relocation){r_offset,
                               (uint32_t)(word == 8 ? ELF64_R_SYM(r_info) : ELF32_R_SYM(r_info))};
}

void binary_slots_of(const struct binary *binary, const char *name, u64_array *out)
{
    array_each (section, &binary->elf->sections)
        for (struct cursor in = relocations_in(section); cursor_left(&in);) {
            const struct relocation relocation = next_relocation(section, &in);
            if (relocation.symbol && (section->flags & SHF_ALLOC) &&
                strcmp(symbol_table_get(&binary->exported, relocation.symbol).name, name) == 0)
                array_push(out, relocation.slot);
        }
}

static const char *name_of_slot(const struct binary *binary, uint64_t slot)
{
    /* Backwards, because .rela.plt follows .rela.dyn, which may be a hundred times as long. */
    for (size_t i = binary->elf->sections.count; i--;) {
        struct section *section = &binary->elf->sections.items[i];
        for (struct cursor in = relocations_in(section); cursor_left(&in);) {
            const struct relocation relocation = next_relocation(section, &in);
            if (relocation.slot == slot)
                return symbol_table_get(&binary->exported, relocation.symbol).name;
        }
    }
    return "";
}

struct section *binary_plt_at(const struct binary *binary, uint64_t address)
{
    struct section *section = elf_section_at(binary->elf, address);
    return section &&
                   (strncmp(section->name, ".plt", 4) == 0 || strcmp(section->name, ".iplt") == 0)
               ? section
               : NULL;
}

/* Only for a file whose processor we know. */
static struct range stub_at(struct section *plt, uint64_t address)
{
    const struct arch *arch = arch_find(plt->elf->header.machine, plt->elf->header.word_size);
    if (arch->plt_stub) {
        const struct range stub = arch->plt_stub(section_all(plt), address - plt->address);
        return (struct range){plt->address + stub.start, plt->address + stub.end};
    }
    const uint64_t size = plt->entry_size && plt->entry_size == arch->short_plt_entry_size
                              ? arch->short_plt_entry_size
                              : arch->plt_entry_size;
    const uint64_t start = address - (address - plt->address) % size;
    return (struct range){start, start + size};
}

uint64_t binary_plt_slot(const struct binary *binary, uint64_t address)
{
    struct section *plt = binary_plt_at(binary, address);
    const struct elf_file *elf = binary->elf;
    const struct arch *arch = arch_find(elf->header.machine, elf->header.word_size);
    if (!plt || !arch)
        return 0;
    const struct range stub = stub_at(plt, address);
    const struct section *got = elf_section(elf, ".got.plt") ?: elf_section(elf, ".got");
    return arch->plt_slot(section_bytes(plt, stub.start - plt->address, stub.end - stub.start),
                          stub.start, arch->word_size, got ? got->address : 0);
}

bool binary_plt_stub(const struct binary *binary, uint64_t address, struct symbol *out)
{
    const uint64_t slot = binary_plt_slot(binary, address);
    const char *name = slot ? name_of_slot(binary, slot) : "";
    if (!name[0])
        return false;
    const struct range stub = stub_at(binary_plt_at(binary, address), address);
    *out = (struct symbol){.name = name, .address = stub.start, .size = stub.end - stub.start};
    return true;
}
