/* What a name means, seen from a frame. */
#pragma once

#include "cmd/engine/value/value.h"

struct name_scope {
    struct frame_context *context;
    const struct frame *frame; /* NULL if there is no stack */
};

/* The value that a name has there. False if there is none; a value that is found may have an error.
 */
bool lookup_value(const struct name_scope *scope, const char *name, struct value *out);
