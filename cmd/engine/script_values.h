/* The variables of a script's frame, with their values as the script's language writes them. */
#pragma once

#include "cmd/engine/frame.h"
#include "cmd/engine/value.h"

enum script_scope { SCRIPT_LOCALS, SCRIPT_GLOBALS, SCRIPT_BUILTINS };

struct script_request {
    const struct format_options *format;
    enum script_scope scope;
    const char *name; /* if set, only that variable */
    bool arguments, locals;
    bool summarizes_arguments; /* what containers and objects hold is left out */
    bool omits_special;        /* of a module or a class: `__name__` and the like */
};

struct script_variable {
    const char *name, *value; /* safe to print */
    bool is_argument;
};

struct script_variables {
    const struct script_variable *items; /* those that are bound, the arguments first */
    size_t count;
    bool is_partial; /* others cannot be read */
};

/* `frame` must be of the program's present stacks. */
struct script_variables script_frame_variables(struct program *program,
                                               const struct script_frame *frame,
                                               const struct script_request *request,
                                               struct arena *arena);
