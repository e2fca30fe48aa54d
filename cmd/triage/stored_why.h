/* The `Why:` lines of a stored report. */
#pragma once

#include <jansson.h>

#include "cmd/engine/cause.h"

/* `list` may be NULL. Lines of a kind that this release does not know are left out. */
struct why_lines stored_why_read(const json_t *list, struct arena *arena);
