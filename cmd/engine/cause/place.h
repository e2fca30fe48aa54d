/* The place: the program's own line that faulted, asked for the failure, or led to it. */
#pragma once

#include "cmd/engine/cause/reporters.h"

struct crash_place {
    /* Where no frame is the program's own, a dependency's stands in. NULL if all are the runtime's.
     */
    const struct frame *frame;
    const struct frame *failed_in; /* in a dependency that the place called, or NULL */
    bool is_distant;               /* the frame lies beyond `crashed`, and has no neighbours */
    enum place_gap gap;

    /* Of the frame that failed */
    const struct frame *reporter; /* the outermost helper that failed for it, or NULL */
    const char *request;          /* the constant text that it gave that helper, or NULL */
    bool was_asked_for;           /* it called for the failure, rather than faulting */
    bool faults_on_purpose;       /* a helper of its does */
    /* Its location by the check's own record, or NULL. */
    const struct source_location *recorded;

    const enum pass_reason *passed_over; /* by level, up to the frame's */
    uint32_t reasons;                    /* a set of `enum place_reason` */
    bool needs_caller; /* it shows signs of a helper, so its callers' bugs are kept apart */
};

static inline const struct frame *frame_that_failed(const struct crash_place *place)
{
    return place->failed_in ?: place->frame;
}

/* One walk out from `crashed.first`. It may unwind further. */
struct crash_place find_place(struct crash_facts *facts, const struct finding *finding);
/* Whether the thread did not fail, but was stopped where it happened to be or to wait. */
bool was_only_stopped(const struct crash_facts *facts, const struct finding *finding);

/* certainty.c: sets `reasons` and `needs_caller`. */
void weigh_place(const struct crash_facts *facts, const struct finding *finding,
                 struct crash_place *place);
/* tail_call.c: whether a function of the program, below the place, seems to have left no frame. */
bool lacks_frame_below(const struct crash_facts *facts, const struct finding *finding,
                       const struct frame *place);
/* request.c: adds to the finding what the place said as it failed. */
void add_request(const struct crash_facts *facts, const struct crash_place *place,
                 struct finding *finding);
