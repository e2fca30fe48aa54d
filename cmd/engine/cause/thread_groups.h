/* Threads that do the same thing at the same place. */
#pragma once

#include "cmd/engine/cause/activity.h"

/* The facts must have their activities. `left_out` is a thread's number, or 0. */
struct thread_groups group_threads(const struct crash_facts *facts, size_t left_out,
                                   struct arena *arena);
