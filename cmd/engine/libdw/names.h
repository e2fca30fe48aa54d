/* What libdw says of an address: its function, the calls inlined there, and their lines. */
#pragma once

#include "cmd/engine/source.h"
#include "core/base/arena.h"
#include "core/base/array.h"
#include "dwarf/libdw.h"

/* Innermost first. The texts are not yet safe to print. */
typedef ARRAY(struct source_location) location_array;

/* What libdw could not read. LOST_ALL is also said of a module that has no DWARF. */
enum dwarf_loss { LOST_NOTHING, LOST_SPLIT_UNIT, LOST_ALL };

/* Adds at least one location, which may be blank. `module` may be NULL. */
enum dwarf_loss name_address(Dwfl_Module *module, uint64_t address, struct arena *arena,
                             location_array *out);
