/* What to keep of a streamed core: first by its segments, and then by its notes. */
#pragma once

#include "core/dump/notes.h"

/* ELF headers and the writable data of libraries. */
void want_small_segments(struct core_file *core, bool notes_come_last);
/* Decodes a streamed core to its end, keeping the stacks. Does nothing the second time. */
void read_stream(struct core_file *core, const struct notes *notes);
