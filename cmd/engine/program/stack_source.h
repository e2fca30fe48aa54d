/* A stack source is where a program's physical frames come from: our unwinder, libdw, or a stored
 * report. Everything that is made of frames afterwards is the same for all.
 *
 * Sources differ in what else they can give. Code asks for that, and never which source it has. */
#pragma once

#include "cmd/engine/program.h"

struct call_stack;

struct stack_source {
    unsigned abilities;
    const char *refusal; /* a sentence for whoever asks for more */
    /* Fills in `program->stacks[thread]`, and may fill in the other threads' too. Only a source
     * that gives unwinding may leave it at its first part. */
    void (*read_stack)(struct program *program, size_t thread);
    /* Without records: names the frames that another source has filled in. Else NULL. */
    void (*name_frames)(struct program *program);
    /* The pcs of the tail calls that return to a physical frame, innermost first and ending in 0.
     * Where this or its result is NULL, they are deduced from call sites. */
    const uint64_t *(*tail_calls)(const struct call_stack *stack, size_t physical);
};

extern const struct stack_source unwinder_source;
