/* Convenience functions that a front end defines, as for a script's $name(...).
 *
 * One is called between the engine's attempts at an expression, never within one. So it runs once
 * for each call in the text, and may itself ask or change anything. */
#pragma once

#include "cmd/engine/value.h"

struct user_function {
    /* Gives a hold on the result; or NULL with an error. The arguments may not have been read. */
    struct held_value *(*call)(void *context, struct held_value *const *arguments, size_t count,
                               struct error *error);
    void *context;
};

/* The name is without its $. It replaces any function of that name. */
void convenience_define(struct kept_values *kept, const char *name, struct user_function function);
