/* Reporters: the functions that end the process for their callers, and so are not the place. */
#pragma once

#include "cmd/engine/cause/finding.h"

struct reporters {
    const struct frame *outermost; /* NULL if there is none */
    bool is_deliberate;            /* the code asked for the end, perhaps by a fault */
    enum pass_reason *reasons;     /* by level */
};

/* One walk out from `crashed.first`. `reasons` has room for every frame. */
struct reporters find_reporters(const struct crash_facts *facts, const struct finding *finding,
                                enum pass_reason *reasons);
/* Whether the program chose to end, and the runtime's check that ended it is not already known. */
bool is_deliberate(const struct crash_facts *facts, const struct finding *finding);
/* Whether its name or its declaration is a reporter's, though that did not settle it. */
bool resembles_reporter(const struct frame *frame);
/* For a function that chose to fail: whether it seems to be told when, or with what words. */
bool may_fail_for_caller(const struct crash_facts *facts, const struct frame *frame);
/* Whether it is short and never returns, though it is not declared so. */
bool does_nothing_but_fail(const struct crash_facts *facts, const struct frame *frame);
/* Whether it stopped in its first lines, and so perhaps for what it was given. */
bool is_guard(const struct frame *frame);
/* A short function that was inlined, and faults on a pointer that its caller gave it, is many bugs'
 * last step. */
bool frame_is_inlined_helper(const struct frame *frame);
