#include "dwarf/info/lists.h"

#include "core/base/leb.h"

struct list {
    const struct unit *unit;
    struct section *section;
    uint64_t offset;
    /* Where the entries go. Exactly one of the two is set. */
    range_array *ranges;
    list_entry_array *locations;

    struct cursor in;
    uint64_t base;
    bool base_is_dead;
};

static inline __attribute__((always_inline)) void add(struct list *list, uint64_t start,
                                                      uint64_t end, bool is_live)
{
    struct list_entry entry = {.range = {start, end}};
    if (list->locations)
        entry.expression = cursor_bytes(
            &list->in, list->unit->version >= 5 ? cursor_uleb(&list->in) : cursor_u16(&list->in));
    if (list->in.failed || !is_live || end < start ||
        !dwarf_is_live(list->unit->file->dwarf, start))
        return;
    if (list->locations)
        array_push(list->locations, entry);
    else if (start < end)
        array_push(list->ranges, entry.range);
}

/* A base address entry outside the code belongs to a discarded function. The CU's own base is not
 * checked, since it may be 0 to make offsets absolute. */
static void set_base(struct list *list, uint64_t base)
{
    list->base = base;
    list->base_is_dead = !dwarf_is_live(list->unit->file->dwarf, base);
}

static uint64_t read_address(struct list *list)
{
    return cursor_uint(&list->in, list->unit->address_size);
}

static uint64_t read_indexed(struct list *list)
{
    uint64_t address = 0;
    unit_indexed_address(list->unit, cursor_uleb(&list->in), &address);
    return address;
}

/* An entry of .debug_ranges or .debug_loc, before DWARF 5. False at the end of the list. */
static bool read_old_entry(struct list *list)
{
    const uint64_t start = read_address(list), end = read_address(list);
    if (start == truncate_to(UINT64_MAX, list->unit->address_size)) {
        set_base(list, end);
        if (end == 0) /* in this format, also the way back to absolute addresses */
            list->base_is_dead = false;
    } else if (start || end) {
        add(list, list->base + start, list->base + end, !list->base_is_dead);
    }
    return start || end;
}

static bool read_entry(struct list *list)
{
    struct cursor *in = &list->in;
    uint8_t kind = cursor_u8(in);
    /* The DW_RLE_ codes are the DW_LLE_ codes without DW_LLE_default_location. */
    if (list->ranges && kind >= DW_LLE_default_location)
        kind++;
    uint64_t start;
    switch (kind) {
    case DW_LLE_end_of_list:
        return false;
    case DW_LLE_base_addressx:
    case DW_LLE_base_address:
        set_base(list, kind == DW_LLE_base_address ? read_address(list) : read_indexed(list));
        break;
    case DW_LLE_startx_endx:
        start = read_indexed(list);
        add(list, start, read_indexed(list), true);
        break;
    case DW_LLE_startx_length:
        start = read_indexed(list);
        add(list, start, start + (list->unit->version >= 5 ? cursor_uleb(in) : cursor_u32(in)),
            true);
        break;
    case DW_LLE_offset_pair:
        start = list->base + cursor_uneven_uleb(in);
        add(list, start, list->base + cursor_uneven_uleb(in), !list->base_is_dead);
        break;
    case DW_LLE_default_location:
        add(list, 0, 0, false);
        break;
    case DW_LLE_start_end:
    case DW_LLE_start_length:
        start = read_address(list);
        add(list, start, kind == DW_LLE_start_end ? read_address(list) : start + cursor_uleb(in),
            true);
        break;
    case DW_LLE_GNU_view_pair:
        cursor_uleb(in);
        cursor_uleb(in);
        break;
    default:
        cursor_fail(in);
    }
    return true;
}

static void clear_entries(struct list *list)
{
    if (list->ranges)
        list->ranges->count = 0;
    else
        list->locations->count = 0;
}

/* A list does not state its length. To inflate little of a compressed section, read a small part,
 * and try again with more if the list does not end in it. */
static bool read_list(struct list *list)
{
    const bool is_old = list->unit->version < 5 && !(list->locations && list->unit->file->is_split);
    for (uint64_t size = 1024;; size *= 8) {
        const struct span bytes = section_bytes(list->section, list->offset, size);
        list->in = cursor_over(bytes);
        list->base = list->unit->base_address;
        list->base_is_dead = false;
        clear_entries(list);
        while ((is_old ? read_old_entry(list) : read_entry(list)) && !list->in.failed)
            continue;
        if (!list->in.failed)
            return true;
        if (bytes.size < size || size > 256 << 20)
            break;
    }
    clear_entries(list);
    section_damage(list->section, list->offset, "a list is malformed", "took it as empty");
    return false;
}

static uint64_t indexed_offset(const struct list *list, uint64_t base, uint64_t index)
{
    const uint8_t size =
        list->ranges ? list->unit->rnglist_offset_size : list->unit->loclist_offset_size;
    struct cursor in = section_cursor(list->section, base + index * size, size);
    const uint64_t offset = cursor_uint(&in, size);
    return in.failed ? UINT64_MAX : base + offset;
}

bool die_ranges(const struct die *die, range_array *out)
{
    const struct unit *unit = die->unit;
    struct list list = {unit, .ranges = out};
    uint64_t low, high;
    out->count = 0;
    if (die_has(die, AT_RANGES)) {
        const struct attribute value = die->at[AT_RANGES];
        list.section = unit->version >= 5 ? unit->file->rnglists : unit->skeleton->file->ranges;
        list.offset = die_number(die, AT_RANGES);
        if (value.form == DW_FORM_rnglistx)
            list.offset = indexed_offset(&list, unit->ranges_base, value.number);
        else if (unit->file->is_split)
            list.offset +=
                unit->version >= 5 ? unit->contributions.rnglists : unit->skeleton->ranges_base;
        return read_list(&list);
    }
    if (die_address(die, AT_LOW_PC, &low)) {
        if (!die_address(die, AT_HIGH_PC, &high))
            high = low + die_number(die, AT_HIGH_PC);
        add(&list, low, high, true);
    }
    return true;
}

bool die_location_list(const struct die *die, enum slot slot, list_entry_array *out)
{
    const struct unit *unit = die->unit;
    const uint16_t form = die_has(die, slot) ? die->at[slot].form : 0;
    struct list list = {unit, unit->version >= 5 ? unit->file->loclists : unit->file->loc,
                        .locations = out};
    if (form == DW_FORM_loclistx)
        list.offset = indexed_offset(&list, unit->loclists_base, die->at[slot].number);
    else if (form == DW_FORM_sec_offset || form == DW_FORM_data4 || form == DW_FORM_data8)
        list.offset = unit->contributions.loclists + die->at[slot].number;
    else
        return false;
    read_list(&list);
    return true;
}

bool die_inner_scope(const struct die *outer, uint64_t address, struct die *out)
{
    range_array ranges = {0};
    struct die child;
    bool is_found = false;
    die_each_child (&child, outer) {
        if (child.tag != DW_TAG_lexical_block && child.tag != DW_TAG_inlined_subroutine)
            continue;
        die_ranges(&child, &ranges);
        array_each (range, &ranges)
            is_found |= range_holds(*range, address);
        if (is_found) {
            *out = child;
            break;
        }
    }
    array_deinit(&ranges);
    return is_found;
}
