/* Independent jobs, spread over the processors that we may use. */
#pragma once

#include <stddef.h>

/* Input that is nested up to our limits needs far less stack than this. */
enum { STACK_SIZE = 8 << 20 };

/* Calls `job`, on a stack of its own if `ulimit -s` is below STACK_SIZE. */
void run_with_full_stack(void (*job)(void));

size_t processor_count(void);

/* Calls `job` for each number below `count`, started in that order, and waits for them all. */
void parallel_for(size_t count, void (*job)(void *context, size_t number), void *context);
/* Calls `own` on this thread and `other`, with the number 0, on any, and waits for both. */
void parallel_pair(void (*own)(void *context), void (*other)(void *context, size_t number),
                   void *context);
