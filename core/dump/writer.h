/* Writing a core that has only some of a target's memory. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"
#include "core/process/target.h"

/* `kept` is sorted ranges. Other dumped memory is left out altogether, so that no
 * reader can take it for zeros. `command` replaces the command line, unless it is NULL. `out` is an
 * empty regular file. Fails if the headers could not be written; later errors are left in the
 * stream. With `excerpts` NULL, the core is not marked as slim. */
bool write_partial_core(struct target *target, const range_array *kept,
                        const struct buffer excerpts[EXCERPT_KIND_COUNT], const char *command,
                        FILE *out, struct error *error);

/* Exactly `size` bytes: cut, or filled up with zeros. */
void append_padded(struct buffer *out, struct span bytes, size_t size);
void append_note(struct buffer *out, const char *owner, uint32_t type, struct span data);
