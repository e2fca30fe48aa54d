#include "core/elf/elf.h"

static void report(const struct elf_file *elf, const char *part, uint64_t offset,
                   const char *problem, const char *action)
{
    diag_damage(elf->diag, (struct damage){elf->path, part, offset, problem, action, 0});
}

static bool parse_section(struct cursor *in, struct elf_file *elf, struct section *out)
{
    const uint8_t word = elf->header.word_size;
    struct section section = {.elf = elf, .name = "", .name_offset = cursor_u32(in)};
    section.type = cursor_u32(in);
    section.flags = cursor_uint(in, word);
    section.address = cursor_uint(in, word);
    section.offset = cursor_uint(in, word);
    section.declared_size = cursor_uint(in, word);
    section.link = cursor_u32(in);
    cursor_skip(in, 4);
    section.alignment = cursor_uint(in, word);
    section.entry_size = cursor_uint(in, word);
    if (section.type != SHT_NOBITS && section.type != SHT_NULL)
        section.stored = span_slice(elf->bytes, section.offset, section.declared_size);
    *out = section;
    return !in->failed;
}

static bool names_itself(const struct section *section)
{
    const char *name = span_string(section->stored, section->name_offset);
    return section->type == SHT_STRTAB && name && strcmp(name, ".shstrtab") == 0;
}

static bool names_all(const struct elf_file *elf, struct span names)
{
    array_each (section, &elf->sections) {
        const char *name = span_string(names, section->name_offset);
        if (!name ||
            (*name != '.' && (section->type != SHT_PROGBITS || !(section->flags & SHF_ALLOC)) &&
             section->name_offset))
            return false;
    }
    return !span_element(names, 0, 1);
}

/* The name table's own entry is among the last, but its bytes come before the section table. */
static struct span search_for_names(const struct elf_file *elf)
{
    enum { REACH = 16 << 10 };
    const uint64_t end = elf->header.section_table;
    const struct span near = span_slice(elf->bytes, end - MIN(end, REACH), MIN(end, REACH));
    for (size_t start = near.size; elf->sections.count > 4 && start--;)
        if (names_all(elf, span_slice(near, start, REACH)))
            return span_slice(near, start, REACH);
    return (struct span){0};
}

static struct span find_section_names(const struct elf_file *elf)
{
    uint32_t index = elf->header.section_names;
    if (index == SHN_XINDEX)
        index = elf->sections.items[0].link;
    if (index < elf->sections.count && elf->sections.items[index].type == SHT_STRTAB)
        return elf->sections.items[index].stored;
    array_each (section, &elf->sections) {
        if (names_itself(section)) {
            report(elf, "ELF header", 0, "bad index of the section name table",
                   "found the table by its own name");
            return section->stored;
        }
    }
    const struct span names = search_for_names(elf);
    report(elf, "ELF header", 0, "no section name table",
           names.size ? "found the names before the section table"
                      : "debug sections cannot be found");
    return names;
}

static void read_sections(struct elf_file *elf)
{
    if (!elf->header.section_table)
        return;
    struct cursor in = cursor_at(elf->bytes, elf->header.section_table);
    uint64_t count = MAX(elf->header.section_count, 1);
    for (struct section section;
         elf->sections.count < count && parse_section(&in, elf, &section);) {
        if (!elf->header.section_count && !elf->sections.count)
            count = section.declared_size;
        array_push(&elf->sections, section);
    }
    if (in.failed)
        report(elf, "section table", elf->header.section_table, "the file ends before it does",
               "used the entries that are there");
    if (!elf->sections.count)
        return;
    const struct span names = find_section_names(elf);
    array_each (section, &elf->sections) {
        section->name = span_string(names, section->name_offset) ?: "";
        section_init(section);
    }
}

static struct span find_build_id(const struct elf_file *elf)
{
    struct span id = {0};
    array_each (section, &elf->sections)
        if (section->type == SHT_NOTE && !id.size)
            id = elf_find_build_id(section->stored, section->alignment);
    array_each (segment, &elf->segments)
        if (segment->type == PT_NOTE && !id.size)
            id = elf_find_build_id(span_slice(elf->bytes, segment->offset, segment->file_size),
                                   segment->alignment);
    return id;
}

struct elf_file *elf_open_memory(const char *name, struct span bytes, struct diag *diag,
                                 const char **failure)
{
    struct elf_header header;
    *failure = elf_parse_header(bytes, &header);
    if (*failure)
        return NULL;
    struct elf_file *elf = allocate_zeroed(1, sizeof *elf);
    *elf = (struct elf_file){
        .path = string_format("%s", name), .bytes = bytes, .header = header, .diag = diag};
    elf_parse_segments(span_slice(bytes, header.segment_table, UINT64_MAX), &header,
                       &elf->segments);
    read_sections(elf);
    elf->build_id = find_build_id(elf);
    array_each (section, &elf->sections)
        elf->is_debug_only |= section->type == SHT_NOBITS && (section->flags & SHF_EXECINSTR);
    return elf;
}

struct elf_file *elf_open(const char *path, struct diag *diag, const char **failure)
{
    struct mapped_file mapping;
    *failure = file_map(path, &mapping);
    if (*failure)
        return NULL;
    struct elf_file *elf = elf_open_memory(path, mapping.bytes, diag, failure);
    if (!elf) {
        file_unmap(&mapping);
        return NULL;
    }
    elf->mapping = mapping;
    if (!elf->header.section_table && elf->header.type != ET_CORE)
        report(elf, "ELF header", 0, "there is no section table",
               "used the segments and the dynamic symbols");
    return elf;
}

void elf_close(struct elf_file *elf)
{
    if (!elf)
        return;
    array_each (section, &elf->sections)
        section_deinit(section);
    array_deinit(&elf->sections);
    array_deinit(&elf->segments);
    file_unmap(&elf->mapping);
    free(elf->owned);
    free(elf->path);
    free(elf->real_path);
    free(elf);
}

const char *elf_real_path(struct elf_file *elf)
{
    elf->real_path = elf->real_path ?: realpath(elf->path, NULL);
    return elf->real_path ?: elf->path;
}

/* Old tools mark a compressed section by calling it .zdebug_x instead of .debug_x. */
static bool is_named(const struct section *section, const char *name)
{
    return strcmp(section->name, name) == 0 ||
           (strncmp(section->name, ".zdebug", 7) == 0 && strcmp(section->name + 2, name + 1) == 0);
}

struct section *elf_section(const struct elf_file *elf, const char *name)
{
    if (elf)
        array_each (section, &elf->sections)
            if (section->size && is_named(section, name))
                return section;
    return NULL;
}

struct section *elf_section_of_type(const struct elf_file *elf, uint32_t type)
{
    if (elf)
        array_each (section, &elf->sections)
            if (section->size && section->type == type)
                return section;
    return NULL;
}

struct section *elf_section_at(const struct elf_file *elf, uint64_t address)
{
    array_each (section, &elf->sections)
        if ((section->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
            address - section->address < section->declared_size)
            return section;
    return NULL;
}

const struct segment *elf_segment_at(const struct elf_file *elf, uint64_t address)
{
    array_each (segment, &elf->segments)
        if (segment->type == PT_LOAD && address - segment->address < segment->memory_size)
            return segment;
    return NULL;
}

struct span elf_bytes_at(const struct elf_file *elf, uint64_t address)
{
    const struct segment *segment = elf_segment_at(elf, address);
    if (!segment || elf->is_debug_only)
        return (struct span){0};
    return span_slice(span_slice(elf->bytes, segment->offset, segment->file_size),
                      address - segment->address, UINT64_MAX);
}

void elf_code_ranges(const struct elf_file *elf, range_array *out)
{
    array_each (section, &elf->sections)
        if ((section->flags & SHF_EXECINSTR) && section->declared_size)
            array_push(out,
                       (struct range){section->address,
                                      saturating_add(section->address, section->declared_size)});
    const bool has_sections = out->count;
    array_each (segment, &elf->segments)
        if (!has_sections && segment->type == PT_LOAD && (segment->flags & PF_X))
            array_push(out,
                       (struct range){segment->address, segment->address + segment->memory_size});
    ranges_normalize(out);
}
