/* Finds the compilation units (CUs) whose code covers an address.
 *
 * The address table (.gdb_index or .debug_aranges) is only a hint: a hit is checked against the
 * CU's own ranges, and after a miss every CU is searched. */
#pragma once

#include "dwarf/info/dwarf.h"

#define ALL_ADDRESSES ((struct range){0, UINT64_MAX})

/* Each adds the table's live ranges that overlap `wanted`, which is sorted, and at least one range
 * of every CU, so that all CU offsets become known. False if the table is absent or unusable. */
bool read_gdb_index(struct dwarf *dwarf, const range_array *wanted, unit_range_array *out);
bool read_aranges(struct dwarf *dwarf, const range_array *wanted, unit_range_array *out);

/* Makes the offsets of the CUs that the table names known to unit_containing. */
void dwarf_note_unit_starts(struct dwarf *dwarf);
/* Says which addresses, in order, will be looked up, so that the table is read once for all. */
void dwarf_expect_look_ups(struct dwarf *dwarf, const u64_array *addresses);
/* Replaces `out` with the offsets of the units that the hints name, unchecked, lowest first. */
void dwarf_hinted_offsets(struct dwarf *dwarf, uint64_t address, u64_array *out);

/* The last is of all units too, but finds none once it is cancelled. */
enum unit_search { SEARCH_HINTED_UNITS, SEARCH_ALL_UNITS, SEARCH_UNTIL_CANCELLED };

/* Replaces `out` with the first `most` units that have the address. */
void dwarf_units_at(struct dwarf *dwarf, uint64_t address, enum unit_search search, size_t most,
                    unit_array *out);
/* The first of them, which is the one that answers for the address; or NULL. */
struct unit *dwarf_unit_at(struct dwarf *dwarf, uint64_t address, enum unit_search search);
/* The CU's own address ranges: sorted, and joined where they touch. */
const range_array *unit_ranges(struct unit *unit);
/* The same of a unit at an unknown offset, from its first bytes. None if they are not a unit's. */
void unit_peek_ranges(struct dwarf_file *file, struct span start, range_array *out);
