/* Where the code of a function can lead, by its direct jumps and calls. */
#pragma once

#include "cmd/engine/trace/resolver.h"

/* What one frame may be running: a function, and all that it can jump to. */
struct reach {
    range_array functions;
    u64_array calls; /* the targets of their direct calls */
    bool is_open;    /* it may also go elsewhere, or cannot be read */
    bool jumps_to_stub, calls_through_pointer;
};

struct reach reach_from(struct trace_resolver *resolver, struct binary *binary, uint64_t address);
void reach_deinit(struct reach *reach);
#define AUTO_REACH CLEANUP(reach_deinit) struct reach

bool reach_holds(const struct reach *reach, uint64_t address);
/* Whether the call that returns there goes to a function of the file that jumps to no other. */
bool call_stays_in_file(struct trace_resolver *resolver, struct binary *binary, uint64_t address);
/* Whether the function at an address is seen to call nothing that could end the process, or change
 * what a signal does. */
bool function_only_returns(struct trace_resolver *resolver, struct binary *binary,
                           uint64_t address);
