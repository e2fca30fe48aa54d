#include "core/elf/elf.h"

#include "core/elf/translate.h"

bool elf_parse_header(struct span bytes, struct elf_header *out, struct error *error)
{
    if (!span_starts_with(bytes, ELFMAG))
        return error_set(error, ERROR_FORMAT, "not an ELF file");
    const uint64_t class = span_element(bytes, EI_CLASS, 1);
    const uint8_t word_size = class == ELFCLASS64 ? 8 : 4;
    struct cursor in = cursor_over(bytes);
    const uint64_t order = span_element(bytes, EI_DATA, 1);
    const GElf_Ehdr ehdr = translate_ehdr(&in, word_size, order == ELFDATA2MSB);
    if (in.failed)
        return error_set(error, ERROR_DAMAGED, "the file ends inside its ELF header");
    if ((order != ELFDATA2LSB && order != ELFDATA2MSB) ||
        (class != ELFCLASS32 && class != ELFCLASS64))
        return error_set(error, ERROR_DAMAGED, "the ELF header is damaged");
    /* Entry sizes follow from the class, so damage to them is harmless. */
    *out = (struct elf_header){.word_size = word_size,
                               .is_big_endian = order == ELFDATA2MSB,
                               .type = ehdr.e_type,
                               .machine = ehdr.e_machine,
                               .entry = ehdr.e_entry,
                               .segment_table = ehdr.e_phoff,
                               .section_table = ehdr.e_shoff,
                               .segment_count = ehdr.e_phnum,
                               .section_count = ehdr.e_shnum,
                               .section_names = ehdr.e_shstrndx};
    return true;
}

size_t elf_segment_entry_size(const struct elf_header *header)
{
    return ELF_SIZEOF(header->word_size, Phdr);
}

void elf_parse_segments(struct span table, const struct elf_header *header, segment_array *out)
{
    struct cursor in = cursor_over(table);
    for (uint32_t i = 0; i < header->segment_count; i++) {
        const GElf_Phdr phdr = translate_phdr(&in, header->word_size, header->is_big_endian);
        if (in.failed)
            return;
        array_push(out,
                   (struct segment){.type = phdr.p_type,
                                    .flags = phdr.p_flags,
                                    .address = phdr.p_vaddr,
                                    .memory_size = MIN(phdr.p_memsz, UINT64_MAX - phdr.p_vaddr),
                                    .offset = phdr.p_offset,
                                    .file_size = MIN(phdr.p_filesz, UINT64_MAX - phdr.p_offset),
                                    .alignment = phdr.p_align});
    }
}

static void skip_padding(struct cursor *in, uint64_t size, uint64_t alignment)
{
    cursor_skip(in, MIN(roundup(size, alignment) - size, cursor_left(in)));
}

bool elf_next_note(struct cursor *in, uint64_t alignment, bool is_big_endian, struct note *out)
{
    if (!cursor_left(in))
        return false;
    alignment = alignment == 8 ? 8 : 4;
    const GElf_Nhdr nhdr = translate_nhdr(in, is_big_endian);
    const uint64_t owner_size = nhdr.n_namesz, data_size = nhdr.n_descsz;
    struct note note = {.type = nhdr.n_type};
    note.owner = span_slice(cursor_bytes(in, owner_size), 0, owner_size - 1);
    skip_padding(in, sizeof nhdr + owner_size, alignment);
    note.data = cursor_bytes(in, data_size);
    skip_padding(in, data_size, alignment);
    *out = note;
    return !in->failed;
}

struct span elf_find_build_id(struct span notes, uint64_t alignment, bool is_big_endian)
{
    struct cursor in = cursor_over(notes);
    for (struct note note; elf_next_note(&in, alignment, is_big_endian, &note);)
        if (note.type == NT_GNU_BUILD_ID && span_equal(note.owner, span_of_string("GNU")))
            return note.data;
    /* Some linkers put 4-aligned notes into an 8-aligned segment. */
    return alignment == 8 ? elf_find_build_id(notes, 4, is_big_endian) : (struct span){0};
}

const struct segment *segments_find(const segment_array *segments, uint32_t type)
{
    array_each (segment, segments)
        if (segment->type == type)
            return segment;
    return NULL;
}

struct range segments_extent(const segment_array *segments)
{
    struct range extent = {UINT64_MAX, 0};
    array_each (segment, segments) {
        if (segment->type != PT_LOAD)
            continue;
        extent.start = MIN(extent.start, segment->address / ELF_PAGE_SIZE * ELF_PAGE_SIZE);
        extent.end =
            MAX(extent.end, roundup(segment->address + segment->memory_size, ELF_PAGE_SIZE));
    }
    return extent.start < extent.end ? extent : (struct range){0};
}

uint64_t elf_dynamic_value(struct span dynamic, uint8_t word_size, bool is_big_endian, uint64_t tag)
{
    struct cursor in = cursor_over(dynamic);
    for (uint64_t found; (found = cursor_ordered(&in, word_size, is_big_endian)) != DT_NULL;) {
        const uint64_t value = cursor_ordered(&in, word_size, is_big_endian);
        if (found == tag)
            return value;
    }
    return 0;
}
