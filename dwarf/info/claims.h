/* Which units have the code at an address.
 *
 * The linker's table (.gdb_index or .debug_aranges) is a hint: a hit is checked against the unit's
 * own ranges, and a miss makes us ask every unit. */
#pragma once

#include "dwarf/info/dwarf.h"

#define ALL_ADDRESSES ((struct range){0, UINT64_MAX})

/* Each adds what a table says of the live code in `wanted`, and at least one claim of every unit.
 * False if the table is absent or unusable. */
bool read_gdb_index(struct dwarf *dwarf, struct range wanted, claim_array *out);
bool read_aranges(struct dwarf *dwarf, struct range wanted, claim_array *out);

void dwarf_expect_look_ups(struct dwarf *dwarf, size_t count);
/* Replaces `out` with the offsets of the units that the hints name, unchecked, lowest first. */
void dwarf_hinted_offsets(struct dwarf *dwarf, uint64_t address, u64_array *out);

enum claim_search { SEARCH_HINTED_UNITS, SEARCH_ALL_UNITS };

/* Replaces `out` with the first `most` units that have the address. */
void dwarf_units_at(struct dwarf *dwarf, uint64_t address, enum claim_search search, size_t most,
                    unit_array *out);
/* The first of them, which is the one that answers for the address; or NULL. */
struct unit *dwarf_unit_at(struct dwarf *dwarf, uint64_t address, enum claim_search search);
/* Sorted, and joined where they touch. */
const range_array *unit_ranges(struct unit *unit);
