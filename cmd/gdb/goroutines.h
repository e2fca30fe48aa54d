/* Listing goroutines, and selecting one. */
#pragma once

#include "cmd/gdb/debugger.h"

bool info_goroutines_command(struct debugger *debugger, const char *arguments);
bool goroutine_command(struct debugger *debugger, const char *arguments);
/* Prints nothing but an error. */
bool debugger_select_goroutine(struct debugger *debugger, uint64_t id);
