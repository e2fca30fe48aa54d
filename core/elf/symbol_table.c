#include "core/elf/symbols.h"

#include "core/elf/translate.h"

/* In a DT_VERSYM entry: not the default version of the symbol (LSB, "Symbol Versioning"). */
enum { VERSYM_HIDDEN = 0x8000 };

static size_t entry_size(const struct elf_file *elf)
{
    return ELF_SIZEOF(elf->header.word_size, Sym);
}

static struct symbol_table make_table(const struct elf_file *elf, struct span entries,
                                      struct span names)
{
    while (names.size && names.data[names.size - 1])
        names.size--;
    return (struct symbol_table){.elf = elf,
                                 .entries = entries,
                                 .names = names,
                                 .count = (uint32_t)MIN(entries.size / entry_size(elf), INT32_MAX)};
}

static struct span dynamic_table(const struct elf_file *elf, uint64_t tag)
{
    const struct segment *dynamic = segments_find(&elf->segments, PT_DYNAMIC);
    if (!dynamic)
        return (struct span){0};
    const uint64_t address =
        elf_dynamic_value(span_slice(elf->bytes, dynamic->offset, dynamic->file_size),
                          elf->header.word_size, elf->header.is_big_endian, tag);
    return address ? elf_bytes_at(elf, address) : (struct span){0};
}

static struct gnu_hash read_gnu_hash(const struct elf_file *elf)
{
    struct cursor in = cursor_over(dynamic_table(elf, DT_GNU_HASH));
    struct gnu_hash hash = {.bucket_count = cursor_u32(&in)};
    hash.first_symbol = cursor_u32(&in);
    const uint64_t bloom_words = cursor_u32(&in);
    cursor_skip(&in, 4 + bloom_words * elf->header.word_size); /* the Bloom shift and filter */
    hash.buckets = cursor_bytes(&in, (uint64_t)hash.bucket_count * 4);
    hash.chains = cursor_rest(&in);
    return in.failed ? (struct gnu_hash){0} : hash;
}

/* Without sections, only the hash tables tell how many symbols there are. */
static uint64_t dynamic_symbol_count(const struct elf_file *elf)
{
    const struct gnu_hash hash = read_gnu_hash(elf);
    if (!hash.bucket_count)
        return span_element(dynamic_table(elf, DT_HASH), 1, 4); /* nchain */
    uint64_t last = 0;
    for (uint32_t i = 0; i < hash.bucket_count; i++)
        last = MAX(last, span_element(hash.buckets, i, 4));
    if (last < hash.first_symbol)
        return hash.first_symbol;
    struct cursor chain = cursor_at(hash.chains, (last - hash.first_symbol) * 4);
    while (!(cursor_u32(&chain) & 1) && !chain.failed)
        last++;
    return last + 1;
}

static struct section *names_of(const struct section *table)
{
    const struct elf_file *elf = table->elf;
    if (table->link < elf->sections.count && elf->sections.items[table->link].type == SHT_STRTAB)
        return &elf->sections.items[table->link];
    section_damage(table, 0, "bad link to the symbols' names", "found them by section name");
    return elf_section(elf, table->type == SHT_SYMTAB ? ".strtab" : ".dynstr");
}

static struct symbol_table find_table(const struct elf_file *elf, uint32_t type)
{
    struct section *section = elf_section_of_type(elf, type);
    if (section) {
        if (section->entry_size != entry_size(elf))
            section_damage(section, 0, "bad entry size", "used the standard one");
        return make_table(elf, section_all(section), section_all(names_of(section)));
    }
    if (type != SHT_DYNSYM)
        return (struct symbol_table){0};
    const uint64_t size = dynamic_symbol_count(elf) * entry_size(elf);
    return make_table(elf, span_slice(dynamic_table(elf, DT_SYMTAB), 0, size),
                      dynamic_table(elf, DT_STRTAB));
}

struct symbol_table symbol_table_of(const struct elf_file *elf, uint32_t type)
{
    if (!elf || elf->header.is_big_endian)
        return (struct symbol_table){0};
    struct symbol_table table = find_table(elf, type);
    if (table.count && type == SHT_DYNSYM)
        table.hash = read_gnu_hash(elf);
    return table;
}

static bool is_unloaded(const struct elf_file *elf, uint16_t section_number)
{
    if (section_number >= MIN(elf->sections.count, SHN_LORESERVE))
        return false;
    const struct section *section = &elf->sections.items[section_number];
    return section->type != SHT_NULL && !(section->flags & SHF_ALLOC);
}

struct symbol symbol_table_get(const struct symbol_table *table, uint32_t number)
{
    if (number >= table->count)
        return (struct symbol){.name = ""};
    struct cursor in = cursor_at(table->entries, (uint64_t)number * entry_size(table->elf));
    const GElf_Sym sym = translate_sym(&in, table->elf->header.word_size);
    const uint8_t type = GELF_ST_TYPE(sym.st_info);
    const bool is_thumb = table->elf->header.machine == EM_ARM && sym.st_value & 1 &&
                          (type == STT_FUNC || type == STT_GNU_IFUNC);
    return (struct symbol){.name = sym.st_name < table->names.size
                                       ? (const char *)table->names.data + sym.st_name
                                       : "",
                           .address = sym.st_value - is_thumb,
                           .is_unloaded = is_unloaded(table->elf, sym.st_shndx),
                           .is_protected = GELF_ST_VISIBILITY(sym.st_other) == STV_PROTECTED,
                           .is_thumb = is_thumb,
                           .size = sym.st_size,
                           .section = sym.st_shndx,
                           .type = type,
                           .binding = GELF_ST_BIND(sym.st_info)};
}

/* The hottest scan: it reads only st_value, and is compiled once for each class. */
__attribute__((always_inline)) static inline bool
previous_of_class(struct span entries, size_t word, uint64_t low, uint64_t high, uint32_t *number)
{
    const size_t stride = ELF_SIZEOF(word, Sym), value = ELF_OFFSETOF(word, Sym, st_value);
    for (size_t at = *number * stride; at; at -= stride) {
        struct cursor in = cursor_over((struct span){entries.data + at - stride + value, word});
        if (cursor_uint(&in, word) - low <= high - low) {
            *number = (uint32_t)(at / stride - 1);
            return true;
        }
    }
    return false;
}

static bool previous_with_thumb(const struct symbol_table *table, uint64_t low, uint64_t high,
                                uint32_t *number)
{
    while (previous_of_class(table->entries, 4, low, high | 1, number))
        if (symbol_table_get(table, *number).address - low <= high - low)
            return true;
    return false;
}

bool symbol_table_previous(const struct symbol_table *table, uint64_t low, uint64_t high,
                           uint32_t *number)
{
    *number = MIN(*number, table->count);
    if (table->count && table->elf->header.machine == EM_ARM)
        return previous_with_thumb(table, low, high, number);
    return table->count && table->elf->header.word_size == 8
               ? previous_of_class(table->entries, 8, low, high, number)
               : previous_of_class(table->entries, 4, low, high, number);
}

/* The scans below read single fields, so that only a symbol that may match is translated. Mangled
 * names all start alike, so it is the end of the name that is tested. */
static inline bool may_be_named(const struct symbol_table *table, uint32_t number, struct span name)
{
    /* st_name is the first field in both classes. */
    struct cursor in = cursor_at(table->entries, number * entry_size(table->elf));
    struct cursor end = cursor_at(table->names, cursor_u32(&in) + name.size - 1);
    if (!name.size || cursor_u8(&end) != name.data[name.size - 1])
        return false;
    const uint8_t next = cursor_u8(&end);
    return !next || next == '@';
}

bool symbol_table_next(const struct symbol_table *table, bool is_strong, struct span name,
                       uint32_t *number)
{
    if (!table->count)
        return false;
    const size_t size = entry_size(table->elf);
    const size_t info = ELF_OFFSETOF(table->elf->header.word_size, Sym, st_info);
    for (uint32_t at = *number + 1; at < table->count; at++) {
        struct cursor in = cursor_at(table->entries, at * size + info);
        if ((GELF_ST_BIND(cursor_u8(&in)) == STB_GLOBAL) == is_strong &&
            may_be_named(table, at, name)) {
            *number = at;
            return true;
        }
    }
    return false;
}

/* $a, $t, $x or $d, with any suffix after a dot (AAELF32, AAELF64), or $x and an ISA string (the
 * RISC-V psABI). Swift's symbols start with a dollar too. */
bool is_mapping_symbol(const char *name)
{
    return name[0] == '$' && name[1] && strchr("atxd", name[1]) &&
           (!name[2] || name[2] == '.' || strncmp(name + 1, "xrv", 3) == 0);
}

bool symbol_is_definition(const struct symbol *symbol)
{
    /* .L starts a label. */
    return symbol->section != SHN_UNDEF && symbol->section != SHN_ABS && !symbol->is_unloaded &&
           symbol->type != STT_SECTION && symbol->type != STT_FILE && symbol->name[0] &&
           !is_mapping_symbol(symbol->name) && strncmp(symbol->name, ".L", 2) != 0;
}

static bool defines(const struct symbol_table *table, uint32_t number, const char *name,
                    struct symbol *out)
{
    const struct symbol symbol = symbol_table_get(table, number);
    if (symbol.section == SHN_UNDEF || strcmp(symbol.name, name) != 0 ||
        span_element(dynamic_table(table->elf, DT_VERSYM), number, 2) & VERSYM_HIDDEN)
        return false;
    *out = symbol;
    return true;
}

bool symbol_find_exported(const struct symbol_table *dynamic, const char *name, struct symbol *out)
{
    const struct gnu_hash table = dynamic->hash;
    if (!table.bucket_count) {
        for (uint32_t number = 0; number < dynamic->count; number++)
            if (defines(dynamic, number, name, out))
                return true;
        return false;
    }
    const uint32_t hash = (uint32_t)elf_gnu_hash(name);
    uint32_t number = (uint32_t)span_element(table.buckets, hash % table.bucket_count, 4);
    if (number < table.first_symbol)
        return false;
    struct cursor chain = cursor_at(table.chains, (uint64_t)(number - table.first_symbol) * 4);
    for (;; number++) {
        const uint32_t link = cursor_u32(&chain);
        if ((link | 1) == (hash | 1) && defines(dynamic, number, name, out))
            return true;
        if ((link & 1) || chain.failed)
            return false;
    }
}

bool symbol_is_dynamic(const struct symbol_table *dynamic, const char *name)
{
    struct symbol symbol;
    if (symbol_find_exported(dynamic, name, &symbol))
        return true;
    /* Imports come before the symbols that are hashed. */
    const uint32_t count = dynamic->hash.bucket_count
                               ? MIN(dynamic->hash.first_symbol, dynamic->count)
                               : dynamic->count;
    const struct span wanted = span_of_string(name);
    for (uint32_t number = 0; number < count; number++)
        if (may_be_named(dynamic, number, wanted) &&
            strcmp(symbol_table_get(dynamic, number).name, name) == 0)
            return true;
    return false;
}
