/* The process that `run` started. Between commands it stands at a signal, and is the loaded
 * program.
 */
#pragma once

#include "cmd/engine/inferior.h"
#include "cmd/gdb/debugger.h"

/* Runs it as far as the program's first instruction. False after an error. */
bool debugger_start_inferior(struct debugger *debugger);
/* Lets it go on, and tells what happens, until it stands at a signal or has ended. This and the
 * next two need the program to be closed. */
bool debugger_resume_inferior(struct debugger *debugger);
void debugger_kill_inferior(struct debugger *debugger);
void debugger_detach_inferior(struct debugger *debugger);
/* "SIGSEGV, Segmentation fault", which lasts for the run. */
const char *signal_in_words(struct debugger *debugger, int32_t number);

/* Refuses, and keeps the program from being run as if the breakpoint were set. */
bool break_command(struct debugger *debugger, const char *arguments);
bool continue_command(struct debugger *debugger, const char *arguments);
bool delete_command(struct debugger *debugger, const char *arguments);
bool gcore_command(struct debugger *debugger, const char *arguments);
bool kill_command(struct debugger *debugger, const char *arguments);
bool run_program_command(struct debugger *debugger, const char *arguments);
bool start_command(struct debugger *debugger, const char *arguments);
