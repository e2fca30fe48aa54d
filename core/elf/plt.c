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

bool binary_plt_stub(const struct binary *binary, uint64_t address, struct symbol *out)
{
    struct section *section = elf_section_at(binary->elf, address);
    if (!section || binary->elf->header.machine != EM_X86_64 ||
        (strncmp(section->name, ".plt", 4) != 0 && strcmp(section->name, ".iplt") != 0))
        return false;
    const uint64_t size = section->entry_size == 8 ? 8 : 16;
    const uint64_t offset = (address - section->address) / size * size;
    const struct span code = section_bytes(section, offset, size);
    const uint8_t *jump = code.size ? memmem(code.data, code.size, "\xff\x25", 2) : NULL;
    *out = (struct symbol){.name = "", .address = section->address + offset, .size = size};
    if (jump) {
        const uint64_t operand = (uint64_t)(jump - code.data) + 2;
        struct cursor in = cursor_at(code, operand);
        const int64_t displacement = (int32_t)cursor_u32(&in);
        out->name = name_of_slot(binary, out->address + operand + 4 + (uint64_t)displacement);
    }
    return true;
}
