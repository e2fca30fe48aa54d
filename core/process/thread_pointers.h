/* A core of 32-bit ARM has no thread pointers. They are found through glibc's lists of threads. */
#pragma once

#include "core/process/process.h"

/* Sets those of the target's threads that have none. Needs glibc 2.34 or later. */
void find_thread_pointers(struct process *process);
