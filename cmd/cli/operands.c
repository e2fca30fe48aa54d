/* Telling a core from its executable, in either order. */
#include "cmd/cli/commands.h"

static bool is_program(const char *path)
{
    AUTO_BUFFER bytes = {0};
    file_read(path, ELF_HEADER_SIZE, &bytes);
    const struct span head = buffer_span(&bytes);
    struct elf_header header;
    return head_is_script(head) || (!elf_parse_header(head, &header) && header.type != ET_CORE);
}

bool operand_is_absent(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status);
}

bool sort_operands(const char *const *operands, size_t count, struct crash_files *files)
{
    if (count + !!files->core + !!files->executable > 2)
        return false;
    if (count == 2) {
        const bool is_swapped = is_program(operands[0])
                                    ? !is_program(operands[1])
                                    : operand_is_absent(operands[0]) && !is_program(operands[1]);
        *files = (struct crash_files){operands[is_swapped], operands[!is_swapped]};
    } else if (count) {
        *(files->core ? &files->executable : &files->core) = operands[0];
    }
    return true;
}
