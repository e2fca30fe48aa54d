/* A file made again from the pages that the core holds: the vdso, or a library that is gone. */
#include "core/elf/translate.h"
#include "core/process/modules.h"

/* The dynamic linker has added the bias to the addresses in the dynamic section. */
static void unrelocate(const struct module *module, const struct arch *arch, struct buffer *image)
{
    const uint8_t word = arch->word_size;
    const struct segment *dynamic = segments_find(&module->segments, PT_DYNAMIC);
    struct cursor in =
        cursor_over(dynamic ? span_slice(buffer_span(image), dynamic->offset, dynamic->file_size)
                            : (struct span){0});
    while (cursor_uint(&in, word) != DT_NULL) {
        const size_t place = (size_t)(in.at - image->data);
        const uint64_t value = cursor_ordered(&in, word, arch->is_big_endian);
        const uint64_t original =
            htole64(in_byte_order(value - module->bias, word, arch->is_big_endian));
        if (!in.failed && range_holds(module->range, value))
            memcpy(image->data + place, &original, word);
    }
}

static bool copy_segments(struct process *process, const struct module *module, struct buffer *out)
{
    array_each (segment, &module->segments) {
        if (segment->type != PT_LOAD)
            continue;
        /* Linkers leave gaps of less than their largest page size. */
        if (segment->offset < out->size || segment->offset - out->size > 2 << 20)
            return false;
        buffer_zeros(out, segment->offset - out->size);
        target_read_prefix(process->target, segment->address + module->bias, segment->file_size,
                           out);
        if (out->size != segment->offset + segment->file_size)
            return false;
    }
    return out->size >= ELF_HEADER_SIZE;
}

struct elf_file *rebuild_image(struct process *process, const struct module *module)
{
    const uint8_t word = process->arch->word_size;
    AUTO_BUFFER image = {0};
    if (module->is_vdso) {
        /* It is mapped whole, with its section table. */
        const struct region *region = target_region_at(process->target, module->range.start);
        target_read_prefix(process->target, module->range.start, region ? region->held_size : 0,
                           &image);
    } else if (module->has_header && copy_segments(process, module, &image)) {
        /* The section table is never loaded. */
        memset(image.data + ELF_OFFSETOF(word, Ehdr, e_shoff), 0, word);
        unrelocate(module, process->arch, &image);
    } else {
        return NULL;
    }
    struct elf_file *elf =
        elf_open_memory(module->path, buffer_span(&image), process->target->diag, NULL);
    if (elf) {
        elf->owned = image.data;
        image = (struct buffer){0};
    }
    return elf;
}
