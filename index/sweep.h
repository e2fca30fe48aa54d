/* A sweep visits every unit of a binary's .debug_info, on all processors.
 *
 * It goes in rounds of some megabytes for each processor. During a round the next one's bytes are
 * inflated. Between rounds no thread reads DWARF, so the memory of what lies behind can be given
 * back, whichever units refer to which. */
#pragma once

#include "dwarf/info/dwarf.h"

struct sweep {
    struct dwarf *dwarf;
    /* `worker` is below `worker_count`, and no two threads have the same at once. */
    void (*visit)(void *context, struct unit *unit, size_t worker);
    bool (*is_stopped)(const void *context);
    void *context;
    size_t worker_count;
    bool reads_code; /* lines, ranges and locations, besides entries and strings */
    /* Nothing else holds bytes of these sections, and `visit` keeps none but strings of .debug_str.
     */
    bool may_evict;
    /* May be NULL. Runs before any visit, while one thread inflates the strings. */
    void (*meanwhile)(void *context);
};

void sweep_units(const struct sweep *sweep);
