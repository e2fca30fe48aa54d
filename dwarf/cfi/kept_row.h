/* A CFI row as a slim core keeps it, so that its reader needs no executable. Slim cores are stored,
 * so the layout and the numbers of `enum rule_kind` must not change. */
#pragma once

#include "core/base/buffer.h"
#include "dwarf/cfi/cfi.h"

void kept_row_write(const struct cfi_row *row, struct buffer *out);
/* False if it is malformed. The row's expressions point into `bytes`. */
bool kept_row_read(struct span bytes, struct cfi_row *out);
