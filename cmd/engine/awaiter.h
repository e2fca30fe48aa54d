/* An awaiter: a suspended C++ coroutine that goes on when another has finished. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct awaiter {
    const char *function, *file; /* safe to print; the file may be NULL */
    uint32_t line;               /* of its suspension point; 0 if the code does not show it */
    uint64_t handle;             /* the address of its frame; 0 where values are hidden */
};

/* Each awaits the one before it. */
struct awaiters {
    const struct awaiter *items;
    size_t count;
};
