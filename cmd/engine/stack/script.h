/* Script frames: the calls that an interpreter has in progress. They have no numbers, and each
 * belongs to the native frame that runs it. Python is the one runtime that has them. */
#pragma once

#include "cmd/engine/activity.h"
#include "cmd/engine/frame.h"
#include "cmd/engine/program/program.h"

struct script_stack {
    struct script_frames frames;
    bool holds_lock; /* the interpreter's global one */
};

/* What a thread waits for in an interpreter. All zero if that is not known. */
struct script_wait {
    enum activity_kind kind;
    const char *name, *call; /* of the lock's type, and of the call that waits; constants */
    uint64_t lock;           /* its address */
    uint64_t holder;         /* a pthread_t; 0 if the lock records none */
    bool is_global;          /* every thread needs it to run a script */
};

/* Looks only at the files of the stacks that have been unwound. */
bool program_has_scripts(struct program *program);
/* It lasts as long as the stack. */
struct script_stack stack_scripts(struct call_stack *stack);
/* Values that were read after a running process went on are marked. */
struct script_variables script_variables_of(struct program *program,
                                            const struct script_frame *frame,
                                            const struct script_request *request,
                                            struct arena *arena);
/* Whether the code is an interpreter's own, which fails on behalf of a script. */
bool is_interpreter_code(const struct program *program, const struct source_location *location);

/* Takes a physical frame's from the front of `rest`. Ask from the innermost frame outwards. */
struct script_frames scripts_take(struct script_frames *rest, size_t physical);
/* A copy with strings of its own. */
struct script_frames scripts_copy(struct script_frames scripts, struct arena *arena);
