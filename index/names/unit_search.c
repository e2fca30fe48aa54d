/* Hints that the units themselves give. */
#include <ctype.h>

#include "core/base/brackets.h"
#include "core/elf/demangle.h"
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

static bool dwarf_may_have_name(struct dwarf *dwarf, struct span identifier)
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

/* The pool has linkage names. A mangled one gives the identifier's length first. */
static bool holds_linkage_name(struct span bytes, struct span identifier)
{
    char length[24];
    const size_t digits = (size_t)snprintf(length, sizeof length, "%zu", identifier.size);
    for (size_t at = 0; at < bytes.size; at++) {
        const uint8_t *hit =
            memmem(bytes.data + at, bytes.size - at, identifier.data, identifier.size);
        if (!hit)
            break;
        at = (size_t)(hit - bytes.data);
        const size_t end = at + identifier.size;
        if (end == bytes.size || !isalpha(bytes.data[end]) || at < digits ||
            memcmp(hit - digits, length, digits) == 0)
            return true;
    }
    return false;
}

static bool pool_holds(struct index *index, struct span identifier)
{
    return holds_linkage_name(cache_file_bytes(&index->cache, PART_POOL, 0, UINT64_MAX),
                              identifier);
}

bool index_may_have_name(struct index *plain, struct index *detailed, const char *name)
{
    const struct span identifier = name_identifier(name_last_part(name));
    const bool has_all_names =
        plain->cache.is_complete && detailed->cache.is_complete && names_have_table(detailed);
    if (!has_all_names || !identifier.size || is_mangled_cxx(name) ||
        span_equal(identifier, span_of_string("operator")))
        return index_dwarf(plain) && dwarf_may_have_name(plain->dwarf, identifier);
    /* Only the table has the variables that were optimized out, and only the plain index has the
     * functions that were always inlined. */
    name_entry_array entries = {0};
    names_in_table(detailed, name_key(name), &entries);
    const bool is_in_table = entries.count;
    array_deinit(&entries);
    return is_in_table || pool_holds(plain, identifier) || pool_holds(detailed, identifier);
}
