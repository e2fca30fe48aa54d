/* A library that is stored, page-aligned, inside another file such as an APK, and mapped from
 * there. The kernel dumps an ELF header only at offset 0, so the core seldom has this one. */
#include "core/process/modules.h"

/* The archive goes on after the library. */
static uint64_t extent_in_file(struct span bytes, const struct elf_header *header)
{
    const size_t entry = header->word_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    uint64_t end = header->section_count
                       ? saturating_add(header->section_table, header->section_count * entry)
                       : UINT64_MAX;
    segment_array segments = {0};
    elf_parse_segments(span_slice(bytes, header->segment_table, UINT64_MAX), header, &segments);
    array_each (segment, &segments)
        end = MAX(end, saturating_add(segment->offset, segment->file_size));
    array_deinit(&segments);
    return end;
}

struct binary *open_embedded(struct finder *finder, const char *path, uint64_t offset,
                             struct error *error)
{
    struct mapped_file archive;
    if (!file_map(finder_resolver(finder), path, &archive, error))
        return NULL;
    struct span bytes = span_slice(archive.bytes, offset, UINT64_MAX);
    struct elf_header header;
    struct elf_file *elf = NULL;
    if (elf_parse_header(bytes, &header, error)) {
        bytes = span_slice(bytes, 0, extent_in_file(bytes, &header));
        struct buffer copy = {0};
        buffer_append(&copy, bytes);
        elf = elf_open_memory(path, buffer_span(&copy), finder->diag, error);
        if (elf)
            elf->owned = copy.data;
        else
            buffer_deinit(&copy);
    }
    file_unmap(&archive);
    return elf ? finder_adopt(finder, elf) : NULL;
}

bool embedded_code_is_mapped(const struct process *process, const struct module *module)
{
    array_each (segment, &module->segments) {
        if (segment->type != PT_LOAD || !(segment->flags & PF_X))
            continue;
        const uint64_t code = segment->address + module->bias;
        const struct mapping *mapping = target_mapping_at(process->target, code);
        return mapping && mapping->offset + (code - mapping->range.start) ==
                              module->file_offset + segment->offset;
    }
    return false;
}
