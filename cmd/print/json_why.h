/* The `Why:` lines as JSON; docs/reference/json.md has the keys. */
#pragma once

#include <jansson.h>

#include "cmd/engine/cause.h"

json_t *json_why(struct why_lines lines);
