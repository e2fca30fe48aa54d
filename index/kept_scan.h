/* A scan of all of a binary's units for their addresses, kept in one of its indexes. */
#pragma once

#include "index/index.h"

/* `dwarf` is the binary's, by any of its indexes. Each does nothing if there is no such scan. */
void index_keep_scan(struct index *index, const struct dwarf *dwarf);
void index_lend_scan(struct index *index, struct dwarf *dwarf);
