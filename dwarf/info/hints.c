/* The tables from addresses to units that compilers and linkers write. */
#include "dwarf/info/claims.h"

/* One comparison, because a table's order makes each of two unpredictable. */
static bool overlaps(struct range wanted, uint64_t start, uint64_t end)
{
    return MAX(start, wanted.start) < MIN(end, wanted.end);
}

static bool add_claim(const struct dwarf *dwarf, uint64_t start, uint64_t end, uint64_t unit_offset,
                      claim_array *out)
{
    const bool is_live = start < end && dwarf_is_live(dwarf, start);
    if (is_live)
        array_push(out, (struct claim){{start, end}, .unit_offset = unit_offset});
    return is_live;
}

__attribute__((always_inline)) static inline void read_set(const struct dwarf *dwarf,
                                                           struct cursor in, uint64_t size,
                                                           uint64_t unit_offset,
                                                           struct range wanted, claim_array *out)
{
    /* A discarded empty function looks like the end of the set, so read on past it. */
    for (bool has_claim = false; cursor_left(&in) >= 2 * size;) {
        const uint64_t start = cursor_uint(&in, size), end = start + cursor_uint(&in, size);
        if (!has_claim || overlaps(wanted, start, end))
            has_claim |= add_claim(dwarf, start, end, unit_offset, out);
    }
}

bool read_gdb_index(struct dwarf *dwarf, struct range wanted, claim_array *out)
{
    enum { VERSION, UNITS, TYPE_UNITS, ADDRESSES, SYMBOLS, FIELD_COUNT };
    struct section *section = elf_section(dwarf->main.elf, ".gdb_index");
    uint32_t header[FIELD_COUNT];
    struct cursor in = section_cursor(section, 0, sizeof header);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        header[i] = cursor_u32(&in);
    if (header[VERSION] < 7 || header[VERSION] > 9)
        return false;
    const struct span units =
        section_bytes(section, header[UNITS], header[TYPE_UNITS] - header[UNITS]);
    AUTO_FREE bool *has_claim = allocate_zeroed(units.size / 16, sizeof *has_claim);
    in = section_cursor(section, header[ADDRESSES], header[SYMBOLS] - header[ADDRESSES]);
    while (cursor_left(&in)) {
        const uint64_t start = cursor_u64(&in), end = cursor_u64(&in), number = cursor_u32(&in);
        if (in.failed || number >= units.size / 16)
            continue;
        if (!has_claim[number] || overlaps(wanted, start, end))
            has_claim[number] |=
                add_claim(dwarf, start, end, span_element(units, number * 2, 8), out);
    }
    return out->count;
}

bool read_aranges(struct dwarf *dwarf, struct range wanted, claim_array *out)
{
    struct section *section = elf_section(dwarf->main.elf, ".debug_aranges");
    struct cursor sets = cursor_over(section_all(section));
    while (cursor_left(&sets)) {
        const uint8_t *set_start = sets.at;
        uint8_t offset_size;
        const uint64_t length = cursor_initial_length(&sets, &offset_size);
        struct cursor in = cursor_over(cursor_bytes(&sets, length));
        cursor_skip(&in, 2);
        const uint64_t unit_offset = cursor_uint(&in, offset_size), size = cursor_u8(&in);
        if (cursor_u8(&in) || (size != 4 && size != 8))
            continue;
        cursor_skip(&in, -(uint64_t)(in.at - set_start) % (2 * size));
        if (size == 8)
            read_set(dwarf, in, 8, unit_offset, wanted, out);
        else
            read_set(dwarf, in, 4, unit_offset, wanted, out);
    }
    return out->count;
}
