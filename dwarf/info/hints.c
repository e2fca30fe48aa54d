/* The tables from addresses to units that compilers and linkers write. */
#include "dwarf/info/claims.h"

static void add_claim(const struct dwarf *dwarf, uint64_t start, uint64_t end, uint64_t unit_offset,
                      claim_array *out)
{
    if (start < end && dwarf_is_live(dwarf, start))
        array_push(out, (struct claim){{start, end}, .unit_offset = unit_offset});
}

bool read_gdb_index(struct dwarf *dwarf, claim_array *out)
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
    in = section_cursor(section, header[ADDRESSES], header[SYMBOLS] - header[ADDRESSES]);
    while (cursor_left(&in)) {
        const uint64_t start = cursor_u64(&in), end = cursor_u64(&in), number = cursor_u32(&in);
        if (!in.failed && number < units.size / 16)
            add_claim(dwarf, start, end, span_element(units, number * 2, 8), out);
    }
    return out->count;
}

bool read_aranges(struct dwarf *dwarf, claim_array *out)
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
        /* A discarded empty function looks like the end of the set, so read on past it. */
        while (cursor_left(&in)) {
            const uint64_t start = cursor_uint(&in, size);
            add_claim(dwarf, start, start + cursor_uint(&in, size), unit_offset, out);
        }
    }
    return out->count;
}
