/* What a scan of all units has found, as bytes that spare a later run the scan. It stands in for
 * the address table that clang does not write. */
#pragma once

#include "dwarf/info/dwarf.h"

/* These are for when no thread reads the DWARF. The first needs `units_scanned`. */
void unit_scan_pack(const struct dwarf *dwarf, struct buffer *out);
void unit_scan_adopt(struct dwarf *dwarf, struct span bytes);
