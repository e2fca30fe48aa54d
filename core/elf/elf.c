#include "core/elf/elf.h"

#include <errno.h>
#include <time.h>

#include "core/base/unread_formats.h"
#include "core/elf/mend.h"
#include "core/elf/translate.h"

void elf_damage(const struct elf_file *elf, const char *part, uint64_t offset, const char *problem,
                const char *action)
{
    diag_damage(elf->diag, (struct damage){elf->path, part, offset, problem, action, 0});
}

static void add_section(struct elf_file *elf, const GElf_Shdr *shdr)
{
    struct section section = {.elf = elf,
                              .name = "",
                              .name_offset = shdr->sh_name,
                              .type = shdr->sh_type,
                              .flags = shdr->sh_flags,
                              .address = shdr->sh_addr,
                              .offset = shdr->sh_offset,
                              .declared_size = shdr->sh_size,
                              .link = shdr->sh_link,
                              .info = shdr->sh_info,
                              .alignment = shdr->sh_addralign,
                              .entry_size = shdr->sh_entsize};
    if (section.type != SHT_NOBITS && section.type != SHT_NULL)
        section.stored = span_slice(elf->bytes, section.offset, section.declared_size);
    array_push(&elf->sections, section);
}

/* Adds no section if libelf refuses the image, or finds its section table incomplete. */
static void read_section_headers(struct elf_file *elf, struct span image)
{
    Elf *reader = elf_memory((char *)image.data, image.size);
    size_t count = 0;
    elf_getshdrnum(reader, &count);
    GElf_Shdr shdr;
    if (count > elf->sections.capacity) {
        elf->sections.items = reallocate(elf->sections.items, count, sizeof *elf->sections.items);
        elf->sections.capacity = count;
    }
    for (size_t i = 0; i < count && gelf_getshdr(elf_getscn(reader, i), &shdr); i++)
        add_section(elf, &shdr);
    elf_end(reader);
}

static struct span find_section_names(const struct elf_file *elf)
{
    uint32_t index = elf->header.section_names;
    if (index == SHN_XINDEX)
        index = elf->sections.items[0].link;
    if (index < elf->sections.count && elf->sections.items[index].type == SHT_STRTAB)
        return elf->sections.items[index].stored;
    return mend_section_names(elf);
}

static void read_sections(struct elf_file *elf)
{
    if (!elf->header.section_table)
        return;
    read_section_headers(elf, elf->bytes);
    if (!elf->sections.count) {
        AUTO_BUFFER mended = {0};
        mend_headers(elf, &mended);
        read_section_headers(elf, buffer_span(&mended));
    }
    if (!elf->sections.count)
        return;
    const struct span names = find_section_names(elf);
    array_each (section, &elf->sections) {
        section->name = span_string(names, section->name_offset) ?: "";
        section_init(section);
    }
}

struct debug_sup elf_debug_sup(const struct elf_file *elf)
{
    struct cursor in = cursor_at(section_all(elf_section(elf, ".debug_sup")), 2); /* version */
    struct debug_sup sup = {.is_supplementary = cursor_u8(&in)};
    sup.name = cursor_string(&in);
    sup.checksum = cursor_bytes(&in, cursor_uleb(&in));
    return sup;
}

static struct span find_build_id(const struct elf_file *elf)
{
    const struct debug_sup sup = elf_debug_sup(elf);
    struct span id = sup.is_supplementary ? sup.checksum : (struct span){0};
    array_each (section, &elf->sections)
        if (section->type == SHT_NOTE && !id.size)
            id = elf_find_build_id(section->stored, section->alignment, elf->header.is_big_endian);
    array_each (segment, &elf->segments)
        if (segment->type == PT_NOTE && !id.size)
            id = elf_find_build_id(span_slice(elf->bytes, segment->offset, segment->file_size),
                                   segment->alignment, elf->header.is_big_endian);
    return id;
}

/* `mapping` is zeroed for bytes that are no file's. */
static struct elf_file *open_bytes(const char *name, struct span bytes,
                                   const struct mapped_file *mapping, struct diag *diag,
                                   struct error *error)
{
    struct elf_header header;
    if (!unread_format_check(bytes, NULL, error) || !elf_parse_header(bytes, &header, error))
        return NULL;
    struct elf_file *elf = allocate_zeroed(1, sizeof *elf);
    *elf = (struct elf_file){.path = string_format("%s", name),
                             .bytes = bytes,
                             .mapping = *mapping,
                             .header = header,
                             .diag = diag};
    elf_parse_segments(span_slice(bytes, header.segment_table, UINT64_MAX), &header,
                       &elf->segments);
    read_sections(elf);
    elf->build_id = find_build_id(elf);
    array_each (section, &elf->sections)
        elf->is_debug_only |= section->type == SHT_NOBITS && (section->flags & SHF_EXECINSTR);
    return elf;
}

struct elf_file *elf_open_memory(const char *name, struct span bytes, struct diag *diag,
                                 struct error *error)
{
    return open_bytes(name, bytes, &(struct mapped_file){0}, diag, error);
}

/* A second write within one tick of the file system's clock leaves a file's times as they are. The
 * kernel's tick, of 10 ms at most, is waited out. False if the tick is of whole seconds, two on
 * FAT, and may not be over. */
static bool wait_until_settled(const struct stat *status)
{
    enum { MILLISECOND = 1000000, LONGEST_WAIT = 20 * MILLISECOND };
    const struct timespec changed = status->st_ctim;
    for (struct timespec now; clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0;
         nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL)) {
        if (changed.tv_sec < now.tv_sec - 2 || changed.tv_sec > now.tv_sec + 2)
            break;
        if (!changed.tv_nsec)
            return false;
        const int64_t ahead =
            (int64_t)(changed.tv_sec - now.tv_sec) * 1000000000 + changed.tv_nsec - now.tv_nsec;
        if (ahead < 0 || ahead > LONGEST_WAIT)
            break;
    }
    return true;
}

struct elf_file *elf_open(const struct file_resolver *resolver, const char *path, struct diag *diag,
                          struct error *error)
{
    struct mapped_file mapping;
    if (!file_map(resolver, path, &mapping, error))
        return NULL;
    struct elf_file *elf = open_bytes(path, mapping.bytes, &mapping, diag, error);
    if (!elf) {
        file_unmap(&mapping);
        return NULL;
    }
    elf->is_unsettled = elf->header.type != ET_CORE && !wait_until_settled(&mapping.status);
    if (resolver_owns(resolver, path))
        elf->real_path = path_real(resolver, path);
    if (!elf->header.section_table && elf->header.type != ET_CORE)
        elf_damage(elf, "ELF header", 0, "there is no section table",
                   "used the segments and the dynamic symbols");
    return elf;
}

static bool is_absent(const struct file_resolver *resolver, const char *path,
                      const struct error *error)
{
    struct stat status;
    if (error->system_code == ENOENT && !resolver_owns(resolver, path))
        return true;
    return file_status(resolver, path, &status)
               ? errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG
               : S_ISDIR(status.st_mode);
}

struct elf_file *elf_open_candidate(const struct file_resolver *resolver, const char *path,
                                    struct diag *diag)
{
    AUTO_ERROR error = {0};
    struct elf_file *elf = elf_open(resolver, path, diag, &error);
    diag_trace(diag, "tried %s: %s", path, elf ? "found" : error.message);
    if (!elf && !is_absent(resolver, path, &error))
        diag_warn(diag, "%s cannot be used: %s", path, error.message);
    return elf;
}

bool elf_verify(struct elf_file *elf)
{
    if (!elf)
        return true;
    array_each (section, &elf->sections)
        section_advance(section, UINT64_MAX);
    return !elf->is_damaged;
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
    file_unmap(&elf->points_mapping);
    free(elf->owned);
    free(elf->path);
    free(elf->real_path);
    free(elf);
}

const char *elf_real_path(struct elf_file *elf)
{
    elf->real_path = elf->real_path ?: path_real(NULL, elf->path);
    return elf->real_path;
}

/* Old tools mark a compressed section by calling it .zdebug_x instead of .debug_x. */
static bool is_named(const struct section *section, const char *name)
{
    const char *own = section->name;
    return strcmp(own, name) == 0 ||
           (own[0] == '.' && own[1] == 'z' && strncmp(own + 2, "debug", 5) == 0 &&
            strcmp(own + 2, name + 1) == 0);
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

/* A segment is mapped in whole pages, so the file's next bytes follow it (ELF gABI, "Program
 * Loading"). Only a read-only one keeps them: in a writable one the loader clears them. */
static struct span rest_of_code_page(const struct elf_file *elf, uint64_t address)
{
    enum { SMALLEST_PAGE = 4096 };
    const uint64_t in_page = address % SMALLEST_PAGE;
    const struct segment *segment = elf_segment_at(elf, address - in_page);
    if (!segment || elf->is_debug_only || (segment->flags & (PF_W | PF_X)) != PF_X ||
        segment->file_size != segment->memory_size)
        return (struct span){0};
    const uint64_t offset = segment->offset + address - segment->address;
    /* What follows the last segment is changed by strip, which keeps the build id. */
    array_each (later, &elf->segments)
        if (later->type == PT_LOAD && later->file_size &&
            later->offset >= offset + SMALLEST_PAGE - in_page)
            return span_slice(elf->bytes, offset, SMALLEST_PAGE - in_page);
    return (struct span){0};
}

struct span elf_constant_bytes_at(const struct elf_file *elf, uint64_t address, size_t size)
{
    const struct segment *segment = elf_segment_at(elf, address);
    if (segment && (segment->flags & PF_W))
        return (struct span){0};
    const struct span bytes = elf_bytes_at(elf, address);
    return bytes.size >= size ? bytes : rest_of_code_page(elf, address);
}

const char *elf_soname(const struct elf_file *elf)
{
    const struct segment *segment = segments_find(&elf->segments, PT_DYNAMIC);
    if (!segment)
        return NULL;
    const struct span dynamic =
        span_slice(elf_bytes_at(elf, segment->address), 0, segment->file_size);
    const uint64_t names =
        elf_dynamic_value(dynamic, elf->header.word_size, elf->header.is_big_endian, DT_STRTAB);
    const uint64_t offset =
        elf_dynamic_value(dynamic, elf->header.word_size, elf->header.is_big_endian, DT_SONAME);
    return offset ? span_string(elf_bytes_at(elf, names), offset) : NULL;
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
