#include "core/elf/mini_debug.h"

#include <lzma.h>

enum { MAX_MINI_DEBUG_SIZE = 256 << 20 };

struct elf_file *mini_debug_open(const struct elf_file *elf)
{
    struct section *section = elf_section(elf, ".gnu_debugdata");
    if (!section)
        return NULL;
    const struct span packed = section_all(section);
    /* Pages that are never written cost nothing. */
    AUTO_FREE uint8_t *image = reallocate(NULL, MAX_MINI_DEBUG_SIZE, 1);
    uint64_t memory_limit = MAX_MINI_DEBUG_SIZE;
    size_t used = 0, size = 0;
    if (lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.data, &used, packed.size, image,
                                  &size, MAX_MINI_DEBUG_SIZE) != LZMA_OK)
        size = 0;
    image = reallocate(image, size + 1, 1);
    struct elf_file *mini = elf_open_memory(elf->path, (struct span){image, size}, elf->diag, NULL);
    if (!mini) {
        section_damage(section, 0, "it is corrupt, or inflates to more than 256 MB",
                       "did without its symbols");
        return NULL;
    }
    mini->owned = image;
    image = NULL;
    return mini;
}
