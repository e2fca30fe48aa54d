/* PLT stubs have no symbols. Each jumps through a GOT slot, whose relocation names its target. */
#include "core/elf/binary.h"

static const char *name_of_slot(const struct binary *binary, uint64_t slot)
{
    array_each (section, &binary->elf->sections) {
        struct cursor in =
            cursor_over(section->type == SHT_RELA ? section_all(section) : (struct span){0});
        while (cursor_left(&in)) {
            const uint64_t place = cursor_u64(&in), info = cursor_u64(&in);
            cursor_skip(&in, 8);
            if (place == slot)
                return symbol_table_get(&binary->exported, (uint32_t)ELF64_R_SYM(info)).name;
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

static struct range stub_at(const struct section *plt, uint64_t address)
{
    const uint64_t size = plt->entry_size == 8 ? 8 : 16;
    const uint64_t start = address - (address - plt->address) % size;
    return (struct range){start, start + size};
}

uint64_t binary_plt_slot(const struct binary *binary, uint64_t address)
{
    struct section *plt = binary_plt_at(binary, address);
    if (!plt || binary->elf->header.machine != EM_X86_64)
        return 0;
    const struct range stub = stub_at(plt, address);
    const struct span code = section_bytes(plt, stub.start - plt->address, stub.end - stub.start);
    const uint8_t *jump = code.size ? memmem(code.data, code.size, "\xff\x25", 2) : NULL;
    if (!jump)
        return 0;
    const uint64_t operand = (uint64_t)(jump - code.data) + 2;
    struct cursor in = cursor_at(code, operand);
    return stub.start + operand + 4 + (uint64_t)sign_extend(cursor_u32(&in), 4);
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
