/* The facts of calls as a slim core keeps them, so that debug files alone give its signature. */
#pragma once

#include "cmd/engine/cause.h"
#include "core/process/excerpts.h"

/* Appends one excerpt for each call. */
void kept_calls_write(const struct recorded_calls *calls, struct buffer *out);
/* Malformed ones are left out. */
struct recorded_calls kept_calls_read(const excerpt_array *excerpts, struct arena *arena);
