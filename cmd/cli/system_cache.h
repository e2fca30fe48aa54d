/* Keeping the system's cache in step with the debug files that are installed. */
#pragma once

#include "cmd/cli/indexing.h"

/* Makes the folder, and waits to be its only writer until the process ends. False, after saying
 * why, if it cannot be written or would not be trusted. */
bool system_cache_claim(void);
/* Drops what was made from files that are gone or no longer public, and indexes every file of the
 * debug folders that is worth it. */
enum status system_cache_refresh(const struct settings *settings, struct indexing indexing);
