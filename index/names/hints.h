/* Hints: units that probably have a name. They spare a search of the whole binary, and prove
 * nothing until the unit has been read. */
#pragma once

#include "index/names/names.h"

struct keyed_symbol {
    uint64_t key, number;
};
typedef ARRAY(struct keyed_symbol) keyed_symbol_array;

/* symbols.c. Adds the ELF symbols of variables and functions whose names may end in `last`. */
void symbols_ending_in(struct binary *binary, struct span last, keyed_symbol_array *out);
/* Adds the numbers of a few methods of the class with that key, whose name ends in `last`. Returns
 * whether the binary has its virtual table. */
bool symbols_of_class(struct binary *binary, uint64_t key, struct span last, u64_array *out);
/* Adds the offsets of the CUs that the symbol may come from. */
void units_of_symbol(struct dwarf *dwarf, uint64_t number, u64_array *out);
/* Adds those of a few functions whose mangled names mention a C++ type, which they may define. */
void units_that_use_type(struct dwarf *dwarf, const char *name, u64_array *out);

/* accelerators.c. Each adds the offsets of the CUs that the section lists for a name. .gdb_index
 * has qualified names, and .debug_names has their last parts. */
void units_in_gdb_index(struct span section, const char *name, u64_array *out);
void units_in_debug_names(struct span section, struct section *strings, struct span name,
                          u64_array *out);

/* units.c. Adds the offsets of the CUs whose names have been read. */
void units_already_read(const struct index *index, u64_array *out);

/* unit_search.c. gcc's link-time optimisation puts all code in such units, which define no types.
 */
bool unit_is_made_by_lto(struct unit *unit);
/* Adds the offsets of the first few CUs. The types of a program's main headers are in most. */
void units_with_common_types(struct dwarf *dwarf, u64_array *out);
/* False if no type, variable or function with code can have a name that ends as this one does. It
 * is far quicker than reading the DIEs, and with complete indexes needs no DWARF. */
bool index_may_have_name(struct index *plain, struct index *detailed, const char *name);
