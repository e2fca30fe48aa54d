/* Range lists and location lists (DWARF 5, sections 2.17.3 and 2.6.2), and their older forms.
 * Entries for discarded code are left out. */
#pragma once

#include "dwarf/info/die.h"

struct list_entry {
    struct range range; /* may be empty */
    struct span expression;
};
typedef ARRAY(struct list_entry) list_entry_array;

/* Replaces `out` with the live, non-empty ranges of a DIE, in the producer's order. False if
 * its list cannot be read. */
bool die_ranges(const struct die *die, range_array *out);
/* The block or the inlined call, directly in `outer`, that has an address. `out` may be `outer`. */
bool die_inner_scope(const struct die *outer, uint64_t address, struct die *out);
/* Replaces `out` with the list that an attribute names. False if it names none. */
bool die_location_list(const struct die *die, enum slot slot, list_entry_array *out);
