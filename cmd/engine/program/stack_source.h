/* A stack source is where a program's physical frames come from: our unwinder, libdw, or a stored
 * report. Everything that is made of frames afterwards is the same for all.
 *
 * Sources differ in what else they can give. Code asks for that, and never which source it has. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct call_stack;
struct program;

enum source_ability {
    /* Memory and code, in a byte order and an instruction set that we can interpret. */
    GIVES_MEMORY = 1 << 0,
    /* Our own indexes of the files: functions, call sites, variables and types. */
    GIVES_RECORDS = 1 << 1,
    /* Each frame's registers, and so its place on the stack. */
    GIVES_REGISTERS = 1 << 2,
    /* The program's unwinder made the frames, and can make them again to go further. */
    GIVES_UNWINDING = 1 << 3,

    GIVES_VALUES = GIVES_MEMORY | GIVES_RECORDS | GIVES_REGISTERS,
};

struct stack_source {
    unsigned abilities;
    const char *refusal; /* a sentence for whoever asks for more */
    /* Fills in `program->stacks[thread]`, and may fill in the other threads' too. */
    void (*read_stack)(struct program *program, size_t thread);
    /* Without records: names the frames that another source has filled in. Else NULL. */
    void (*name_frames)(struct program *program);
    /* The pcs of the tail calls that return to a physical frame, innermost first and ending in 0.
     * Where this or its result is NULL, they are deduced from call sites. */
    const uint64_t *(*tail_calls)(const struct call_stack *stack, size_t physical);
};

extern const struct stack_source unwinder_source;
