#include "core/elf/object_file.h"

#include "core/elf/relocate.h"
#include "core/elf/translate.h"

/* Writes an address into the header of each section that would be loaded. Returns their end. */
static uint64_t place_sections(const struct elf_file *object, uint8_t *copy)
{
    const uint8_t word = object->header.word_size;
    struct cursor table =
        cursor_over(span_slice(object->bytes, object->header.section_table, UINT64_MAX));
    uint64_t end = 0;
    array_each (section, &object->sections) {
        const struct span header = cursor_bytes(&table, ELF_SIZEOF(word, Shdr));
        if (table.failed || !(section->flags & SHF_ALLOC))
            continue;
        const uint64_t alignment =
            span_element(span_slice(header, ELF_OFFSETOF(word, Shdr, sh_addralign), word), 0, word)
                ?: 1;
        const uint64_t address = saturating_add(end, alignment - 1) / alignment * alignment;
        const uint64_t stored = htole64(address);
        memcpy(copy + (header.data - object->bytes.data) + ELF_OFFSETOF(word, Shdr, sh_addr),
               &stored, word);
        end = saturating_add(address, section->declared_size);
    }
    return end;
}

/* Takes over the bytes. */
static struct elf_file *open_copy(const struct elf_file *object, struct buffer copy,
                                  struct error *error)
{
    struct elf_file *elf = elf_open_memory(object->path, buffer_span(&copy), object->diag, error);
    if (elf)
        elf->owned = copy.data;
    else
        buffer_deinit(&copy);
    return elf;
}

struct elf_file *object_file_link(const struct elf_file *object, struct error *error)
{
    const struct elf_header *header = &object->header;
    const struct arch *arch =
        header->is_big_endian ? NULL : arch_find(header->machine, header->word_size);
    if (!arch) {
        error_set(error, ERROR_UNSUPPORTED, "an object file of an unsupported architecture");
        return NULL;
    }
    struct buffer first = {0}, second = {0};
    buffer_append(&first, object->bytes);
    const uint64_t end = place_sections(object, first.data);
    struct elf_file *placed = open_copy(object, first, error);
    if (!placed)
        return NULL;
    buffer_append(&second, placed->bytes);
    const char *problem = relocate_object(placed, arch, RELOCATE_FILE, second.data);
    elf_close(placed);
    if (problem) {
        error_set(error, ERROR_FORMAT, problem);
        buffer_deinit(&second);
        return NULL;
    }
    struct elf_file *linked = open_copy(object, second, error);
    if (!linked)
        return NULL;
    array_push(&linked->segments,
               (struct segment){.memory_size = end, .type = PT_LOAD, .flags = PF_R | PF_W | PF_X});
    linked->uses_address_zero = true;
    /* A debug file with its build id would have other addresses. */
    linked->build_id = (struct span){0};
    return linked;
}
