/* The facts of calls as a slim core keeps them, so that debug files alone give its signature. */
#pragma once

#include "cmd/engine/cause/summary.h"
#include "core/process/excerpts.h"

/* Appends one excerpt for each call of the basis. */
void kept_calls_write(const struct signature_basis *basis, struct buffer *out);
/* A basis that has only calls. Malformed ones are left out. */
struct signature_basis kept_calls_read(const excerpt_array *excerpts, struct arena *arena);
