/* The console: the sink that is standard output and standard error. */
#pragma once

#include "cmd/print/output.h"

/* A closed pipe or a full disk ends the program. */
struct sink *console(void);
/* sink_say, on the console. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
