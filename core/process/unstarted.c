#include "core/process/unstarted.h"

#include "core/arch/foreign.h"

struct unstarted {
    struct target target;
    const struct elf_file *elf;
};

static enum read_status read_file(struct target *target, uint64_t address, void *into, size_t size)
{
    const struct elf_file *elf = ((const struct unstarted *)target)->elf;
    for (uint8_t *out = into; size;) {
        const struct region *region = target_region_at(target, address);
        if (!region || !region->held_size)
            return READ_ABSENT;
        const uint64_t offset = address - region->address;
        const size_t step = MIN(size, region->size - offset);
        const struct section *section = &elf->sections.items[region->offset];
        const struct span bytes = span_slice(section->stored, offset, step);
        if (section->type == SHT_NOBITS)
            memset(out, 0, step);
        else if (bytes.size == step)
            memcpy(out, bytes.data, step);
        else
            return READ_ABSENT;
        out += step;
        address += step;
        size -= step;
    }
    return READ_OK;
}

static void warn_of_nothing(const struct target *target)
{
    (void)target;
}

static void close_unstarted(struct target *target)
{
    free(target);
}

static int compare_regions(const void *a, const void *b)
{
    return compare_u64(((const struct region *)a)->address, ((const struct region *)b)->address);
}

/* A region's offset is its section's number. */
static void list_regions(struct target *target, const struct elf_file *elf)
{
    array_each (section, &elf->sections) {
        const bool is_empty = section->type == SHT_NOBITS;
        /* .tbss takes no room: the next section has its addresses. */
        if (!(section->flags & SHF_ALLOC) || !section->declared_size ||
            (is_empty && (section->flags & SHF_TLS)))
            continue;
        /* In a separate debug file, sections that were not zeros are empty too. */
        const bool is_held = !is_empty || !elf->is_debug_only;
        array_push(&target->regions,
                   (struct region){section->address, section->declared_size,
                                   is_held ? section->declared_size : 0,
                                   (uint64_t)(section - elf->sections.items),
                                   PF_R | (section->flags & SHF_WRITE ? PF_W : 0) |
                                       (section->flags & SHF_EXECINSTR ? PF_X : 0)});
    }
    array_sort(&target->regions, compare_regions);
}

struct target *unstarted_target(const struct elf_file *elf, struct diag *diag, struct error *error)
{
    static const struct target_operations operations = {
        read_file, .warn_of_losses = warn_of_nothing, .close = close_unstarted};
    const struct elf_header *header = &elf->header;
    const struct arch *arch =
        header->is_big_endian ? NULL : arch_find(header->machine, header->word_size);
    arch = arch ?: foreign_arch_find(header->machine, header->word_size, header->is_big_endian);
    if (!arch) {
        error_set(error, ERROR_UNSUPPORTED, "unsupported architecture");
        return NULL;
    }
    if (header->type != ET_EXEC && header->type != ET_DYN) {
        error_set(error, ERROR_UNSUPPORTED, "not a linked program or library");
        return NULL;
    }
    struct unstarted *unstarted = allocate_zeroed(1, sizeof *unstarted);
    *unstarted = (struct unstarted){{&operations, arch, diag, elf->path, .is_unstarted = true,
                                     .code_address_mask = arch->code_address_mask},
                                    elf};
    list_regions(&unstarted->target, elf);
    return &unstarted->target;
}
