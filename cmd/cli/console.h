/* The console: the sink that is standard output and standard error. */
#pragma once

#include "cmd/print/output.h"

/* A closed pipe or a full disk ends the program. */
struct sink *console(void);
/* sink_say, on the console. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Puts Ctrl-Z off, as while a process is held, or lets it take effect. */
void allow_suspension(bool allows);
