/* Opening units, and finding the next one after damage. */
#include "core/elf/inflater.h"
#include "dwarf/info/abbrev.h"
#include "dwarf/info/lists.h"
#include "dwarf/info/unit_ranges.h"

/* A walk this long, and through most of a section, is worth inflating all of it in shares. The
 * address table does not list the units of a dwz file, nor those that LTO refers to. */
enum { LONG_WALK = 32 << 20 };

void unit_damage(const struct unit *unit, uint64_t offset, const char *problem, const char *action)
{
    section_damage(unit->home->section, offset, problem, action);
}

struct span unit_load(struct unit *unit)
{
    const struct span bytes =
        section_bytes(unit->home->section, unit->offset, unit->end - unit->offset);
    unit->loaded_size = bytes.size;
    return bytes;
}

/* DWARF 5, section 7.5.1. */
static bool read_header(struct unit *unit, struct span start, uint64_t *abbrev_offset)
{
    struct cursor in = cursor_over(start);
    const uint64_t length = cursor_initial_length(&in, &unit->offset_size);
    unit->end = saturating_add(unit->offset + start.size - cursor_left(&in), length);
    const uint16_t version = cursor_u16(&in);
    unit->version = (uint8_t)version;
    unit->type = unit->home == &unit->file->types ? DW_UT_type : DW_UT_compile;
    if (version >= 5) {
        unit->type = cursor_u8(&in);
        unit->address_size = cursor_u8(&in);
    }
    *abbrev_offset = cursor_uint(&in, unit->offset_size);
    if (version < 5)
        unit->address_size = cursor_u8(&in);
    if (unit->type != DW_UT_compile && unit->type != DW_UT_partial)
        unit->id = cursor_u64(&in);
    if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
        unit->type_offset = unit->offset + cursor_uint(&in, unit->offset_size);
    unit->root_offset = unit->offset + start.size - cursor_left(&in);
    unit->bytes = start.data;
    unit->loaded_size = MIN(start.size, unit->end - unit->offset);
    return !in.failed && version >= 2 && version <= 5 && unit->root_offset < unit->end &&
           unit->type && unit->type <= DW_UT_split_type &&
           unit->address_size == unit->file->elf->header.word_size;
}

static bool is_unit_tag(uint16_t tag)
{
    return tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit || tag == DW_TAG_type_unit ||
           tag == DW_TAG_skeleton_unit;
}

/* Where the entries of a table start, and how wide its offsets are. That need not be as in its
 * unit: llvm-dwp widens only the string offsets once the strings pass 4 GB. */
static uint64_t table_base(struct section *section, uint64_t start, uint64_t header_rest,
                           uint8_t *offset_size)
{
    struct cursor in = section_cursor(section, start, 12);
    cursor_initial_length(&in, offset_size);
    return start + (*offset_size == 8 ? 12 : 4) + header_rest;
}

/* A split unit has no base attributes: its tables start after their headers. */
static void imply_bases(struct unit *unit)
{
    /* What follows unit_length in each header (DWARF 5, sections 7.26, 7.28 and 7.29). */
    enum { STR_OFFSETS_HEADER_REST = 4, LISTS_HEADER_REST = 8 };
    const struct dwarf_file *file = unit->file;
    const struct contributions *starts = &unit->contributions;
    unit->str_offsets_base = starts->str_offsets;
    if (unit->version < 5)
        return;
    unit->str_offsets_base = table_base(file->str_offsets, starts->str_offsets,
                                        STR_OFFSETS_HEADER_REST, &unit->str_offset_size);
    unit->loclists_base =
        table_base(file->loclists, starts->loclists, LISTS_HEADER_REST, &unit->loclist_offset_size);
    unit->ranges_base =
        table_base(file->rnglists, starts->rnglists, LISTS_HEADER_REST, &unit->rnglist_offset_size);
}

static bool read_root(struct unit *unit)
{
    struct die root;
    if (!die_read_root(unit, &root) || !is_unit_tag(root.tag))
        return false;
    unit->language = (uint16_t)die_number(&root, AT_LANGUAGE);
    unit->has_lines = die_has(&root, AT_STMT_LIST);
    unit->line_offset = die_number(&root, AT_STMT_LIST);
    unit->str_offsets_base = die_number(&root, AT_STR_OFFSETS_BASE);
    unit->addr_base = die_number(&root, AT_ADDR_BASE);
    unit->ranges_base = die_number(&root, AT_RANGES_BASE);
    unit->loclists_base = die_number(&root, AT_LOCLISTS_BASE);
    unit->id = unit->id ?: die_number(&root, AT_DWO_ID);
    unit->str_offset_size = unit->loclist_offset_size = unit->rnglist_offset_size =
        unit->offset_size;
    if (unit->file->is_split)
        imply_bases(unit);
    else
        die_address(&root, AT_LOW_PC, &unit->base_address);
    return true;
}

/* Called with the lock. */
static struct unit_start *place_start(struct unit_section *home, uint64_t offset)
{
    const size_t place = array_count_up_to(&home->starts, offset);
    if (place && home->starts.items[place - 1].offset == offset)
        return &home->starts.items[place - 1];
    array_push(&home->starts, (struct unit_start){0});
    struct unit_start *start = &home->starts.items[place];
    memmove(start + 1, start, (home->starts.count - 1 - place) * sizeof *start);
    *start = (struct unit_start){.offset = offset};
    return start;
}

void unit_section_note_start(struct unit_section *home, uint64_t offset)
{
    pthread_mutex_lock(&home->file->dwarf->lock);
    place_start(home, offset);
    pthread_mutex_unlock(&home->file->dwarf->lock);
}

static struct unit_start start_at_or_before(struct unit_section *home, uint64_t offset)
{
    pthread_mutex_lock(&home->file->dwarf->lock);
    const size_t below = array_count_up_to(&home->starts, offset);
    const struct unit_start start = below ? home->starts.items[below - 1] : (struct unit_start){0};
    pthread_mutex_unlock(&home->file->dwarf->lock);
    return start;
}

uint64_t unit_section_next_start(struct unit_section *home, uint64_t offset)
{
    pthread_mutex_lock(&home->file->dwarf->lock);
    const size_t below = array_count_up_to(&home->starts, offset);
    const uint64_t next =
        below < home->starts.count ? home->starts.items[below].offset : home->section->size;
    pthread_mutex_unlock(&home->file->dwarf->lock);
    return next;
}

/* Another thread may have opened the same unit meanwhile. */
static struct unit *publish(const struct unit *opened)
{
    struct dwarf *dwarf = opened->file->dwarf;
    pthread_mutex_lock(&dwarf->lock);
    struct unit_start *start = place_start(opened->home, opened->offset);
    if (!start->unit) {
        start->unit = memcpy(reallocate(NULL, 1, sizeof *opened), opened, sizeof *opened);
        start->unit->skeleton = start->unit;
        array_push(&dwarf->units, start->unit);
    }
    struct unit *unit = start->unit;
    pthread_mutex_unlock(&dwarf->lock);
    return unit;
}

struct unit *unit_in_package(struct unit_section *home, struct contributions contributions,
                             uint64_t id)
{
    if (!home->section)
        return NULL;
    const struct unit_start known = start_at_or_before(home, contributions.info);
    if (known.unit && known.offset == contributions.info)
        return !id || known.unit->id == id ? known.unit : NULL;
    struct unit unit = {home->file, home, contributions.info, .contributions = contributions};
    unit.skeleton = &unit;
    uint64_t abbrev_offset;
    const struct span start = section_bytes(home->section, unit.offset, UNIT_START_SIZE);
    if (!read_header(&unit, start, &abbrev_offset) || unit.end > home->section->size ||
        (id && unit.id && unit.id != id))
        return NULL;
    unit.abbreviations = abbreviations_for(&unit, contributions.abbrev + abbrev_offset);
    return unit.abbreviations && read_root(&unit) && (!id || unit.id == id) ? publish(&unit) : NULL;
}

struct unit *unit_at(struct unit_section *home, uint64_t offset)
{
    return unit_in_package(home, (struct contributions){.info = offset}, 0);
}

void unit_peek_ranges(struct dwarf_file *file, struct span start, range_array *out)
{
    /* Without a section, nothing more is read, and no damage is reported. */
    struct unit_section nowhere = {.file = file};
    struct unit unit = {file, &nowhere, .skeleton = &unit};
    uint64_t abbrev_offset;
    if (!read_header(&unit, start, &abbrev_offset))
        return;
    unit.end = unit.loaded_size;
    unit.abbreviations = abbreviations_for(&unit, abbrev_offset);
    struct die root;
    if (unit.abbreviations && read_root(&unit) && die_read_root(&unit, &root))
        die_ranges(&root, out);
    ranges_normalize(out);
}

/* A quick filter for unit_from, which tries every byte offset after damage. */
static bool may_have_version(struct cursor in)
{
    uint8_t offset_size;
    cursor_initial_length(&in, &offset_size);
    const uint16_t version = cursor_u16(&in);
    return version >= 2 && version <= 5;
}

struct unit *unit_from(struct unit_section *home, uint64_t offset)
{
    struct unit *unit = unit_at(home, offset);
    if (unit || !home->section || offset >= home->section->size)
        return unit;
    section_damage(home->section, offset, "bad unit header", "went on at the next sound unit");
    for (struct cursor in; !unit && (in = section_cursor(home->section, ++offset, 16)).at;)
        if (may_have_version(in))
            unit = unit_at(home, offset);
    return unit;
}

struct unit *unit_containing(struct unit_section *home, uint64_t offset)
{
    if (!home->section || offset >= home->section->size)
        return NULL;
    /* A walk from the first unit would inflate all that restart points and entries let us skip. */
    if (home->section->inflater && home == &home->file->dwarf->main.info)
        dwarf_note_unit_starts(home->file->dwarf);
    struct unit_start start = start_at_or_before(home, offset);
    if (offset - start.offset > MAX(LONG_WALK, home->section->size / 4 * 3) &&
        home->section->inflater)
        inflater_expect_unit_walk(home->section->inflater, NULL);
    struct unit *unit = start.unit ?: unit_at(home, start.offset);
    /* A start that was only hinted at may be wrong. */
    while (!unit && start.offset) {
        start = start_at_or_before(home, start.offset - 1);
        unit = unit_at(home, start.offset);
    }
    unit = unit ?: unit_from(home, 0);
    while (unit && unit->end <= offset)
        unit = unit_from(home, unit->end);
    return unit && unit->offset <= offset ? unit : NULL;
}

static struct unit *seek_signature(struct unit_section *home, uint64_t signature)
{
    struct map *signatures = &home->file->signatures;
    if (home->signatures_listed || map_get(signatures, signature).pointer)
        return map_get(signatures, signature).pointer;
    home->signatures_listed = true;
    for (struct unit *unit = unit_from(home, 0); unit; unit = unit_from(home, unit->end))
        if (unit->type_offset)
            map_put_pointer(signatures, unit->id, unit);
    return map_get(signatures, signature).pointer;
}

struct unit *unit_with_signature(struct dwarf_file *file, uint64_t signature)
{
    pthread_mutex_lock(&file->dwarf->search_lock);
    /* DWARF 4 keeps type units in .debug_types and DWARF 5 in .debug_info. A program may have both.
     */
    struct unit *unit = file == file->dwarf->package ? package_type_unit(file, signature)
        : seek_signature(&file->types, signature) ?: seek_signature(&file->info, signature);
    pthread_mutex_unlock(&file->dwarf->search_lock);
    return unit;
}
