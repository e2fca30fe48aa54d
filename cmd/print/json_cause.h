/* A summary as the `cause` of docs/reference/json.md. */
#pragma once

#include <jansson.h>

#include "cmd/engine/cause.h"

json_t *json_cause(const struct summary *summary);
/* For the journal: without what no reader of a stored report needs. */
json_t *json_short_cause(const struct summary *summary);
