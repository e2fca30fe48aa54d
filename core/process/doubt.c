/* Whether a file that no build id vouches for may have been built again since it was loaded. */
#include "core/process/modules.h"

enum likeness { SAME, NOT_HELD, DIFFERENT };

/* Of the file's bytes from `start` to `end`, as a segment loaded them. */
static enum likeness compare_bytes(struct process *process, const struct module *module,
                                   const struct segment *segment, uint64_t start, uint64_t end)
{
    start = MAX(start, segment->offset);
    end = MIN(end, saturating_add(segment->offset, segment->file_size));
    while (start < end) {
        uint8_t held[ELF_PAGE_SIZE];
        const size_t size = MIN(end - start, ELF_PAGE_SIZE - start % ELF_PAGE_SIZE);
        const uint64_t address = module->bias + segment->address + (start - segment->offset);
        if (target_read(process->target, address, held, size) != READ_OK)
            return NOT_HELD;
        if (!span_equal((struct span){held, size},
                        span_slice(module->binary->elf->bytes, start, size)))
            return DIFFERENT;
        start += size;
    }
    return SAME;
}

/* Of what is read-only, up to an offset in the file. strip rewrites the headers, so not of them. */
static enum likeness compare_up_to(struct process *process, const struct module *module,
                                   uint64_t end)
{
    const struct elf_file *elf = module->binary->elf;
    const uint64_t start =
        elf->header.segment_table + elf->segments.count * elf_segment_entry_size(&elf->header);
    enum likeness worst = SAME;
    bool has_code = false;
    array_each (segment, &elf->segments) {
        if (segment->type != PT_LOAD || (segment->flags & PF_W))
            continue;
        const enum likeness likeness = compare_bytes(process, module, segment, start, end);
        worst = MAX(worst, likeness);
        has_code |= segment->flags & PF_X;
    }
    return worst == SAME && !has_code ? NOT_HELD : worst;
}

const char *module_doubt(struct process *process, const struct module *module)
{
    if (module->state != MODULE_UNVERIFIED)
        return NULL;
    const struct elf_file *elf = module->binary->elf;
    const int64_t time = process->target->proved_time ?: process->target->time;
    struct stat status;
    const bool is_newer = time &&
                          file_status(finder_resolver(process->finder), elf->path, &status) == 0 &&
                          status.st_mtime > time;
    /* Relocations in the text make the process's bytes differ from those of the right file. */
    const struct segment *dynamic = segments_find(&elf->segments, PT_DYNAMIC);
    const bool is_comparable =
        !elf->is_debug_only &&
        !(dynamic && (elf_dynamic_value(elf_bytes_at(elf, dynamic->address), elf->header.word_size,
                                        elf->header.is_big_endian, DT_FLAGS) &
                      DF_TEXTREL));
    /* The first page is all that a core usually holds, and costs nothing more to read. */
    const enum likeness likeness =
        is_comparable ? compare_up_to(process, module, is_newer ? UINT64_MAX : ELF_PAGE_SIZE)
                      : NOT_HELD;
    if (is_newer && likeness != SAME)
        return "is newer than the core";
    return likeness == DIFFERENT ? "differs from the pages of it that the core holds" : NULL;
}
