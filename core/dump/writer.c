#include "core/dump/writer.h"

#include "core/dump/core_file.h"

static void add_page(struct core_file *core, const struct region *whole, uint64_t address,
                     segment_array *out)
{
    uint8_t page[ELF_PAGE_SIZE];
    const uint64_t size = MIN(sizeof page, whole->address + whole->held_size - address);
    if (target_read(&core->target, address, page, size) != READ_OK)
        return;
    struct segment *last = array_last(out);
    if (address > whole->address && last->type == PT_LOAD &&
        last->address + last->file_size == address)
        last->memory_size = last->file_size += size;
    else
        array_push(out,
                   (struct segment){address, size, 0, size, ELF_PAGE_SIZE, PT_LOAD, whole->flags});
}

static void add_parts(struct core_file *core, const struct region *whole, const range_array *kept,
                      segment_array *out)
{
    const uint64_t end = whole->address + whole->held_size;
    for (size_t i = MAX(array_count_up_to(kept, whole->address), 1) - 1;
         i < kept->count && kept->items[i].start < end; i++)
        for (uint64_t at = MAX(kept->items[i].start, whole->address);
             at < MIN(kept->items[i].end, end); at += ELF_PAGE_SIZE)
            add_page(core, whole, at, out);
    /* What was never dumped is read from files, and its flags tell code from data. */
    if (whole->held_size < whole->size && !(whole->flags & PF_W) && whole->flags)
        array_push(out, (struct segment){end, whole->size - whole->held_size, 0, 0, ELF_PAGE_SIZE,
                                         PT_LOAD, whole->flags});
}

static void append_segment(const struct segment *segment, uint8_t word, struct buffer *out)
{
    buffer_uint(out, segment->type, 4);
    buffer_uint(out, segment->flags, word == 8 ? 4 : 0);
    buffer_uint(out, segment->offset, word);
    buffer_uint(out, segment->address, word);
    buffer_uint(out, 0, word);
    buffer_uint(out, segment->file_size, word);
    buffer_uint(out, segment->memory_size, word);
    buffer_uint(out, segment->flags, word == 4 ? 4 : 0);
    buffer_uint(out, segment->alignment, word);
}

/* With very many segments, a lone section header after the ELF header holds their count. */
static void append_header(const struct elf_header *header, size_t count, struct buffer *out)
{
    const uint8_t word = header->word_size;
    const size_t size = word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    const size_t section_size = count < PN_XNUM ? 0
                                : word == 8     ? sizeof(Elf64_Shdr)
                                                : sizeof(Elf32_Shdr);
    const uint64_t fields[][2] = {{word == 8 ? ELFCLASS64 : ELFCLASS32, 1},
                                  {ELFDATA2LSB, 1},
                                  {EV_CURRENT, 2},
                                  {0, 8},
                                  {ET_CORE, 2},
                                  {header->machine, 2},
                                  {EV_CURRENT, 4},
                                  {0, word},
                                  {size + section_size, word},
                                  {section_size ? size : 0, word},
                                  {0, 4},
                                  {size, 2},
                                  {elf_segment_entry_size(header), 2},
                                  {MIN(count, PN_XNUM), 2},
                                  {section_size, 2},
                                  {section_size != 0, 2},
                                  {0, 2}};
    buffer_string(out, ELFMAG);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_uint(out, fields[i][0], fields[i][1]);
    if (section_size) {
        buffer_zeros(out, 12 + 4 * (size_t)word);
        buffer_uint(out, count, 4);
        buffer_zeros(out, 2 * (size_t)word);
    }
}

void write_partial_core(struct target *dump, const range_array *kept, FILE *out)
{
    struct core_file *core = (struct core_file *)dump;
    segment_array segments = {0};
    array_push(&segments,
               (struct segment){.file_size = core->notes.size, .alignment = 4, .type = PT_NOTE});
    array_each (whole, &core->target.regions)
        add_parts(core, whole, kept, &segments);

    AUTO_BUFFER bytes = {0};
    append_header(&core->header, segments.count, &bytes);
    uint64_t offset = bytes.size + segments.count * elf_segment_entry_size(&core->header);
    array_each (segment, &segments) {
        segment->offset = offset;
        append_segment(segment, core->header.word_size, &bytes);
        offset = roundup(offset + segment->file_size, ELF_PAGE_SIZE);
    }
    buffer_append(&bytes, buffer_span(&core->notes));
    array_each (segment, &segments) {
        if (segment->type == PT_LOAD)
            target_read_prefix(&core->target, segment->address, segment->file_size, &bytes);
        buffer_zeros(&bytes, roundup(bytes.size, ELF_PAGE_SIZE) - bytes.size);
        fwrite(bytes.data, 1, bytes.size, out);
        bytes.size = 0;
    }
    array_deinit(&segments);
}
