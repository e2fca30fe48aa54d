/* A cache folder for each owner of crashes. A build id is only a claim, so records made from one
 * user's files must never answer for another's. */
#pragma once

#include "index/cache/cache.h"

/* Makes the folder inside `cache`, and removes those that were used longest ago. Returns a name by
 * which this process can use it under any user, for the caller to free; NULL if it cannot be made.
 */
char *owner_cache_open(const struct cache_folder *cache, uint32_t user, uint64_t owner);
