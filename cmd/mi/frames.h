/* The tuples that stand for frames, threads and places in the source. Those that return false have
 * given an error. */
#pragma once

#include "cmd/mi/server.h"

/* The selected frame, as `frame={...}`. */
bool mi_write_selected_frame(struct debugger *debugger, bool with_arguments, struct mi_record *out);
/* The file's name under `name`, and as `fullname` the path that an editor should open. */
void mi_write_file(struct debugger *debugger, const char *name,
                   const struct source_location *location, struct mi_record *out);
