/* The coroutines that await a frame's, as indented lines and as JSON. Each may be given NULL. */
#pragma once

#include "cmd/engine/awaiter.h"
#include "cmd/print/json.h"
#include "cmd/print/text.h"

void text_awaiters(const struct text_writer *writer, const struct awaiters *awaiters);
json_t *json_awaiters(const struct awaiters *awaiters);
/* Mixes their functions and lines into a hash. */
uint64_t awaiters_hash(uint64_t hash, const struct awaiters *awaiters);
