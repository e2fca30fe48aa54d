/* The `cause` of a stored report, read back into a record. */
#pragma once

#include <jansson.h>

#include "cmd/engine/cause.h"

/* Sets the summary's cause, sentence and calls. The sentence is NULL if there is no cause. */
void stored_cause_read(const json_t *json, struct arena *arena, struct summary *summary);
