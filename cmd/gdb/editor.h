/* Reading a line from a terminal, with history and completion, through libedit. */
#pragma once

#include "cmd/gdb/debugger.h"

/* Loads the library. False if it is not installed. There is one editor at a time. */
bool editor_open(struct debugger *debugger);
void editor_close(void);
/* The line lasts until the next call. NULL at the end of the input, and after a signal. */
const char *editor_read(const char *prompt);
