/* The facts of a trace: where its handlers end, and which signal its frames bear out. */
#pragma once

#include "cmd/engine/cause/facts.h"
#include "cmd/engine/cause/trace.h"

struct trace_facts {
    struct crash_facts facts; /* they point at the next two */
    struct call_replay replay;
    struct trace_failure told; /* without what is only true of a later signal */
    uint32_t doubts;           /* of any place: a set of `enum place_reason` */
};

/* False if nothing is seen to have failed. Deinitialise `out->facts` either way. */
bool trace_facts_gather(struct program *program, const struct trace *trace,
                        struct trace_checks checks, struct trace_facts *out);
/* Only what the text says: the facts have more, so that recognisers can be asked. */
struct cause_signal told_signal(const struct crash_facts *facts);
/* Whether a handler wrote the trace, so that the process may have gone on. */
bool is_by_handler(const struct crash_facts *facts);
