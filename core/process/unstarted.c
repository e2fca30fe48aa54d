#include "core/process/unstarted.h"

#include "core/arch/foreign.h"

/* A pointer into the file itself. lld and mold leave it 0, for the loader to fill in. */
struct pointer {
    uint64_t address, value;
};

struct unstarted {
    struct target target;
    const struct elf_file *elf;
    bool has_pointers;
    ARRAY(struct pointer) pointers; /* by address; listed when data is first read */
};

static void list_pointers(struct unstarted *unstarted)
{
    const struct arch *arch = unstarted->target.arch;
    const uint8_t word = arch->word_size;
    unstarted->has_pointers = true;
    array_each (section, &unstarted->elf->sections) {
        if (section->type != SHT_RELA || !(section->flags & SHF_ALLOC) ||
            !arch->relative_relocation)
            continue;
        for (struct cursor in = cursor_over(section->stored); cursor_left(&in) >= 3U * word;) {
            const uint64_t r_offset = cursor_uint(&in, word), r_info = cursor_uint(&in, word);
            const uint64_t r_addend = cursor_uint(&in, word);
            if (r_info == arch->relative_relocation)
                array_push(&unstarted->pointers, (struct pointer){r_offset, r_addend});
        }
    }
    array_sort_by_key(&unstarted->pointers);
}

static void fill_in_pointers(struct unstarted *unstarted, uint64_t address, uint8_t *bytes,
                             size_t size)
{
    const uint8_t word = unstarted->target.arch->word_size;
    if (!unstarted->has_pointers)
        list_pointers(unstarted);
    size_t i = address < word ? 0 : array_count_up_to(&unstarted->pointers, address - word);
    for (; i < unstarted->pointers.count && unstarted->pointers.items[i].address < address + size;
         i++) {
        const struct pointer pointer = unstarted->pointers.items[i];
        for (unsigned byte = 0; byte < word; byte++)
            if (pointer.address + byte - address < size)
                bytes[pointer.address + byte - address] = (uint8_t)(pointer.value >> 8 * byte);
    }
}

static enum read_status read_file(struct target *target, uint64_t address, void *into, size_t size)
{
    struct unstarted *unstarted = (struct unstarted *)target;
    const struct elf_file *elf = unstarted->elf;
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
        else if (bytes.data && bytes.size == step)
            memcpy(out, bytes.data, step);
        else
            return READ_ABSENT;
        if (region->flags & PF_W)
            fill_in_pointers(unstarted, address, out, step);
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
    array_deinit(&((struct unstarted *)target)->pointers);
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
    struct unstarted *unstarted = allocate_zeroed(1, sizeof *unstarted);
    *unstarted = (struct unstarted){{&operations, arch, diag, elf->path, .is_unstarted = true,
                                     .code_address_mask = arch->code_address_mask},
                                    .elf = elf};
    list_regions(&unstarted->target, elf);
    return &unstarted->target;
}
