/* .ARM.exidx and .ARM.extab, by the "Exception Handling ABI for the Arm Architecture" (EHABI).
 *
 * Unlike CFI, an entry has one row for a whole function, which holds only between its prologue and
 * its epilogue. Linkers merge equal neighbours, so an entry does not show where a function is. */
#pragma once

#include "dwarf/cfi/cfi.h"

/* False if the file has no entry for the address, or one that cannot be unwound by. */
bool exidx_row_at(const struct elf_file *elf, uint64_t address, struct cfi_row *out);
