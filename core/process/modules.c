#include "core/process/modules.h"

#include <limits.h>

#include "core/base/hex.h"

static struct module *new_module(struct process *process, const char *path)
{
    static const char deleted[] = " (deleted)";
    struct span name = span_of_string(path);
    if (name.size > strlen(deleted) && strcmp(path + name.size - strlen(deleted), deleted) == 0)
        name.size -= strlen(deleted);
    struct module *module = arena_new(&process->arena, struct module);
    module->path = arena_text(&process->arena, name);
    array_push(&process->modules, module);
    return module;
}

/* Pieces nearly always arrive in order. */
static void add_piece(struct process *process, struct module *module, struct range range)
{
    const size_t place = array_count_up_to(&process->pieces, range.start);
    array_push(&process->pieces, (struct module_piece){0});
    struct module_piece *at = &process->pieces.items[place];
    memmove(at + 1, at, (process->pieces.count - 1 - place) * sizeof *at);
    *at = (struct module_piece){range, module};
}

static void place_segments(struct process *process, struct module *module)
{
    const struct range extent = segments_extent(&module->segments);
    module->range = (struct range){extent.start + module->bias, extent.end + module->bias};
    array_each (segment, &module->segments) {
        const uint64_t start = segment->address + module->bias;
        if (segment->type == PT_LOAD && segment->memory_size)
            add_piece(process, module,
                      (struct range){start / ELF_PAGE_SIZE * ELF_PAGE_SIZE,
                                     roundup(start + segment->memory_size, ELF_PAGE_SIZE)});
    }
}

/* A file that is only mapped as data has the same first page, but its code is not executable. */
static bool was_loaded(struct process *process, const segment_array *segments, uint64_t bias,
                       uint64_t header)
{
    const struct mapping *first = target_mapping_at(process->target, header);
    array_each (segment, segments) {
        if (segment->type != PT_LOAD || !(segment->flags & PF_X))
            continue;
        const uint64_t code = segment->address + bias;
        const struct mapping *mapping = target_mapping_at(process->target, code);
        const struct region *dumped = target_region_at(process->target, code);
        if (dumped)
            return (dumped->flags & PF_X) &&
                   (!first || !mapping || mapping != first || dumped->address == header);
        const uint64_t last = segments_extent(segments).end - 1 + bias;
        return first && mapping && strcmp(first->path, mapping->path) == 0 &&
               (mapping != first || last >= first->range.end);
    }
    return false;
}

static struct span read_build_id(struct process *process, const struct module *module)
{
    array_each (segment, &module->segments) {
        if (segment->type != PT_NOTE)
            continue;
        AUTO_BUFFER notes = {0};
        target_read_prefix(process->target, segment->address + module->bias, segment->file_size,
                           &notes);
        const struct span id = elf_find_build_id(buffer_span(&notes), segment->alignment,
                                                 process->arch->is_big_endian);
        if (id.size)
            return (struct span){arena_copy(&process->arena, id.data, id.size), id.size};
    }
    return (struct span){0};
}

static bool read_program_headers(struct process *process, uint64_t address, segment_array *out)
{
    AUTO_BUFFER bytes = {0};
    struct elf_header header;
    target_read_prefix(process->target, address, ELF_HEADER_SIZE, &bytes);
    if (!elf_parse_header(buffer_span(&bytes), &header, NULL) ||
        header.machine != process->arch->machine ||
        header.is_big_endian != process->arch->is_big_endian ||
        (header.type != ET_EXEC && header.type != ET_DYN))
        return false;
    bytes.size = 0;
    target_read_prefix(process->target, address + header.segment_table,
                       header.segment_count * elf_segment_entry_size(&header), &bytes);
    elf_parse_segments(buffer_span(&bytes), &header, out);
    return out->count == header.segment_count;
}

struct module *add_module_by_header(struct process *process, uint64_t address, const char *path)
{
    segment_array segments = {0};
    const bool is_elf = read_program_headers(process, address, &segments);
    const uint64_t bias = address - segments_extent(&segments).start;
    if (!is_elf || !was_loaded(process, &segments, bias, address)) {
        array_deinit(&segments);
        return NULL;
    }
    struct module *module = new_module(process, path);
    module->bias = bias;
    module->segments = segments;
    module->has_header = true;
    module->build_id = read_build_id(process, module);
    place_segments(process, module);
    return module;
}

struct module *add_module_by_file(struct process *process, uint64_t bias, const char *path)
{
    struct module *module = new_module(process, path);
    module->bias = bias;
    module->range = (struct range){bias, bias};
    if (module_binary(process, module))
        place_segments(process, module);
    return module;
}

static bool is_vacant(const struct process *process, struct range range)
{
    const size_t below = array_count_up_to(&process->pieces, range.end - 1);
    return !below || process->pieces.items[below - 1].range.end <= range.start;
}

/* Several objects may share a page, so these pieces are exact. */
void process_add_generated(struct process *process, struct binary *binary)
{
    struct module *module = arena_new(&process->arena, struct module);
    *module = (struct module){
        .path = GENERATED_PATH, .is_generated = true, .state = MODULE_VERIFIED, .binary = binary};
    array_push(&process->generated, module);
    array_each (segment, &binary->elf->segments) {
        const struct range range = {segment->address, segment->address + segment->memory_size};
        if (segment->type != PT_LOAD || range.end <= range.start || !is_vacant(process, range))
            continue;
        array_push(&module->segments, *segment);
        add_piece(process, module, range);
        if (!module->range.end && (segment->flags & PF_X))
            module->range = range;
    }
}

static uint64_t auxiliary(const struct process *process, uint64_t type)
{
    return target_auxiliary(process->target, type);
}

/* Whether `next` is more of the same load, not the file mapped again. Segments that share the
 * file's first page all have offset 0, but they overlap by that page only, and data comes last. */
static bool continues_load(const struct process *process, const struct mapping *last,
                           const struct mapping *next)
{
    if (strcmp(next->path, last->path) != 0)
        return false;
    if (next->offset)
        return true;
    const struct region *dumped = target_region_at(process->target, last->range.start);
    const uint64_t page = auxiliary(process, AT_PAGESZ) ?: ELF_PAGE_SIZE;
    return !last->offset && last->range.end - last->range.start <= page &&
           !(dumped && (dumped->flags & PF_W));
}

/* Without its header, a module is a run of one file's mappings of which one may be code.
 * Returns the last of the run. */
static const struct mapping *add_module_by_mappings(struct process *process,
                                                    const struct mapping *first)
{
    const struct mapping *end = process->target->mappings.items + process->target->mappings.count;
    const struct mapping *last = first;
    bool may_be_code = false;
    for (const struct mapping *next = first;
         next < end && (next == first || continues_load(process, last, next)); last = next++) {
        const struct region *dumped = target_region_at(process->target, next->range.start);
        may_be_code |= dumped ? dumped->flags & PF_X : next != first;
    }
    if (!may_be_code || last == first)
        return last;
    struct module *module = new_module(process, first->path);
    module->range = (struct range){first->range.start, last->range.end};
    add_piece(process, module, module->range);
    return last;
}

/* Anonymous memory that is shared has that path. To read it may add a page to a running process. */
static bool is_shared_data(const struct mapping *mapping, const struct region *region)
{
    return region && region->flags == (PF_R | PF_W) &&
           span_starts_with(span_of_string(mapping->path), "/dev/zero");
}

static void add_mapped_files(struct process *process)
{
    /* If a run is no module, nor is the rest of it. */
    const struct mapping *examined = NULL;
    array_each (mapping, &process->target->mappings) {
        uint8_t first_byte;
        /* lld's segments share file pages, so several of a module's mappings have offset 0. */
        if (mapping->offset || process_module_at(process, mapping->range.start))
            continue;
        const struct region *dumped = target_region_at(process->target, mapping->range.start);
        if (is_shared_data(mapping, dumped))
            continue;
        const bool is_whole = dumped && dumped->size == dumped->held_size;
        if (target_read(process->target, mapping->range.start, &first_byte, 1) != READ_OK) {
            if (!examined || mapping > examined)
                examined = add_module_by_mappings(process, mapping);
        } else if (is_whole || first_byte == ELFMAG0) {
            add_module_by_header(process, mapping->range.start, mapping->path);
        }
    }
}

/* Linkers put a library's code in its first segment or its second. */
static bool may_start_library(struct process *process, const struct mapping *first)
{
    const struct mapping *last = array_last(&process->target->mappings);
    if (first == last || strcmp(first[1].path, first->path) != 0)
        return false;
    for (const struct mapping *next = first; next <= first + 1; next++) {
        const struct region *dumped = target_region_at(process->target, next->range.start);
        if (dumped && (dumped->flags & PF_X))
            return true;
    }
    return false;
}

/* Only the file can tell a library from other code, such as a JIT's, that was mapped from it. */
static void add_embedded_library(struct process *process, const struct mapping *first)
{
    struct module *module = add_module_by_header(process, first->range.start, first->path);
    if (module) {
        module->file_offset = first->offset;
        return;
    }
    module = new_module(process, first->path);
    module->file_offset = first->offset;
    module->range = first->range;
    if (module_binary(process, module) && embedded_code_is_mapped(process, module)) {
        place_segments(process, module);
    } else {
        array_deinit(&module->segments);
        process->modules.count--;
    }
}

static void add_embedded_libraries(struct process *process)
{
    array_each (mapping, &process->target->mappings)
        if (mapping->offset && !process_module_at(process, mapping->range.start) &&
            may_start_library(process, mapping))
            add_embedded_library(process, mapping);
}

static void scan_for_headers(struct process *process)
{
    array_each (region, &process->target->regions)
        if (region->held_size && !(region->flags & PF_W) &&
            !process_module_at(process, region->address))
            add_module_by_header(process, region->address, "");
}

/* AT_BASE is also 0 for a prelinked dynamic linker, which is loaded at its own address. */
static bool kernel_started(const struct process *process, const struct elf_file *elf)
{
    const struct segment *table = segments_find(&elf->segments, PT_PHDR);
    return table && auxiliary(process, AT_ENTRY) - auxiliary(process, AT_PHDR) ==
                        elf->header.entry - table->address;
}

bool given_was_started_by_linker(const struct process *process)
{
    return process->given && segments_find(&process->given->elf->segments, PT_INTERP) &&
           auxiliary(process, AT_ENTRY) && !auxiliary(process, AT_BASE) &&
           !kernel_started(process, process->given->elf);
}

static void add_vdso(struct process *process)
{
    const uint64_t address = auxiliary(process, AT_SYSINFO_EHDR);
    struct module *module = address ? add_module_by_header(process, address, "[vdso]") : NULL;
    if (module)
        module->is_vdso = true;
}

/* The file of the mapping nearest above an address, for a header that was made anonymous. */
static const char *path_near(const struct process *process, uint64_t address)
{
    const size_t below = array_count_up_to(&process->target->mappings, address);
    return below < process->target->mappings.count ? process->target->mappings.items[below].path
                                                   : "";
}

static struct module *add_executable_by_file(struct process *process, const char *path)
{
    const struct binary *given = given_was_started_by_linker(process) ? NULL : process->given;
    const struct binary *binary = given ?: finder_open(process->finder, path, NULL);
    const uint64_t entry = auxiliary(process, AT_ENTRY);
    if (!binary || (!entry && binary->elf->header.type != ET_EXEC))
        return NULL;
    struct module *module = process->executable = new_module(process, path);
    module->bias = entry ? entry - binary->elf->header.entry : 0;
    if (module->bias % ELF_PAGE_SIZE) {
        module->state = MODULE_MISMATCHED;
        module->rejected = binary;
    } else if (module_binary(process, module)) {
        place_segments(process, module);
    }
    return module;
}

static struct module *module_of_given_file(const struct process *process)
{
    if (process->given && process->given->elf->build_id.size)
        array_each (module, &process->modules)
            if (span_equal((*module)->build_id, process->given->elf->build_id))
                return *module;
    return NULL;
}

/* What the kernel started, which is the dynamic linker if that was run as a command. */
static void find_executable(struct process *process)
{
    AUTO_BUFFER path = {0};
    process_read_string(process, auxiliary(process, AT_EXECFN), PATH_MAX, &path);
    const uint64_t header = auxiliary(process, AT_PHDR) / ELF_PAGE_SIZE * ELF_PAGE_SIZE;
    struct module *module = process_module_at(process, auxiliary(process, AT_ENTRY))
                                ?: add_module_by_header(process, header, path_near(process, header))
                                ?: module_of_given_file(process);
    if (!module && !header && process->target->mappings.count && process->modules.count)
        module = process->modules.items[0];
    if (module && !module->path[0])
        module->path = arena_text(&process->arena, buffer_span(&path));
    process->executable = module ?: add_executable_by_file(process, buffer_text(&path));
}

static int compare_starts(const void *a, const void *b)
{
    return compare_u64((*(struct module *const *)a)->range.start,
                       (*(struct module *const *)b)->range.start);
}

static void add_listed(struct process *process, const struct listed_module *listed)
{
    struct module *module = new_module(process, listed->path);
    module->range = listed->range;
    module->bias = listed->range.start; /* until its file says better */
    module->build_id = bytes_of_hex(listed->build_id ?: "", &process->arena);
    module->is_vdso = strcmp(listed->path, "[vdso]") == 0;
    module->is_generated = strcmp(listed->path, GENERATED_PATH) == 0;
    /* Nothing else could show that a file is the right one. */
    if (!module->build_id.size || module->is_vdso)
        module->state = MODULE_MISSING;
    if (listed->is_executable)
        process->executable = module;
    add_piece(process, module, module->range);
}

static void add_unstarted(struct process *process)
{
    struct module *module = process->executable = new_module(process, process->target->name);
    if (module_binary(process, module))
        place_segments(process, module);
}

void list_modules(struct process *process)
{
    if (process->target->is_unstarted) {
        add_unstarted(process);
        return;
    }
    array_each (listed, &process->target->listed)
        add_listed(process, listed);
    if (process->target->listed.count)
        return;
    add_mapped_files(process);
    add_vdso(process);
    if (!process->target->mappings.count)
        scan_for_headers(process);
    find_executable(process);
    add_embedded_libraries(process);
    read_link_map(process);
    const struct module *given = module_of_given_file(process);
    process->given_is_library |= given && given != process->executable;
    array_sort(&process->modules, compare_starts);
}
