/* What to keep of a streamed core: first by its segments, and then by its notes. */
#pragma once

#include "core/dump/core_file.h"

/* The notes, ELF headers and the writable data of libraries. */
void want_before_notes(struct core_file *core);
void want_stacks(struct core_file *core);
