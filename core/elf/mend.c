#include "core/elf/mend.h"

#include "core/elf/translate.h"

static void overwrite(struct buffer *image, size_t offset, uint64_t value, size_t size)
{
    const uint64_t stored = htole64(value);
    memcpy(image->data + offset, &stored, size);
}

/* With extended numbering, e_shnum is 0 and the count is the first section's sh_size (gABI). */
static uint64_t declared_section_count(const struct elf_header *header, struct span table)
{
    if (header->section_count)
        return header->section_count;
    struct cursor in = cursor_at(table, ELF_OFFSETOF(header->word_size, Shdr, sh_size));
    const uint64_t count = cursor_uint(&in, header->word_size);
    return MAX(count, 1);
}

void mend_headers(const struct elf_file *elf, struct buffer *image)
{
    const uint8_t word = elf->header.word_size;
    const size_t header_size = ELF_SIZEOF(word, Ehdr), entry_size = ELF_SIZEOF(word, Shdr);
    const struct span table = span_slice(elf->bytes, elf->header.section_table, UINT64_MAX);
    const uint64_t declared = declared_section_count(&elf->header, table);
    const uint64_t count = MIN(declared, table.size / entry_size);
    if (count < declared)
        elf_damage(elf, "section table", elf->header.section_table, "the file ends before it does",
                   "used the entries that are there");

    buffer_append(image, span_slice(elf->bytes, 0, header_size));
    buffer_append(image, span_slice(table, 0, count * entry_size));
    const bool is_extended = count >= SHN_LORESERVE;
    overwrite(image, EI_VERSION, EV_CURRENT, 1);
    overwrite(image, ELF_OFFSETOF(word, Ehdr, e_shoff), count ? header_size : 0, word);
    overwrite(image, ELF_OFFSETOF(word, Ehdr, e_shnum), is_extended ? 0 : count, sizeof(GElf_Half));
    if (is_extended)
        overwrite(image, header_size + ELF_OFFSETOF(word, Shdr, sh_size), count, word);
}

static bool names_itself(const struct section *section)
{
    const char *name = span_string(section->stored, section->name_offset);
    return section->type == SHT_STRTAB && name && strcmp(name, ".shstrtab") == 0;
}

/* Whether every section would get a likely name from this table. Names start with a dot, except
 * those that a program gives to its own loaded sections. */
static bool names_all(const struct elf_file *elf, struct span names)
{
    array_each (section, &elf->sections) {
        const char *name = span_string(names, section->name_offset);
        if (!name ||
            (*name != '.' && (section->type != SHT_PROGBITS || !(section->flags & SHF_ALLOC)) &&
             section->name_offset))
            return false;
    }
    return !span_element(names, 0, 1);
}

/* A cut file loses the name table's header, which is among the last. The names themselves survive,
 * because linkers put them just before the section table. */
static struct span search_for_names(const struct elf_file *elf)
{
    enum { REACH = 16 << 10 };
    const uint64_t end = elf->header.section_table;
    const struct span near = span_slice(elf->bytes, end - MIN(end, REACH), MIN(end, REACH));
    for (size_t start = near.size; elf->sections.count > 4 && start--;)
        if (names_all(elf, span_slice(near, start, REACH)))
            return span_slice(near, start, REACH);
    return (struct span){0};
}

struct span mend_section_names(const struct elf_file *elf)
{
    array_each (section, &elf->sections) {
        if (names_itself(section)) {
            elf_damage(elf, "ELF header", 0, "bad index of the section name table",
                       "found the table by its own name");
            return section->stored;
        }
    }
    const struct span names = search_for_names(elf);
    elf_damage(elf, "ELF header", 0, "no section name table",
               names.size ? "found the names before the section table"
                          : "debug sections cannot be found");
    return names;
}
