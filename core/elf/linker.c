#include "core/elf/linker.h"

static enum linker linker_of(const struct elf_file *elf)
{
    if (elf_section(elf, ".note.gnu.gold-version"))
        return LINKER_GOLD;
    struct cursor in = cursor_over(section_all(elf_section(elf, ".comment")));
    while (cursor_left(&in)) {
        const char *comment = cursor_string(&in);
        if (strncmp(comment, "Linker: ", 8) == 0 && strstr(comment, "LLD"))
            return LINKER_LLD;
        if (strncmp(comment, "mold ", 5) == 0)
            return LINKER_MOLD;
    }
    return LINKER_BFD;
}

enum linker binary_linker(const struct binary *binary)
{
    return linker_of(binary->elf) ?: linker_of(binary->debug);
}
