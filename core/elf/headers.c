#include "core/elf/elf.h"

const char *elf_parse_header(struct span bytes, struct elf_header *out)
{
    if (!span_starts_with(bytes, ELFMAG))
        return "not an ELF file";
    struct cursor in = cursor_at(bytes, EI_CLASS);
    const uint8_t class = cursor_u8(&in), order = cursor_u8(&in);
    struct elf_header header = {.word_size = class == ELFCLASS64 ? 8 : 4};
    cursor_skip(&in, EI_NIDENT - EI_VERSION);
    header.type = cursor_u16(&in);
    header.machine = cursor_u16(&in);
    cursor_skip(&in, 4);
    header.entry = cursor_uint(&in, header.word_size);
    header.segment_table = cursor_uint(&in, header.word_size);
    header.section_table = cursor_uint(&in, header.word_size);
    /* Entry sizes follow from the class, so damage to them is harmless. */
    cursor_skip(&in, 8);
    header.segment_count = cursor_u16(&in);
    cursor_skip(&in, 2);
    header.section_count = cursor_u16(&in);
    header.section_names = cursor_u16(&in);
    if (in.failed)
        return "the file ends inside its ELF header";
    if (order == ELFDATA2MSB)
        return "unsupported architecture (big-endian)";
    if (order != ELFDATA2LSB || (class != ELFCLASS32 && class != ELFCLASS64))
        return "the ELF header is damaged";
    *out = header;
    return NULL;
}

size_t elf_segment_entry_size(const struct elf_header *header)
{
    return header->word_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

void elf_parse_segments(struct span table, const struct elf_header *header, segment_array *out)
{
    const uint8_t word = header->word_size;
    struct cursor in = cursor_over(table);
    for (uint32_t i = 0; i < header->segment_count; i++) {
        struct segment segment = {.type = cursor_u32(&in)};
        if (word == 8)
            segment.flags = cursor_u32(&in);
        segment.offset = cursor_uint(&in, word);
        segment.address = cursor_uint(&in, word);
        cursor_skip(&in, word);
        segment.file_size = cursor_uint(&in, word);
        segment.memory_size = cursor_uint(&in, word);
        if (word == 4)
            segment.flags = cursor_u32(&in);
        segment.alignment = cursor_uint(&in, word);
        if (in.failed)
            return;
        segment.memory_size = MIN(segment.memory_size, UINT64_MAX - segment.address);
        segment.file_size = MIN(segment.file_size, UINT64_MAX - segment.offset);
        array_push(out, segment);
    }
}

static void skip_padding(struct cursor *in, uint64_t size, uint64_t alignment)
{
    cursor_skip(in, MIN(roundup(size, alignment) - size, cursor_left(in)));
}

bool elf_next_note(struct cursor *in, uint64_t alignment, struct note *out)
{
    enum { HEADER_SIZE = 12 };
    if (!cursor_left(in))
        return false;
    alignment = alignment == 8 ? 8 : 4;
    const uint64_t owner_size = cursor_u32(in), data_size = cursor_u32(in);
    struct note note = {.type = cursor_u32(in)};
    note.owner = span_slice(cursor_bytes(in, owner_size), 0, owner_size - 1);
    skip_padding(in, HEADER_SIZE + owner_size, alignment);
    note.data = cursor_bytes(in, data_size);
    skip_padding(in, data_size, alignment);
    *out = note;
    return !in->failed;
}

struct span elf_find_build_id(struct span notes, uint64_t alignment)
{
    struct cursor in = cursor_over(notes);
    for (struct note note; elf_next_note(&in, alignment, &note);)
        if (note.type == NT_GNU_BUILD_ID && span_equal(note.owner, span_of_string("GNU")))
            return note.data;
    /* Some linkers put 4-aligned notes into an 8-aligned segment. */
    return alignment == 8 ? elf_find_build_id(notes, 4) : (struct span){0};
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

uint64_t elf_dynamic_value(struct span dynamic, uint8_t word_size, uint64_t tag)
{
    struct cursor in = cursor_over(dynamic);
    for (uint64_t found; (found = cursor_uint(&in, word_size)) != DT_NULL;) {
        const uint64_t value = cursor_uint(&in, word_size);
        if (found == tag)
            return value;
    }
    return 0;
}
