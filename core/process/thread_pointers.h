/* A core of 32-bit ARM has no thread pointers. They are found through glibc's lists of threads. */
#pragma once

#include "core/process/process.h"

/* Sets those of the target's threads that have none. Needs glibc 2.34 or later. */
void find_thread_pointers(struct process *process);
/* Whether this is where a descriptor in one of those lists keeps its thread's id. */
bool is_listed_thread_id(struct process *process, uint64_t address);
