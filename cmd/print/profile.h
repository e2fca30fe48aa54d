/* A profile as text, as the folded stacks that flame graphs are drawn from, or as JSON. */
#pragma once

#include "cmd/engine/profile.h"
#include "cmd/print/output.h"

/* The commonest stacks, with the commonest last, where a terminal leaves it in view. */
void text_profile(const struct profile *profile, struct buffer *out);
void text_folded_profile(struct sink *sink, const struct profile *profile, struct buffer *out);
void json_print_profile(struct sink *sink, const struct profile *profile);
