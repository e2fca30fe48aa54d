/* The verdict on an answer: the reasons to doubt what it shows. Status 0 means that there are none.
 */
#pragma once

#include "dwarf/unwind/unwind.h"

enum doubt {
    DOUBT_STACK_CUT = 1 << 0,     /* a stack that matters ends before its outermost frame */
    DOUBT_GUESSED_FRAME = 1 << 1, /* or has a frame that was found by scanning */
    DOUBT_FILE = 1 << 2,          /* or is in a file that is missing, or may be of another build */
    DOUBT_DAMAGE = 1 << 3,        /* bytes that were used have proved unreliable */
    DOUBT_SIGNATURE = 1 << 4,     /* it was asked to be final, and is provisional */
    DOUBT_ENDED_EARLY = 1 << 5,   /* some of what was asked for could not be read */
};

/* A zeroed one is clean. */
struct verdict {
    uint32_t doubts;
};

static inline void verdict_doubt_if(struct verdict *verdict, bool condition, enum doubt doubt)
{
    if (condition)
        verdict->doubts |= doubt;
}

static inline bool verdict_is_clean(struct verdict verdict)
{
    return !verdict.doubts;
}

static inline bool stack_is_complete(enum stack_end end)
{
    return end == STACK_END_MAIN || end == STACK_END_OUTERMOST;
}
