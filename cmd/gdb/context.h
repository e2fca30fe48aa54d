/* Selecting a stack that no thread is running. It takes the place of the selected thread's. */
#pragma once

#include "cmd/engine/context.h"
#include "cmd/gdb/debugger.h"

/* Selects its innermost frame, and prints nothing but an error. NULL goes back to the thread. */
bool debugger_switch_context(struct debugger *debugger, const struct saved_context *context);
/* Runs a command there, and then selects again what was selected. */
bool debugger_run_in_context(struct debugger *debugger, const struct saved_context *context,
                             const char *command);
/* Goes back to the thread's stack, with any registers that were assigned. */
void debugger_leave_context(struct debugger *debugger);
/* Runs a command about threads, for which the selected one has its own stack too. */
bool debugger_run_on_threads(struct debugger *debugger,
                             bool (*command)(struct debugger *debugger, const char *arguments),
                             const char *arguments);
/* Whether the selected stack is that of a context which nothing vouches for. */
bool debugger_context_may_be_stale(const struct debugger *debugger);

/* As value_evaluate, and gives effect to assignments to registers. */
struct held_value *debugger_evaluate_in(struct debugger *debugger,
                                        const struct expression_scope *scope, const char *text,
                                        struct error *error);

bool context_command(struct debugger *debugger, const char *arguments);
