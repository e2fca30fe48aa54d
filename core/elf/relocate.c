#include "core/elf/relocate.h"

#include "core/arch/relocation.h"
#include "core/elf/symbols.h"
#include "core/elf/translate.h"

struct relocator {
    const struct elf_file *object;
    const struct arch *arch;
    struct symbol_table symbols;
    enum relocation_purpose purpose;
    uint8_t *copy;
};

/* `field` is a part of the object's bytes. */
static void write_field(const struct relocator *work, struct span field, uint64_t value)
{
    const uint64_t stored = htole64(value);
    memcpy(work->copy + (field.data - work->object->bytes.data), &stored, field.size);
}

/* False if it is defined elsewhere, or in a section that was not given an address. */
static bool place_symbol(const struct relocator *work, const struct symbol *symbol, uint64_t *out)
{
    *out = symbol->address;
    if (symbol->section == SHN_ABS)
        return true;
    if (!symbol->section || symbol->section >= MIN(work->object->sections.count, SHN_LORESERVE))
        return false;
    const struct section *section = &work->object->sections.items[symbol->section];
    if (!(section->flags & SHF_ALLOC))
        return true;
    *out += section->address;
    return section->address || work->purpose == RELOCATE_FILE;
}

static void relocate_symbols(const struct relocator *work)
{
    const uint8_t word = work->arch->word_size;
    for (uint32_t number = 0; number < work->symbols.count; number++) {
        const struct symbol symbol = symbol_table_get(&work->symbols, number);
        const struct span entry =
            span_slice(work->symbols.entries, number * ELF_SIZEOF(word, Sym), UINT64_MAX);
        uint64_t address;
        if (place_symbol(work, &symbol, &address))
            write_field(work, span_slice(entry, ELF_OFFSETOF(word, Sym, st_value), word), address);
        else
            write_field(work, span_slice(entry, ELF_OFFSETOF(word, Sym, st_shndx), 2), SHN_UNDEF);
    }
}

static const char *apply_table(const struct relocator *work, const struct section *table,
                               const struct section *section, uint64_t address)
{
    const uint8_t word = work->arch->word_size;
    const bool has_addends = table->type == SHT_RELA;
    for (struct cursor in = cursor_over(table->stored); cursor_left(&in);) {
        const uint64_t offset = cursor_uint(&in, word), info = cursor_uint(&in, word);
        const uint64_t given = has_addends ? cursor_uint(&in, word) : 0;
        const uint64_t number = word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
        const struct relocation_kind *kind =
            relocation_kind_of(work->arch, word == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
        if (!kind)
            return "a relocation is of an unknown type";
        const struct span field = span_slice(section->stored, offset, kind->size);
        if (in.failed || field.size < kind->size || number >= work->symbols.count)
            return "a relocation is malformed";
        if (!kind->size)
            continue;
        const struct symbol symbol = symbol_table_get(&work->symbols, (uint32_t)number);
        const uint64_t addend = has_addends ? given : span_element(field, 0, field.size);
        /* Linkers too mark what they discard by address 0, or where that is in use by all ones. */
        const bool uses_zero = work->purpose == RELOCATE_FILE && !(section->flags & SHF_ALLOC);
        const uint64_t nowhere = uses_zero ? UINT64_MAX : 0;
        uint64_t value;
        value = !number ? addend : place_symbol(work, &symbol, &value) ? value + addend : nowhere;
        write_field(work, field, value - (kind->is_relative ? address + offset : 0));
    }
    return NULL;
}

static bool is_relocation_table(const struct section *section)
{
    return (section->type == SHT_RELA || section->type == SHT_REL) && section->declared_size;
}

static bool has_relocations(const struct elf_file *object, const struct section *section)
{
    array_each (table, &object->sections)
        if (is_relocation_table(table) && table->info == section - object->sections.items)
            return true;
    return false;
}

uint64_t eh_frame_address(const struct elf_file *object)
{
    const struct section *table = elf_section(object, ".eh_frame");
    if (!table || table->address || !has_relocations(object, table))
        return table ? table->address : 0;
    array_each (section, &object->sections)
        if ((section->flags & SHF_EXECINSTR) && section->address)
            return section->address;
    return 0;
}

const char *relocate_object(const struct elf_file *object, const struct arch *arch,
                            enum relocation_purpose purpose, uint8_t *copy)
{
    const struct section *symbols = elf_section_of_type(object, SHT_SYMTAB);
    if (symbols && symbols->compression)
        return "its symbols are compressed";
    const struct relocator work = {object, arch, symbol_table_of(object, SHT_SYMTAB), purpose,
                                   copy};
    relocate_symbols(&work);
    const struct section *eh_frame = elf_section(object, ".eh_frame");
    const uint64_t eh_frame_at = eh_frame_address(object);
    uint64_t total = 0;
    array_each (table, &object->sections) {
        if (!is_relocation_table(table))
            continue;
        if (table->info >= object->sections.count || table->stored.size < table->declared_size ||
            (total += table->stored.size) > object->bytes.size)
            return "a table of relocations is malformed";
        const struct section *section = &object->sections.items[table->info];
        const bool is_data = purpose == RELOCATE_FILE && section->type == SHT_PROGBITS &&
                             (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
        if (!is_data && section != eh_frame && !strstr(section->name, "debug_"))
            continue;
        const char *problem = section->compression ? "a compressed section has relocations"
                                                   : apply_table(&work, table, section,
                                                                 section == eh_frame ? eh_frame_at
                                                                 : is_data ? section->address
                                                                           : 0);
        if (problem)
            return problem;
    }
    return NULL;
}
