/* The commands that run the user's shell. Its text is only ever the user's own: while a command
 * runs into which `eval` has put text from the program, they are refused. */
#pragma once

#include "cmd/gdb/debugger.h"

/* False, after saying why, where no program may be started or be given its command line. */
bool may_use_shell(struct debugger *debugger);

bool make_command(struct debugger *debugger, const char *arguments);
bool pipe_command(struct debugger *debugger, const char *arguments);
const char *user_shell(void);

/* Between these two, what commands print goes to the stream, and earlier output waits. The second
 * is true if the stream failed. */
struct redirection {
    struct buffer held_back;
    struct diversion diversion;
};
struct redirection debugger_redirect(struct debugger *debugger, FILE *stream);
bool debugger_end_redirection(struct debugger *debugger, struct redirection redirection);

bool shell_command(struct debugger *debugger, const char *arguments);
