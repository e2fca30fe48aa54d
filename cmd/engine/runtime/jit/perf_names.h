/* Names from the perf map that the user gave, or else from a running process's own. */
#pragma once

#include "cmd/engine/program/program.h"
#include "cmd/engine/runtime/jit/perf_map.h"

struct perf_names {
    struct program *program;
    bool has_looked;
    uint32_t owner; /* of the process */
    struct perf_map map;
    size_t in_force; /* how many of its symbols; later ones would rename earlier samples */

    u64_array met; /* the addresses of generated code on the stacks so far */
    size_t placed_count;
    range_array used; /* sorted; the code of the first `placed_count` of those */
};

void perf_names_deinit(struct perf_names *names);
/* Notes an address that will need its name as it is now. */
void perf_names_meet(struct perf_names *names, uint64_t address);
/* Empty if it has none. */
struct span perf_names_find(struct perf_names *names, uint64_t address);
/* Reads what was added. False, with the names as they were, if that replaces code that was met. */
bool perf_names_catch_up(struct perf_names *names);
