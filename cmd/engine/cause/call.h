/* What a call of a function that fails was given: the text that tells one check from another.
 *
 * Only constants of the program count, so the text holds no secret and is the same in every run.
 * They are read from the caller's instructions, which a stripped program has too, and from DWARF.
 */
#pragma once

#include "cmd/engine/cause/facts.h"

struct call_text {
    const char *message; /* a condition or a format; NULL if there is none */
    bool names_caller;   /* it was given the caller's __FILE__ or __func__ */
};

/* False where only a debug file, or a stored report, stands for the frame's file. */
bool frame_has_code(const struct crash_facts *facts, const struct frame *frame);

/* For the call that `callee` serves, which is made in `callee[1]`. */
struct call_text call_text_of(const struct crash_facts *facts, const struct frame *callee);

/* The like calls on other lines of the same function. */
struct call_siblings {
    size_t count, earlier;
};
struct call_siblings call_siblings_of(const struct crash_facts *facts, const struct frame *caller);

/* Whether the frame's function has a call that writes a message. */
bool frame_writes_output(const struct crash_facts *facts, const struct frame *frame);

/* A stripped function's cold part has no name, but the symbol that was called has. */
unsigned callee_roles(const struct crash_facts *facts, const struct frame *callee);
/* Whether the call is direct, and the code of the function that it calls has no way back. */
bool callee_never_returns(const struct crash_facts *facts, const struct frame *callee);

/* The facts of the calls that may lead to the place. `lacks_callee` may be NULL. */
struct recorded_calls record_calls(const struct crash_facts *facts,
                                   const struct frame *lacks_callee);
/* Whether the frame was recorded so. */
bool was_recorded_without_callee(const struct crash_facts *facts, const struct frame *frame);
