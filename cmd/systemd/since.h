/* The value of --since, in the commoner forms of systemd.time(7). libsystemd exports no parser. */
#pragma once

#include <stdbool.h>
#include <time.h>

/* False if the text is no time. */
bool since_parse(const char *text, time_t now, time_t *out);
