/* Abbreviation tables (DWARF 5, section 7.5.3), prepared so that DIEs can be skipped without being
 * decoded. */
#pragma once

#include "dwarf/info/die.h"

struct attribute_spec {
    uint16_t form;
    uint8_t slot; /* AT_IGNORED for an attribute that we never use */
    int8_t size;  /* -1 unless the form has one size */
    /* The value of a form that takes no bytes, and otherwise 0. If `form` is still
     * DW_FORM_implicit_const, its value is too wide, and this is where the table has it. */
    int32_t constant;
};

struct abbreviation {
    uint64_t code;
    uint32_t first_spec;
    int32_t size;         /* of the attributes before the first whose size varies */
    uint16_t fixed_count; /* of those */
    uint16_t spec_count;
    uint16_t tag;
    bool has_children;
    bool ends_in_sibling; /* as a DW_FORM_ref4 */
    slot_set slots;
};

/* One table. `items` and `specs` follow it in the same allocation. */
struct abbreviations {
    struct span bytes;
    const struct attribute_spec *specs;
    size_t count;
    struct abbreviation items[]; /* by code */
};

/* The table at an offset, for units of this one's version and sizes. NULL if it is empty. */
const struct abbreviations *abbreviations_for(const struct unit *unit, uint64_t offset);
/* -1 unless the form has one size. */
int8_t form_size(const struct unit *unit, uint64_t form);

static inline const struct abbreviation *abbreviation_find(const struct abbreviations *table,
                                                           uint64_t code)
{
    if (code - 1 < table->count && table->items[code - 1].code == code)
        return &table->items[code - 1];
    const size_t below = count_up_to(table->items, table->count, sizeof *table->items, code);
    return below && table->items[below - 1].code == code ? &table->items[below - 1] : NULL;
}
