/* Writing a core that has only some of another's memory. */
#pragma once

#include <stdio.h>

#include "core/process/target.h"

/* `kept` is sorted ranges of whole pages. Other dumped memory is left out altogether, so that no
 * reader can take it for zeros. `out` is an empty regular file. Returns NULL, or why the headers
 * could not be written; later errors are left in the stream. */
const char *write_partial_core(struct target *dump, const range_array *kept,
                               const struct buffer excerpts[EXCERPT_KIND_COUNT], FILE *out);
