/* The summary of the loaded crash, and the place that it names. */
#pragma once

#include "cmd/gdb/debugger.h"

/* False if it was cancelled. Deinitialise the report either way. */
bool debugger_build_summary(struct debugger *debugger, struct report *out);
void debugger_print_summary(struct debugger *debugger, const struct report *report,
                            bool shows_source);
/* The first frame of the program's own code, or else the top of the thread that failed. */
void debugger_select_place(struct debugger *debugger, const struct report *report);
