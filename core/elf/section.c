#include "core/elf/section.h"

#include "core/elf/elf.h"
#include "core/elf/inflater.h"
#include "core/elf/translate.h"

void section_damage(const struct section *section, uint64_t offset, const char *problem,
                    const char *action)
{
    if (!section)
        return;
    section->elf->is_damaged = true;
    diag_damage(section->elf->diag,
                (struct damage){section->elf->path, section->name, offset, problem, action, 0});
}

/* Reads the compression header, if there is one, and leaves `in` at the stream. */
static bool read_compression(struct section *section, struct cursor *in)
{
    if (section->flags & SHF_COMPRESSED) {
        const struct elf_file *elf = section->elf;
        struct cursor header = cursor_over(file_copy_of(
            elf->mapping.copies, cursor_bytes(in, ELF_SIZEOF(elf->header.word_size, Chdr))));
        const GElf_Chdr chdr =
            translate_chdr(&header, elf->header.word_size, elf->header.is_big_endian);
        section->compression = chdr.ch_type;
        section->size = chdr.ch_size;
        return true;
    }
    /* The older GNU format: "ZLIB", then the inflated size as 8 big-endian bytes. */
    if (strncmp(section->name, ".zdebug", 7) != 0 || !span_starts_with(section->stored, "ZLIB"))
        return false;
    cursor_skip(in, 4);
    section->compression = COMPRESSION_ZLIB;
    section->size = __builtin_bswap64(cursor_u64(in));
    return true;
}

void section_init(struct section *section)
{
    struct cursor in = cursor_over(section->stored);
    section->size = section->stored.size;
    if (section->type == SHT_NOBITS || section->type == SHT_NULL)
        return;
    if (section->stored.size < section->declared_size)
        section_damage(section, section->stored.size, "the section runs past the end of the file",
                       "used the part that is there");
    if (!read_compression(section, &in))
        return;
    const char *failure = inflater_refusal(section->compression, cursor_rest(&in), section->size);
    if (failure) {
        section_damage(section, 0, failure, "skipped the section");
        section->stored = (struct span){0};
        section->size = 0;
    } else {
        section->inflater = inflater_create(section, cursor_rest(&in));
    }
}

void section_deinit(struct section *section)
{
    inflater_destroy(section->inflater);
}

struct span section_inflated_bytes(struct section *section, uint64_t offset, uint64_t size)
{
    if (offset >= section->size || !size)
        return (struct span){0};
    return inflater_bytes(section->inflater, offset, MIN(size, section->size - offset));
}

const char *section_string(struct section *section, uint64_t offset)
{
    for (uint64_t size = 256;; size *= 4) {
        const struct span bytes = section_bytes(section, offset, size);
        const char *text = span_string(bytes, 0);
        if (text)
            return text;
        if (bytes.size < size)
            break;
    }
    section_damage(section, offset, "a string lies past the end of the section",
                   "used ELF symbols for the names that are lost");
    return NULL;
}

void section_expect(struct section *section, struct range range)
{
    if (section && section->inflater)
        inflater_expect(section->inflater, range);
}

void section_advance(struct section *section, uint64_t offset)
{
    if (section && section->inflater)
        inflater_advance(section->inflater, MIN(offset, section->size), NULL);
}

bool section_reach(struct section *section, uint64_t offset)
{
    if (!section)
        return true;
    const struct cancel *cancel = section->elf->diag->observer.cancel;
    if (section->inflater)
        inflater_reach(section->inflater, offset, cancel);
    return !is_cancelled(cancel);
}

uint64_t section_distance(struct section *section, uint64_t offset)
{
    return section && section->inflater ? inflater_distance(section->inflater, offset) : 0;
}

uint64_t section_inflation_work(const struct section *section)
{
    return section && section->inflater ? inflater_work(section->inflater) : 0;
}

void section_drop_pages(struct section *section, uint64_t offset, uint64_t size)
{
    if (section && !section->inflater && section->elf->mapping.bytes.size &&
        section->size >= 8 << 20)
        file_drop_pages(span_slice(section->stored, offset, size));
}
