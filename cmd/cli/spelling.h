/* What a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

struct spelling {
    const char *typed;
    size_t length;
    const char *nearest; /* NULL while no candidate was near enough */
    size_t distance;
};

void spelling_consider(struct spelling *spelling, const char *candidate);
