/* A walk reads the header and the root entry of every unit, and little of what lies between. */
#pragma once

#include "core/elf/inflater.h"
#include "dwarf/info/dwarf.h"

/* Lets all processors inflate for it. `cancel` may be NULL. */
static inline void units_expect_walk(struct unit_section *units, const struct cancel *cancel)
{
    if (units->section && units->section->inflater)
        inflater_expect_unit_walk(units->section->inflater, cancel);
}
