/* Split DWARF: a skeleton unit's DIEs are in a .dwo file, or in the binary's .dwp package. */
#include "dwarf/info/die.h"

static struct dwarf_file *open_split_file(struct dwarf *dwarf, const char *path)
{
    struct elf_file *elf = elf_open_candidate(finder_resolver(dwarf->binary->finder), path,
                                              dwarf->binary->finder->diag);
    if (!elf)
        return NULL;
    struct dwarf_file *file = allocate_zeroed(1, sizeof *file);
    dwarf_file_init(file, dwarf, elf);
    array_push(&dwarf->split_files, file);
    return file;
}

static bool passes_4_gb(const struct section *section)
{
    return section && section->size > UINT32_MAX;
}

static bool has_wide_table(struct section *str_offsets)
{
    uint8_t offset_size = 4;
    for (struct cursor in = cursor_over(section_all(str_offsets));
         offset_size == 4 && cursor_left(&in);) {
        const uint64_t length = cursor_initial_length(&in, &offset_size);
        struct cursor table = cursor_over(cursor_bytes(&in, length));
        if (cursor_u16(&table) != 5) /* the GNU format has no headers */
            return false;
    }
    return offset_size == 8;
}

/* A package's index has offsets of 32 bits, which packers let wrap. A unit is then known by its id,
 * but nothing tells its tables from another's. NULL if all can be found. */
static const struct section *wrapped_section(const struct dwarf_file *package)
{
    const struct section *const tables[] = {package->abbrev, package->str_offsets, package->loc,
                                            package->loclists, package->rnglists};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (passes_4_gb(tables[i]))
            return tables[i];
    return passes_4_gb(package->str) && !has_wide_table(package->str_offsets) ? package->str : NULL;
}

static struct dwarf_file *package_of(struct dwarf *dwarf)
{
    if (!dwarf->package_sought) {
        AUTO_FREE char *path = binary_package_path(dwarf->binary);
        dwarf->package = path ? open_split_file(dwarf, path) : NULL;
        const struct section *wrapped = dwarf->package ? wrapped_section(dwarf->package) : NULL;
        if (wrapped) {
            section_damage(wrapped, 0, "the section passes the limit of 4 GB for 32-bit offsets",
                           "did not use the package");
            dwarf->package = NULL;
        }
    }
    dwarf->package_sought = true;
    return dwarf->package;
}

/* Searches the hash table of a package index (DWARF 5, section 7.3.5.3). Returns the id's row,
 * counted from 1, or 0. */
static uint64_t find_row(struct span ids, struct span rows, uint64_t id)
{
    const uint64_t slots = rows.size / 4, mask = slots - 1;
    uint64_t slot = id & mask;
    for (uint64_t tried = 0; tried < slots && span_element(rows, slot, 4); tried++) {
        if (span_element(ids, slot, 8) == id)
            return span_element(rows, slot, 4);
        slot = (slot + ((id >> 32 & mask) | 1)) & mask;
    }
    return 0;
}

static struct unit *package_unit(struct dwarf_file *package, const char *index, uint64_t id)
{
    enum { OLD_SECT_TYPES = 2 }; /* DW_SECT_TYPES of the GNU format, reserved in DWARF 5 */
    struct cursor in = cursor_over(section_all(elf_section(package->elf, index)));
    const uint32_t version = cursor_u32(&in), column_count = cursor_u32(&in);
    cursor_skip(&in, 4); /* unit_count */
    const uint64_t slots = cursor_u32(&in);
    const struct span ids = cursor_bytes(&in, slots * 8);
    const uint64_t row = find_row(ids, cursor_bytes(&in, slots * 4), id);
    const struct span kinds = cursor_bytes(&in, (uint64_t)column_count * 4);
    uint64_t starts[DW_SECT_RNGLISTS + 1] = {0};
    struct unit_section *home = &package->info;
    for (uint64_t column = 0; row && column < kinds.size / 4; column++) {
        const uint64_t kind = span_element(kinds, column, 4);
        if (kind < COUNT_OF(starts))
            starts[kind] = span_element(cursor_rest(&in), (row - 1) * column_count + column, 4);
        if (kind == OLD_SECT_TYPES)
            home = &package->types;
    }
    struct contributions contributions = {starts[DW_SECT_INFO] + starts[OLD_SECT_TYPES],
                                          starts[DW_SECT_ABBREV], starts[DW_SECT_STR_OFFSETS],
                                          starts[DW_SECT_LOCLISTS],
                                          version >= 5 ? starts[DW_SECT_RNGLISTS] : 0};
    struct unit *unit = NULL;
    for (; row && !unit && home->section && contributions.info < home->section->size;
         contributions.info += UINT64_C(1) << 32)
        unit = unit_in_package(home, contributions, id);
    return unit;
}

struct unit *package_type_unit(struct dwarf_file *package, uint64_t signature)
{
    return package_unit(package, ".debug_tu_index", signature);
}

static struct unit *unit_with_id(struct unit_section *home, uint64_t id)
{
    struct unit *unit = unit_from(home, 0);
    while (unit && (unit->id != id || unit->type_offset))
        unit = unit_from(home, unit->end);
    return unit;
}

/* gcc gives each type unit a section of its own, all with one name. No unit holds an offset into
 * another, so they can be concatenated and read as the first section. */
static void join_same_named_sections(struct section *first)
{
    if (!first)
        return;
    struct elf_file *elf = first->elf;
    size_t count = 0;
    uint64_t stored_size = 0;
    array_each (section, &elf->sections) {
        if (strcmp(section->name, first->name) == 0) {
            count++;
            stored_size += section->stored.size;
        }
    }
    /* Only sections that overlap can add up to more than the file. */
    if (count < 2 || stored_size > elf->bytes.size)
        return;
    struct buffer joined = {0};
    array_each (section, &elf->sections)
        if (strcmp(section->name, first->name) == 0)
            buffer_append(&joined, section_all(section));
    section_deinit(first);
    first->inflater = NULL;
    first->stored = buffer_span(&joined);
    first->size = joined.size;
    elf->owned = joined.data;
}

struct wanted_unit {
    const struct unit *skeleton;
    struct unit *found;
};

static bool try_dwo(void *context, const char *path)
{
    struct wanted_unit *wanted = context;
    struct dwarf_file *file = open_split_file(wanted->skeleton->file->dwarf, path);
    if (!file)
        return false;
    join_same_named_sections(file->types.section ?: file->info.section);
    wanted->found = unit_with_id(&file->info, wanted->skeleton->id);
    return wanted->found;
}

static struct unit *find_dwo(const struct unit *skeleton, const char *built_in, const char *name)
{
    struct dwarf *dwarf = skeleton->file->dwarf;
    struct wanted_unit wanted = {skeleton, NULL};
    const size_t first = dwarf->split_files.count;
    dwo_visit_candidates(dwarf->binary, built_in, name, try_dwo, &wanted);
    array_push(&dwarf->dwo_searches,
               (struct dwo_search){built_in, name, first, dwarf->split_files.count - first});
    return wanted.found;
}

static struct unit *find_split_unit(struct unit *skeleton)
{
    struct dwarf *dwarf = skeleton->file->dwarf;
    struct die root;
    const char *name = die_read_root(skeleton, &root) ? die_string(&root, AT_DWO_NAME) : NULL;
    if (!name)
        return NULL;
    struct dwarf_file *package = package_of(dwarf);
    struct unit *split = package ? package_unit(package, ".debug_cu_index", skeleton->id) : NULL;
    split = split ?: find_dwo(skeleton, name[0] == '/' ? "" : die_string(&root, AT_COMP_DIR) ?: ".", name);
    dwarf->misses_split_unit |= !split;
    if (!split)
        diag_warn(dwarf->binary->finder->diag,
                  "%s needs %s or a .dwp package, and none that matches was found: inline frames "
                  "and arguments will be missing",
                  dwarf->binary->elf->path, name);
    return split && split->skeleton == split ? split : NULL;
}

struct unit *unit_contents(struct unit *unit)
{
    if (!unit->id || unit->type_offset || unit->file->is_split)
        return unit;
    pthread_mutex_lock(&unit->file->dwarf->search_lock);
    if (!unit->split_sought && (unit->split = find_split_unit(unit))) {
        unit->split->skeleton = unit;
        unit->split->base_address = unit->base_address;
    }
    unit->split_sought = true;
    pthread_mutex_unlock(&unit->file->dwarf->search_lock);
    return unit->split ?: unit;
}

bool dwarf_lacks_split_units(const struct dwarf *dwarf)
{
    array_each (file, &dwarf->split_files)
        if ((*file)->elf->is_damaged)
            return true;
    return dwarf->misses_split_unit;
}
