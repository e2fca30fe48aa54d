/* A lock in the heap or on a stack has no symbol, so it is named by a variable that leads to it. */
#pragma once

#include "cmd/engine/cause/facts.h"

/* An expression such as `to->lock`, safe to print. Both are NULL if none was found. */
struct lock_path {
    const char *whole;
    const char *hidden; /* without indexes, which the program computed */
};

/* As the own frames of a thread see it. The thread counts from 1. */
struct lock_path find_lock_path(const struct crash_facts *facts, size_t thread, uint64_t lock);
