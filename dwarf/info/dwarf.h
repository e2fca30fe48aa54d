/* A binary's DWARF: the files that hold it, and their units. A unit is a compilation unit (CU),
 * a partial unit or a type unit (DWARF 5, section 3.1).
 *
 * Nothing is read until it is asked for, and a damaged unit does not affect the others. A unit does
 * not change once it is open, so any thread may read any unit. */
#pragma once

#include <dwarf.h>

#include "core/locate/binary.h"

struct unit_start {
    uint64_t offset;
    struct unit *unit; /* NULL until it is opened */
};

/* A section that holds units. */
struct unit_section {
    struct dwarf_file *file;
    struct section *section;
    uint64_t key_base;               /* makes its offsets unique among the binary's sections */
    ARRAY(struct unit_start) starts; /* those known so far, in order */
    bool signatures_listed;
};

struct dwarf_file {
    struct dwarf *dwarf;
    struct elf_file *elf;
    bool is_split;
    struct unit_section info, types;
    struct section *abbrev, *str, *str_offsets, *line, *line_str, *addr;
    struct section *ranges, *rnglists, *loc, *loclists, *macro, *macinfo;
    struct map abbreviations;
    struct map signatures;
};

/* Addresses that a CU is said to cover. */
struct unit_range {
    struct range range;
    uint64_t unit_offset;
    uint64_t reach; /* the furthest end of this and all earlier ranges */
};
typedef ARRAY(struct unit_range) unit_range_array;

/* A search for a .dwo file, and which of the split files it opened. */
struct dwo_search {
    const char *built_in, *name;
    size_t first_file, file_count;
};

struct dwarf {
    struct binary *binary;
    range_array code;            /* the binary's executable addresses */
    struct range largest_code;   /* the largest of those ranges */
    struct dwarf_file main, alt; /* `alt` is the supplementary file that dwz makes */

    pthread_mutex_t lock; /* for the tables of open units and abbreviations */
    ARRAY(struct unit *) units;

    pthread_mutex_t search_lock; /* for what is listed or opened on first use; recursive */
    bool hints_are_gdb_index, units_scanned, package_sought, misses_split_unit;
    unit_range_array hinted, scanned; /* from the address table, and from the CUs themselves */
    range_array hinted_for;           /* the addresses for which `hinted` is complete */
    uint32_t hint_readings;
    struct dwarf_file *package; /* the .dwp file */
    ARRAY(struct dwarf_file *) split_files;
    ARRAY(struct dwo_search) dwo_searches;
};

/* Where a split unit's parts start in the sections of a package. */
struct contributions {
    uint64_t info, abbrev, str_offsets, loclists, rnglists;
};

struct unit {
    struct dwarf_file *file;
    struct unit_section *home;
    uint64_t offset, root_offset, end;
    uint8_t version, type, address_size, offset_size;
    uint8_t str_offset_size, loclist_offset_size, rnglist_offset_size; /* in those tables */
    uint64_t id;          /* a type unit's type_signature, or a split or skeleton unit's dwo_id */
    uint64_t type_offset; /* of a type unit's type */
    const struct abbreviations *abbreviations;
    const uint8_t *bytes; /* from `offset` on */
    _Atomic uint64_t loaded_size;

    uint16_t language;
    bool has_lines;
    uint64_t line_offset, base_address;
    uint64_t str_offsets_base, addr_base, ranges_base, loclists_base;
    struct contributions contributions;
    struct unit *skeleton; /* the unit itself, unless it is a split one */

    bool split_sought; /* under the search lock */
    struct unit *split;
    bool ranges_read; /* under the lock */
    range_array ranges;
};
typedef ARRAY(struct unit *) unit_array;

/* NULL if the binary has no DWARF. */
struct dwarf *dwarf_create(struct binary *binary);
void dwarf_destroy(struct dwarf *dwarf);
void dwarf_file_init(struct dwarf_file *file, struct dwarf *dwarf, struct elf_file *elf);
static inline bool dwarf_is_cancelled(const struct dwarf *dwarf)
{
    return diag_is_cancelled(dwarf->main.elf->diag);
}
/* Whether an address is in the binary's code. Linkers give discarded functions one that is not. */
bool dwarf_is_live(const struct dwarf *dwarf, uint64_t address);

/* The unit that starts at an offset, or NULL if no sound one does. */
struct unit *unit_at(struct unit_section *home, uint64_t offset);
/* The same, if it has that id; 0 stands for any. */
struct unit *unit_in_package(struct unit_section *home, struct contributions contributions,
                             uint64_t id);
/* The first sound unit at or after an offset. Damage on the way is reported. */
struct unit *unit_from(struct unit_section *home, uint64_t offset);
struct unit *unit_containing(struct unit_section *home, uint64_t offset);
struct unit *unit_with_signature(struct dwarf_file *file, uint64_t signature);
/* Notes where a unit is said to start, to shorten unit_containing's walk. */
void unit_section_note_start(struct unit_section *home, uint64_t offset);
/* The next known start after an offset, or the end of the section. */
uint64_t unit_section_next_start(struct unit_section *home, uint64_t offset);
struct span unit_load(struct unit *unit);
void unit_damage(const struct unit *unit, uint64_t offset, const char *problem, const char *action);

/* The unit that has the DIEs: a skeleton's split unit if that can be found, else itself. */
struct unit *unit_contents(struct unit *unit);
/* Whether a split unit that was wanted is missing or damaged. */
bool dwarf_lacks_split_units(const struct dwarf *dwarf);
struct unit *package_type_unit(struct dwarf_file *package, uint64_t signature);
