/* Hints that the units themselves give. */
#include "core/base/brackets.h"
#include "index/names/hints.h"

bool unit_is_made_by_lto(struct unit *unit)
{
    struct die root;
    return die_read_root(unit, &root) &&
           strcmp(die_string(&root, AT_NAME) ?: "", "<artificial>") == 0;
}

void units_with_common_types(struct dwarf *dwarf, u64_array *out)
{
    enum { MOST_BYTES = 2 << 20, LARGEST_SHARE = 8 };
    uint64_t left = MIN(dwarf->main.info.section->size / LARGEST_SHARE, MOST_BYTES);
    for (struct unit *unit = unit_from(&dwarf->main.info, 0); unit && !dwarf_is_cancelled(dwarf);
         unit = unit_from(unit->home, unit->end)) {
        if (!unit_has_own_names(unit) || unit_is_made_by_lto(unit))
            continue;
        if (unit->end - unit->offset > left)
            return;
        left -= unit->end - unit->offset;
        array_push(out, unit->offset);
    }
}

/* Anything may come before it, since strings share their ends. */
static bool holds_identifier(struct span bytes, struct span identifier)
{
    for (const uint8_t *hit;
         bytes.size && (hit = memmem(bytes.data, bytes.size, identifier.data, identifier.size));) {
        const size_t end = (size_t)(hit - bytes.data) + identifier.size;
        if (end == bytes.size || !is_name_character((char)bytes.data[end]))
            return true;
        /* Any occurrence that overlaps this one ends where the run of name characters does. */
        const size_t run = name_identifier(span_slice(bytes, end, UINT64_MAX)).size;
        bytes = span_slice(bytes, end + run - identifier.size, UINT64_MAX);
    }
    return false;
}

/* In steps, so that it can be cancelled. */
static bool section_holds(const struct dwarf *dwarf, struct section *section,
                          struct span identifier)
{
    enum { STEP = 1 << 20 };
    for (uint64_t at = 0; section && at < section->size && !dwarf_is_cancelled(dwarf); at += STEP) {
        const struct span bytes = section_bytes(section, at, STEP + identifier.size);
        if (!bytes.size || holds_identifier(bytes, identifier))
            return true;
    }
    return false;
}

bool dwarf_may_have_name(struct dwarf *dwarf, struct span identifier)
{
    /* A short name may stand in its DIE. */
    struct section *const sections[] = {dwarf->main.str, dwarf->alt.str, dwarf->main.line_str,
                                        dwarf->main.info.section, dwarf->alt.info.section};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!identifier.size || section_holds(dwarf, sections[i], identifier))
            return true;
    for (struct unit *unit = unit_from(&dwarf->main.info, 0); unit && !dwarf_is_cancelled(dwarf);
         unit = unit_from(unit->home, unit->end))
        if (unit_contents(unit) != unit)
            return true;
    return false;
}
