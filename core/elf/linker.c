#include "core/elf/linker.h"

enum linker linker_of_comment(const char *comment)
{
    if (strncmp(comment, "Linker: ", 8) == 0 && strstr(comment, "LLD"))
        return LINKER_LLD;
    return strncmp(comment, "mold ", 5) == 0 ? LINKER_MOLD : LINKER_BFD;
}

enum linker elf_linker(const struct elf_file *elf)
{
    enum linker linker = elf_section(elf, ".note.gnu.gold-version") ? LINKER_GOLD : LINKER_BFD;
    struct cursor in = cursor_over(section_all(elf_section(elf, ".comment")));
    while (cursor_left(&in) && linker == LINKER_BFD)
        linker = linker_of_comment(cursor_string(&in));
    return linker;
}
