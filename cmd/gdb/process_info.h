/* The commands that describe the process and its files. */
#pragma once

#include "cmd/gdb/debugger.h"

bool info_auxv_command(struct debugger *debugger, const char *arguments);
bool info_files_command(struct debugger *debugger, const char *arguments);
bool info_inferiors_command(struct debugger *debugger, const char *arguments);
bool info_libraries_command(struct debugger *debugger, const char *arguments);
bool info_proc_command(struct debugger *debugger, const char *arguments);
bool info_program_command(struct debugger *debugger, const char *arguments);
bool info_symbol_command(struct debugger *debugger, const char *arguments);
