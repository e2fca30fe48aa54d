/* The user's files of rules about frames. */
#pragma once

#include "cmd/settings.h"

/* False, after saying why, if the file cannot be read or has a bad line. */
bool read_rules(struct settings *settings, const char *path);
/* The machine's and then the user's. What is wrong with them is only a warning. */
void read_default_rules(struct settings *settings);
