/* The commands that run the user's shell. Its text is only ever the user's own: while a command
 * runs into which `eval` has put text from the program, they are refused. */
#pragma once

#include "cmd/gdb/debugger.h"

/* False, after saying why, where no program may be started or be given its command line. */
bool may_use_shell(struct debugger *debugger);

bool make_command(struct debugger *debugger, const char *arguments);
bool pipe_command(struct debugger *debugger, const char *arguments);
const char *user_shell(void);

bool shell_command(struct debugger *debugger, const char *arguments);
