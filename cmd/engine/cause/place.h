/* The place: the code that asked for the failure, beneath the helpers that report it. */
#pragma once

#include "cmd/engine/cause/finding.h"

struct crash_place {
    const struct frame *frame;    /* NULL if none of the thread's frames is the program's own */
    const struct frame *reporter; /* the outermost helper that failed for it, or NULL */
    const char *request;          /* the constant text that it gave that helper, or NULL */
    bool was_asked_for;           /* it called for the failure, rather than faulting */
    const enum pass_reason *passed_over; /* by level, up to the frame's */
};

/* One walk out from `crashed.first`. */
struct crash_place find_place(const struct crash_facts *facts, const struct finding *finding);
/* Whether the program chose to end, and the runtime's check that ended it is not already known. */
bool is_deliberate(const struct crash_facts *facts, const struct finding *finding);
/* A short function that was inlined, and faults on a pointer that its caller gave it, is many bugs'
 * last step. */
bool frame_is_inlined_helper(const struct frame *frame);

/* request.c: adds to the finding what the place said as it failed. */
void add_request(const struct crash_facts *facts, const struct crash_place *place,
                 struct finding *finding);
/* script.c. `stored` is kept unless the stack has scripts. */
struct script_origin find_script(const struct crash_facts *facts, struct script_origin stored);
