/* What to keep of a streamed core: first by its segments, and then by its notes. */
#pragma once

#include "core/dump/notes.h"

/* ELF headers and the writable data of libraries. */
void want_small_segments(struct core_file *core, bool notes_come_last);
void want_stacks(struct core_file *core, const struct notes *notes);
