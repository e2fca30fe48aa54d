/* Memory for a hash table, which is read and written all over. */
#pragma once

#include "core/base/memory.h"

/* Zeroed, and released with free. */
void *allocate_table(size_t count, size_t size);
