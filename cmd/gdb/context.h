/* Selecting a stack that no thread is running. It takes the place of the selected thread's. */
#pragma once

#include "cmd/engine/context.h"
#include "cmd/gdb/debugger.h"

/* Selects its innermost frame, and prints nothing but an error. NULL goes back to the thread. */
bool debugger_switch_context(struct debugger *debugger, const struct saved_context *context);
/* Runs a command there, and then selects again what was selected. */
bool debugger_run_in_context(struct debugger *debugger, const struct saved_context *context,
                             const char *command);
