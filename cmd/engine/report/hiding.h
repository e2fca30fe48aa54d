/* What a process is called, without the text that it was given or made as it ran. */
#pragma once

#include "cmd/engine/report.h"
#include "core/process/process.h"

/* The command line without its arguments. It is not yet safe to print. */
const char *command_without_arguments(struct process *process, struct arena *arena);
/* Those that the process gave itself and its threads. */
void hide_names(struct process *process, struct report *report);
