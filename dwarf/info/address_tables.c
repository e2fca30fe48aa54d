/* The tables that map addresses to CUs: .debug_aranges (DWARF 5, section 6.1.2) and .gdb_index
 * (gdb's manual, "Index Section Format"). */
#include "dwarf/info/unit_ranges.h"

/* The first test is one comparison: the table is unsorted, so two would each be an unpredictable
 * branch. */
static inline bool overlaps(const range_array *wanted, uint64_t start, uint64_t end)
{
    if (!wanted->count || MAX(start, wanted->items[0].start) >= MIN(end, array_last(wanted)->end))
        return false;
    return start < wanted->items[array_count_up_to(wanted, end - 1) - 1].end;
}

static bool add_unit_range(const struct dwarf *dwarf, uint64_t start, uint64_t end,
                           uint64_t unit_offset, unit_range_array *out)
{
    const bool is_live = start < end && dwarf_is_live(dwarf, start);
    if (is_live)
        array_push(out, (struct unit_range){{start, end}, .unit_offset = unit_offset});
    return is_live;
}

__attribute__((always_inline)) static inline void
read_set(const struct dwarf *dwarf, struct cursor in, uint64_t size, uint64_t unit_offset,
         const range_array *wanted, unit_range_array *out)
{
    /* A discarded empty function looks like the end of the set, so read on past it. */
    for (bool has_range = false; cursor_left(&in) >= 2 * size;) {
        const uint64_t start = cursor_uint(&in, size), end = start + cursor_uint(&in, size);
        if (!has_range || overlaps(wanted, start, end))
            has_range |= add_unit_range(dwarf, start, end, unit_offset, out);
    }
}

bool read_gdb_index(struct dwarf *dwarf, const range_array *wanted, unit_range_array *out)
{
    enum { VERSION, UNITS, TYPE_UNITS, ADDRESSES, SYMBOLS, FIELD_COUNT };
    /* An entry of the CU list is two 64-bit words: the CU's offset and its length. */
    enum { CU_ENTRY_WORDS = 2, CU_ENTRY_SIZE = CU_ENTRY_WORDS * 8 };
    struct section *section = elf_section(dwarf->main.elf, ".gdb_index");
    uint32_t header[FIELD_COUNT];
    struct cursor in = section_cursor(section, 0, sizeof header);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        header[i] = cursor_u32(&in);
    if (header[VERSION] < 7 || header[VERSION] > 9)
        return false;
    const struct span units =
        section_bytes(section, header[UNITS], header[TYPE_UNITS] - header[UNITS]);
    AUTO_FREE bool *has_range = allocate_zeroed(units.size / CU_ENTRY_SIZE, sizeof *has_range);
    in = section_cursor(section, header[ADDRESSES], header[SYMBOLS] - header[ADDRESSES]);
    while (cursor_left(&in)) {
        const uint64_t start = cursor_u64(&in), end = cursor_u64(&in), number = cursor_u32(&in);
        if (in.failed || number >= units.size / CU_ENTRY_SIZE)
            continue;
        if (!has_range[number] || overlaps(wanted, start, end))
            has_range[number] |= add_unit_range(
                dwarf, start, end, span_element(units, number * CU_ENTRY_WORDS, 8), out);
    }
    return out->count;
}

bool read_aranges(struct dwarf *dwarf, const range_array *wanted, unit_range_array *out)
{
    struct section *section = elf_section(dwarf->main.elf, ".debug_aranges");
    struct cursor sets = cursor_over(section_all(section));
    while (cursor_left(&sets)) {
        const uint8_t *set_start = sets.at;
        uint8_t offset_size;
        const uint64_t length = cursor_initial_length(&sets, &offset_size);
        struct cursor in = cursor_over(cursor_bytes(&sets, length));
        cursor_skip(&in, 2); /* version */
        const uint64_t unit_offset = cursor_uint(&in, offset_size), size = cursor_u8(&in);
        const uint8_t segment_selector_size = cursor_u8(&in);
        if (segment_selector_size || (size != 4 && size != 8))
            continue;
        /* The first tuple is padded to a multiple of the size of a tuple. */
        cursor_skip(&in, -(uint64_t)(in.at - set_start) % (2 * size));
        /* A constant size lets the compiler specialise the loop. */
        if (size == 8)
            read_set(dwarf, in, 8, unit_offset, wanted, out);
        else
            read_set(dwarf, in, 4, unit_offset, wanted, out);
    }
    return out->count;
}
