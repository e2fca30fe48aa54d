#include "dwarf/info/unit_ranges.h"

#include "core/elf/inflater.h"
#include "dwarf/info/functions.h"
#include "dwarf/info/lists.h"
#include "dwarf/info/unit_walk.h"

/* Sorting the whole address table costs about as much as scanning it this many times, and a short
 * backtrace looks up fewer addresses than that. Beyond so many addresses, one scan costs as much.
 */
enum { READINGS_PER_SORT = 12, MOST_ADDRESSES_PER_READING = 1000 };

static void sort_unit_ranges(unit_range_array *listed)
{
    array_sort_by_key(listed);
    uint64_t reach = 0;
    array_each (unit_range, listed) {
        reach = MAX(reach, unit_range->range.end);
        unit_range->reach = reach;
    }
}

static void offsets_at(const unit_range_array *listed, uint64_t address, u64_array *out)
{
    out->count = 0;
    for (size_t left = array_count_up_to(listed, address);
         left && listed->items[left - 1].reach > address; left--)
        if (listed->items[left - 1].range.end > address)
            array_push(out, listed->items[left - 1].unit_offset);
    array_sort_by_key(out);
}

static void note_unit_starts(struct dwarf *dwarf)
{
    u64_array starts = {0};
    array_each (unit_range, &dwarf->hinted)
        if (!starts.count || *array_last(&starts) != unit_range->unit_offset)
            array_push(&starts, unit_range->unit_offset);
    array_sort_by_key(&starts);
    array_each (start, &starts)
        unit_section_note_start(&dwarf->main.info, *start);
    array_deinit(&starts);
}

/* Those that `hinted_for` asks for. */
static void read_hints(struct dwarf *dwarf)
{
    dwarf->hinted.count = 0;
    dwarf->hints_are_gdb_index = read_gdb_index(dwarf, &dwarf->hinted_for, &dwarf->hinted);
    if (!dwarf->hints_are_gdb_index)
        read_aranges(dwarf, &dwarf->hinted_for, &dwarf->hinted);
    if (!dwarf->hint_readings++)
        note_unit_starts(dwarf);
    sort_unit_ranges(&dwarf->hinted);
}

void dwarf_note_unit_starts(struct dwarf *dwarf)
{
    pthread_mutex_lock(&dwarf->search_lock);
    if (!dwarf->hint_readings)
        read_hints(dwarf);
    pthread_mutex_unlock(&dwarf->search_lock);
}

static bool has_hints_for(const struct dwarf *dwarf, const u64_array *addresses)
{
    array_each (address, addresses)
        if (!sorted_ranges_find(&dwarf->hinted_for, *address))
            return false;
    return true;
}

/* Every reading sorts a range of each unit, and a small table has few more. */
static bool is_worth_sorting(const struct dwarf *dwarf, size_t address_count)
{
    enum { SMALL_TABLE = 128 << 10 };
    const struct section *table = elf_section(dwarf->main.elf, ".gdb_index")
                                      ?: elf_section(dwarf->main.elf, ".debug_aranges");
    return address_count > MOST_ADDRESSES_PER_READING ||
           dwarf->hint_readings >= READINGS_PER_SORT || !table || table->size <= SMALL_TABLE;
}

void dwarf_expect_look_ups(struct dwarf *dwarf, const u64_array *addresses)
{
    pthread_mutex_lock(&dwarf->search_lock);
    if (!has_hints_for(dwarf, addresses)) {
        dwarf->hinted_for.count = 0;
        if (is_worth_sorting(dwarf, addresses->count))
            array_push(&dwarf->hinted_for, ALL_ADDRESSES);
        else
            array_each (address, addresses)
                array_push(&dwarf->hinted_for,
                           (struct range){*address, saturating_add(*address, 1)});
        read_hints(dwarf);
    }
    pthread_mutex_unlock(&dwarf->search_lock);
}

void dwarf_hinted_offsets(struct dwarf *dwarf, uint64_t address, u64_array *out)
{
    pthread_mutex_lock(&dwarf->search_lock);
    dwarf_expect_look_ups(dwarf, &(u64_array){&address, 1, 1});
    offsets_at(&dwarf->hinted, address, out);
    pthread_mutex_unlock(&dwarf->search_lock);
}

static void add_function_ranges(struct unit *unit, range_array *out)
{
    struct unit_functions functions = {.unit = unit};
    unit_functions_list_all(&functions);
    array_each (function, &functions.items)
        array_push(out, function->range);
    unit_functions_deinit(&functions);
}

/* The code of a partial unit belongs to the unit that imports it. */
static void add_imported_ranges(const struct die *root, range_array *out)
{
    enum { MOST_IMPORTS = 16 };
    struct die child, imported;
    size_t count = 0;
    die_each_child (&child, root)
        if (child.tag == DW_TAG_imported_unit && count++ < MOST_IMPORTS &&
            die_follow(&child, AT_IMPORT, &imported) && imported.tag == DW_TAG_partial_unit)
            add_function_ranges(imported.unit, out);
}

/* Old compilers, and DWARF that is written by hand, give a unit no ranges of its own. */
static void read_unit_ranges(struct unit *unit, range_array *out)
{
    struct die root;
    if (!die_read_root(unit, &root) || root.tag == DW_TAG_type_unit ||
        root.tag == DW_TAG_partial_unit)
        return;
    die_ranges(&root, out);
    const bool lacks_ranges =
        (unit->version < 4 || !die_has(&root, AT_PRODUCER) || die_has(&root, AT_LOW_PC)) &&
        !die_has(&root, AT_RANGES) && !die_has(&root, AT_HIGH_PC);
    if (lacks_ranges) {
        add_function_ranges(unit, out);
        add_imported_ranges(&root, out);
    }
    ranges_normalize(out);
}

const range_array *unit_ranges(struct unit *unit)
{
    pthread_mutex_t *lock = &unit->file->dwarf->lock;
    pthread_mutex_lock(lock);
    const bool is_read = unit->ranges_read;
    pthread_mutex_unlock(lock);
    if (is_read)
        return &unit->ranges;

    range_array ranges = {0};
    read_unit_ranges(unit, &ranges);
    pthread_mutex_lock(lock);
    if (unit->ranges_read)
        array_deinit(&ranges);
    else
        unit->ranges = ranges;
    unit->ranges_read = true;
    pthread_mutex_unlock(lock);
    return &unit->ranges;
}

static void add_checked(struct dwarf *dwarf, const u64_array *offsets, uint64_t address,
                        size_t most, unit_array *out)
{
    for (size_t i = 0; i < offsets->count && out->count < most; i++) {
        struct unit *unit = unit_at(&dwarf->main.info, offsets->items[i]);
        if (unit && sorted_ranges_find(unit_ranges(unit), address) &&
            (!out->count || *array_last(out) != unit))
            array_push(out, unit);
    }
}

/* A scan that is cancelled lists nothing, and the next starts again. */
static void scan_units(struct dwarf *dwarf, bool may_be_cancelled)
{
    struct unit_section *info = &dwarf->main.info;
    dwarf->units_scanned = true;
    units_expect_walk(info, may_be_cancelled ? dwarf->main.elf->diag->observer.cancel : NULL);
    for (struct unit *unit = unit_from(info, 0); unit; unit = unit_from(info, unit->end)) {
        if (may_be_cancelled && dwarf_is_cancelled(dwarf)) {
            dwarf->units_scanned = false;
            dwarf->scanned.count = 0;
            return;
        }
        array_each (range, unit_ranges(unit))
            array_push(&dwarf->scanned, (struct unit_range){*range, .unit_offset = unit->offset});
    }
    sort_unit_ranges(&dwarf->scanned);
}

static void report_wrong_hint(const struct dwarf *dwarf)
{
    const char *name = dwarf->hints_are_gdb_index ? ".gdb_index" : ".debug_aranges";
    section_damage(elf_section(dwarf->main.elf, name), 0, "the table leads to the wrong unit",
                   "searched all units");
}

static bool reach_unit(struct dwarf *dwarf, uint64_t offset)
{
    struct section *info = dwarf->main.info.section;
    section_expect(info, (struct range){offset, saturating_add(offset, 1)});
    return offset >= info->size || section_reach(info, offset);
}

void dwarf_units_at(struct dwarf *dwarf, uint64_t address, enum unit_search search, size_t most,
                    unit_array *out)
{
    u64_array offsets = {0};
    out->count = 0;
    dwarf_hinted_offsets(dwarf, address, &offsets);
    if (search == SEARCH_UNTIL_CANCELLED && offsets.count && !reach_unit(dwarf, offsets.items[0])) {
        array_deinit(&offsets);
        return;
    }
    add_checked(dwarf, &offsets, address, most, out);
    if (!out->count && search != SEARCH_HINTED_UNITS && dwarf_is_live(dwarf, address)) {
        pthread_mutex_lock(&dwarf->search_lock);
        if (!dwarf->units_scanned)
            scan_units(dwarf, search == SEARCH_UNTIL_CANCELLED);
        pthread_mutex_unlock(&dwarf->search_lock);
        const bool was_hinted = offsets.count;
        offsets_at(&dwarf->scanned, address, &offsets);
        add_checked(dwarf, &offsets, address, most, out);
        if (was_hinted && out->count)
            report_wrong_hint(dwarf);
    }
    array_deinit(&offsets);
}

struct unit *dwarf_unit_at(struct dwarf *dwarf, uint64_t address, enum unit_search search)
{
    unit_array units = {0};
    dwarf_units_at(dwarf, address, search, 1, &units);
    struct unit *unit = units.count ? units.items[0] : NULL;
    array_deinit(&units);
    return unit;
}
