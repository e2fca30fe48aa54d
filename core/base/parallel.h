/* Independent jobs, spread over the processors that we may use. */
#pragma once

#include <stddef.h>

size_t processor_count(void);

/* Calls `job` for each number below `count`, started in that order, and waits for them all. */
void parallel_for(size_t count, void (*job)(void *context, size_t number), void *context);
