/* An activation is one call of a function, stopped at one of its instructions: a frame on the
 * failed thread, a function that has left by a tail call, or an accessor that has returned. */
#pragma once

#include "cmd/engine/cause/facts.h"
#include "cmd/engine/why/flow_graph.h"

/* What all activations of one question share. */
struct value_trace {
    const struct crash_facts *facts;
    const struct arch *arch;
    struct arena arena;
    struct map forms; /* by their definitions */
    int64_t budget;
    size_t largest_function; /* that is still worth decoding, in bytes */
    unsigned depth;          /* of recursion */
};

struct activation {
    struct value_trace *trace;
    struct module *module;
    struct flow_graph graph;
    uint32_t stop;              /* the instruction that faulted, calls, jumps away or returns */
    const struct pc_info *info; /* there; NULL for an accessor */
    const struct frame *frame;  /* its innermost; without one of its own, that of its callee */
    bool has_frame;             /* so its slots on the stack are still there */
    const uint64_t *registers;  /* before `stop` */
    uint64_t known;

    /* The rest is filled in when it is first needed. */
    struct activation *caller;
    uint32_t call; /* the caller's instruction */
    bool has_sought_caller, has_anchors;
    struct slot_uses *slots;
};

/* `frame` is the innermost of a physical frame. NULL if its code cannot be read. */
struct activation *activation_of_frame(struct value_trace *trace, const struct frame *frame);
/* The activation whose instruction was refused, or jumped to where there is no code; or NULL. */
struct activation *failed_activation(struct value_trace *trace);
/* NULL unless its call is known to have led straight here. */
struct activation *caller_of(struct activation *callee);
/* The small function that an instruction has called, at its only return; or NULL. */
struct activation *accessor_called_at(struct activation *caller, uint32_t call);
/* The plain name of the function that a call or a jump goes to, in the trace's arena; or NULL. */
const char *name_of_called(const struct activation *activation, uint32_t instruction);
